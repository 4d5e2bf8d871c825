"""A file in no known format: saying why it cannot be read, and proposing a column map for it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from .cells import is_number, number, plain
from .column_map import Channel, Clock, ColumnMap
from .sources import LogFile
from .tables import Table, candidate_tables, headerless_table

# Quantity, what its columns' names start with, and the ways in which they end.
_SPELLINGS = (
    ("quaternion", "q|quat|quaternion|rot|rotation|ori|orientation|", ("w x y z", "0 1 2 3", "r i j k", "1 2 3 4")),
    ("euler", "|euler|angle", ("roll pitch yaw",)),
    ("euler", "ang|angle|euler", ("x y z",)),
    ("free_acceleration", "(lin|linear|free|user)(acc|accel|acceleration)|la", ("x y z",)),
    ("acceleration", "a|acc|accel|acceleration|accelerometer", ("x y z",)),
    ("angular_velocity", "g|w|gyr|gyro|gyroscope|angularvelocity|omega|rotationrate", ("x y z",)),
    ("magnetic_field", "m|h|mag|magn|magnetometer|magneticfield", ("x y z",)),
)
_TIME = re.compile(r".*time.*|t|ts|ms|us|millis|micros|seconds?|secs?")
_SENSOR = re.compile(r"(sensor|device|imu|tracker|node)?(id|name|no|index)?|address|mac|label|site|location")


class UnknownColumns(InputError):
    """A table that needs a column map."""

    def __init__(self, message: str, table: Table | None = None) -> None:
        super().__init__(message)
        self.table = table


def explain_unknown(path: Path, files: Sequence[LogFile], column_map: ColumnMap | None) -> InputError:
    table = next(filter(None, map(plain_table, files)), None)
    if not table:
        return InputError(f"{path.name} {_what_else(path, files)}")
    names = ", ".join(name[:30] for name in table.names[:20])
    start = f"{table.file.name} is a table in no known format (its columns: {names})."
    if column_map:
        wanted = [column_map.clocks[0].column, *column_map.sensor_columns]
        wanted += [name for channel in column_map.channels for name in channel.columns]
        missing = [name for name in wanted if name and plain(name) not in table.plain_names]
        start = f"{table.file.name} does not fit the column map: it has no {', '.join(missing) or 'numbers there'}."
    elif lacks := sorted({"time", "sensor"} - set(table.plain_names)) if {"qw", "ax"} & set(table.plain_names) else []:
        start += f" A recording needs a column called {' and one called '.join(lacks)}."
    return UnknownColumns(
        f"{start} Say what the columns mean in the Sensors panel, or with --column-map; "
        "`pnp-mocap inspect LOG --save-column-map MAP.json` writes a map to start from.",
        table,
    )


def plain_table(file: LogFile) -> Table | None:
    """The file as a table of numbers under its likeliest header, if it is one."""
    if b"\0" in file.head[:4096]:
        return None
    tables = [table for table in [*candidate_tables(file), headerless_table(file)] if table and _holds_numbers(table)]
    # Titles and units are rows too, but have fewer different cells.
    named = [table for table in tables if table.first_row] or tables
    return max(named, key=lambda table: len(set(table.plain_names)), default=None)


def propose_map(table: Table) -> ColumnMap:
    """A first guess from the columns' names and the size of their numbers, for the user to check."""
    channels: dict[str, Channel] = {}
    for quantity, start, endings in _SPELLINGS:
        for ending in endings:
            if quantity not in channels and (columns := _columns(table, start, ending.split())):
                channels[quantity] = Channel(quantity, columns, _unit(table, quantity, columns))
    if "euler" in channels and "quaternion" in channels:
        del channels["quaternion" if _is_stale(table, channels["quaternion"], channels["euler"]) else "euler"]
    sensor = [name for name in table.names if name and _SENSOR.fullmatch(plain(name))]
    return ColumnMap((_clock(table),), tuple(channels.values()), tuple(sensor[:1]))


def _what_else(path: Path, files: Sequence[LogFile]) -> str:
    if path.is_dir() or len(files) > 1:
        return "holds no sensor log in a known format. Give the folder or zip of one take."
    if not files or not files[0].head.strip():
        return "is empty. Record or export it again."
    if files[0].head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "is UTF-16 text. Save it again as UTF-8, which spreadsheets call CSV UTF-8."
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        return "is a spreadsheet. Save it as CSV."
    return "is not a sensor log in any known format, nor a table of numbers. Export it as CSV."


def _holds_numbers(table: Table) -> bool:
    fitting = [row for row in table.preview if len(row) >= len(table.names) - 1 and sum(map(is_number, row)) >= 3]
    return len(fitting) > len(table.lines[table.first_row :]) / 3


def _bare(name: str) -> str:
    return re.sub(r"\s*[(\[].*", "", name)


def _columns(table: Table, start: str, endings: Sequence[str]) -> tuple[str, ...] | None:
    """Names such as "acc_x", or "*_acc_x" where each of several sensors has its own columns."""
    for sensor in ("", r"(?P<sensor>.+?)[\W_]+"):
        patterns = [re.compile(rf"{sensor}({start})[\W_]*{ending}", re.IGNORECASE) for ending in endings]
        found = [
            [match for name in table.names if (match := pattern.fullmatch(_bare(name)[:99]))] for pattern in patterns
        ]
        if all(found) and not (sensor and start.strip("|") != start and not found[0][0][2]):
            names = [next(name for name in table.names if _bare(name) == matches[0].string) for matches in found]
            return tuple("*" + name[len(found[0][0]["sensor"]) :] if sensor else name for name in names)
    return None


def _numbers(table: Table, name: str) -> np.ndarray:
    index = next(
        index
        for index, found in enumerate(table.names)
        if found.endswith(name.lstrip("*")) and ("*" in name or found == name)
    )
    cells = [
        row[index]
        for row in table.preview
        if index < len(row) and re.fullmatch(r"[-\d\s]*[.,]?[-+\de\s]+", row[index], re.I)
    ]
    return np.array([number(cell.replace(",", ".")) for cell in cells if is_number(cell)] or [0.0])


def _unit(table: Table, quantity: str, columns: Sequence[str]) -> str:
    if quantity in ("quaternion", "magnetic_field"):
        return ""
    stated = columns[0].lower()
    sizes = [np.abs(_numbers(table, name)) for name in columns]
    if quantity.endswith("acceleration"):
        size = np.linalg.norm([np.median(each) for each in sizes])
        is_g = "(g)" in stated or (quantity == "acceleration" and size < 3)
        return "g" if is_g else "mg" if size > 300 else "m/s2"
    largest = max(each.max() for each in sizes)
    in_degrees = "rad" not in stated and (
        "deg" in stated or "°" in stated or largest > (7 if quantity == "euler" else 20)
    )
    return ("deg" if in_degrees else "rad") + ("" if quantity == "euler" else "/s")


def _is_stale(table: Table, quaternion: Channel, euler: Channel) -> bool:
    changes = [len(np.unique(_numbers(table, channel.columns[0]))) for channel in (quaternion, euler)]
    return 2 * changes[0] < changes[1]


def _clock(table: Table) -> Clock:
    index = next((index for index, name in enumerate(table.plain_names) if _TIME.fullmatch(name)), None)
    if index is None:
        return Clock("", "count")
    name = table.names[index]
    if any(":" in row[index] for row in table.preview[:1] if index < len(row)):
        return Clock(name, "date")
    stamps = np.unique(_numbers(table, name))
    step = np.median(np.diff(stamps)) if len(stamps) > 1 else 0
    return Clock(name, "s" if step < 0.5 else "ms" if step < 500 else "us" if step < 5e5 else "ns")
