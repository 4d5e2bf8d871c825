"""Recognising a file by its content: what format it is in, and which sensor and take it belongs to."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

from ..reporting import Reporter
from .captures import capture_format
from .cells import plain
from .column_map import ColumnMap
from .layout import Layout, apply_map, recognise
from .mvnx import is_mvnx, read_mvnx
from .packet_logs import is_notification_log, read_notifications, read_packets
from .phones import is_sensor_logger_json, read_sensor_logger_json
from .raw_sensor import RawSensor
from .site_names import site_of
from .sources import LogFile
from .table_formats import DOT, DOT_SDK, MT_MANAGER, ONE_FOLDER_A_SENSOR, SENSOR_LOGGER
from .table_logs import read_table, sensor_id, start_time
from .tables import split

Reader = Callable[[float | None, Reporter], list[RawSensor]]

_DOT_FILE = re.compile(r"(?P<tag>.*?)(_(?P<address>[0-9A-F]{12}|([0-9A-F]{2}[-:]){5}..))?(_\d{8}_\d{6}(_\d+)?)?", re.I)
_UNTAGGED = ("xsensdot", "movelladot", "logfile", "")


@dataclass(frozen=True)
class LogPart:
    """A file that can be read. It is a whole log, or holds one sensor of a log."""

    file: LogFile
    format: str
    read: Reader
    """Takes the rate that the user gave."""
    device: str | None = None
    """The id of its one sensor; None where it holds several."""
    home: PurePath | None = None
    """The folder that holds the device's files, where it has several."""
    trial: str = ""
    """What the files of one take have in common."""
    started: float | None = None
    own_time: bool = False
    """Its times are seconds that a user may know it by, rather than a device's ticks."""
    may_be_whole: bool = False
    """It names its sensors in a column, and just the first and last rows say that there is only one."""

    @property
    def origin(self) -> PurePath:
        return self.home or self.file.path


def identify(file: LogFile, column_map: ColumnMap | None = None) -> LogPart | None:
    if is_mvnx(file.head):
        return LogPart(file, "MVNX", lambda _, reporter: read_mvnx(file, reporter))
    if is_sensor_logger_json(file.head):
        return LogPart(
            file, SENSOR_LOGGER.name, lambda _, reporter: read_sensor_logger_json(file, reporter), file.path.stem
        )
    if is_notification_log(file.head):
        return LogPart(file, "WitMotion notifications", lambda _, reporter: read_notifications(file, reporter))
    if name := capture_format(file.head):
        return LogPart(file, name, partial(read_packets, file), file.path.stem)
    layout = (apply_map(file, column_map) if column_map else None) or recognise(file)
    return table_part(layout) if layout else None


def table_part(layout: Layout) -> LogPart:
    file, name = layout.table.file, layout.column_map.name
    device, aliases = _device(layout)
    is_synced = plain(layout.table.setting("Sync Status") or "") == "synced"
    started = start_time(layout.table)

    def read(rate: float | None, reporter: Reporter) -> list[RawSensor]:
        sensors = read_table(layout, device or file.path.stem, rate, reporter)
        for sensor in sensors if len(sensors) == 1 else ():
            sensor.id, sensor.aliases = device or sensor.id, aliases
            sensor.started = None if is_synced else started
        return sensors

    part = partial(LogPart, file, name, read, device, started=started, own_time=layout.clock.unit == "s")
    if _shares_a_folder(layout):
        return part(home=file.path.parent)
    trial = re.sub(re.escape(device or ""), "", file.path.stem, flags=re.IGNORECASE)
    return part(trial=trial, may_be_whole=layout.sensor_index is not None)


def _shares_a_folder(layout: Layout) -> bool:
    """Whether the table is one of a device's several, rather than a phone's whole export under a name of its own."""
    is_whole = {"acceleration", "angular_velocity"} <= {columns.channel.quantity for columns in layout.measured}
    is_renamed = is_whole and plain(layout.table.file.path.stem) not in ("inertial", "rawdata")
    return layout.column_map.name in ONE_FOLDER_A_SENSOR and not is_renamed


def _device(layout: Layout) -> tuple[str | None, list[str]]:
    """The id of the table's one sensor, and its other names."""
    table, name = layout.table, layout.column_map.name
    stem = table.file.path.stem
    if any(columns.sensor for columns in layout.measured):
        return None, []
    if (index := layout.sensor_index) is not None:
        ids = {sensor_id(row[index]) for row in table.preview if index < len(row)}
        if len(ids) == 1:
            last = (
                split(line, table.delimiter) for line in table.file.tail.decode(errors="replace").splitlines()[1:-1]
            )
            ids |= {sensor_id(row[index]) for row in last if index < len(row) - 1} - {""}
        if len(ids) != 1:
            return None, []
        # Sensors of one model may all go by its name, and be told apart only by their files'.
        (own,) = ids
        return (stem, [own]) if site_of(stem) and not site_of(own) else (own, [])
    if _shares_a_folder(layout):
        return re.sub(r" \((USB|Serial|TCP|UDP|Bluetooth)\)$|\.zip$", "", table.file.path.parent.name, flags=re.I), []
    if name == MT_MANAGER.name:
        in_name = re.search(r"(?<![0-9A-Z])[0-9A-F]{8}$", stem, re.IGNORECASE)
        return table.setting("Device Id") or (in_name[0] if in_name else stem), [stem]
    if name in (DOT.name, DOT_SDK.name) and (found := _DOT_FILE.fullmatch(stem)):
        is_tagged = plain(found["tag"]) not in _UNTAGGED
        return found["tag"] if is_tagged else found["address"] or stem, [table.setting("Device Tag") or "", stem]
    return stem, []
