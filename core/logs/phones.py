"""What the exports of Sensor Logger and phyphox need beyond their tables."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from .. import quaternions
from ..errors import InputError
from ..reporting import Reporter
from .cells import number, plain
from .raw_sensor import RawSensor
from .signals import Signal
from .sources import LogFile
from .table_formats import SENSOR_LOGGER
from .tables import candidate_tables


def is_sensor_logger_json(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[") and b'"seconds_elapsed"' in head


def read_sensor_logger_json(file: LogFile, reporter: Reporter) -> list[RawSensor]:
    channels = {channel.file: channel for channel in SENSOR_LOGGER.channels}
    rows: dict[str, list[list[float]]] = defaultdict(list)
    metadata: dict[str, str] = {}

    def keep(record: dict) -> None:
        kind = str(record.get("sensor"))
        if kind == "Metadata":
            metadata.update({plain(key): str(value) for key, value in record.items()})
        elif kind in channels:
            with suppress(KeyError, TypeError, ValueError, OverflowError):
                rows[kind].append([float(record[key]) for key in ("time", *channels[kind].columns)])

    try:
        json.loads(file.whole(), object_hook=keep)
    except (ValueError, RecursionError) as error:
        if not getattr(error, "doc", "]").rstrip().endswith("]"):
            reporter.note(f"{file.name} is cut short, and is read as far as it goes.")
        else:
            raise InputError(f"{file.name} is damaged ({error}). Export it again.") from error
    sensor = RawSensor(file.path.stem)
    for kind, table in ((kind, np.array(found)) for kind, found in rows.items() if found):
        sensor.add(channels[kind].quantity, table[:, 0] / 1e9, table[:, 1:], reporter)
    _point_gravity_up(sensor, metadata)
    return [sensor]


def finish_sensor_logger(sensor: RawSensor, beside: Sequence[LogFile]) -> None:
    _point_gravity_up(sensor, next(iter(_records(beside, "metadata")), {}))


def finish_phyphox(sensor: RawSensor, beside: Sequence[LogFile]) -> None:
    """Puts back the pauses that the experiment's clock leaves out, and notes when that clock began."""
    try:
        events = [event for event in _records(beside, "time") if event.get("event", "").upper() == "START"]
        pairs = [[number(event[key].replace(",", ".")) for key in ("experimenttime", "systemtime")] for event in events]
    except (KeyError, ValueError):
        return
    if not pairs or not np.isfinite(pairs).all():
        return
    experiment, system = np.array(pairs).T
    paused = np.maximum.accumulate(system - system[0] - (experiment - experiment[0]))
    for name, signal in sensor.signals.items():
        run = np.maximum(np.searchsorted(np.sort(experiment), signal.time, "right") - 1, 0)
        sensor.signals[name] = Signal(signal.time + paused[run], signal.values)
    sensor.started = system[0] + sensor.span[0] - experiment[0]


def _records(files: Sequence[LogFile], stem: str) -> list[dict[str, str]]:
    tables = (next(candidate_tables(file), None) for file in files if plain(file.path.stem) == stem)
    table = next(tables, None)
    return [dict(zip(table.plain_names, row, strict=False)) for row in table.preview] if table else []


def _point_gravity_up(sensor: RawSensor, metadata: dict[str, str]) -> None:
    """iOS negates acceleration, unless the app was told to standardise it."""
    gravity, orientation = sensor.signals.get("gravity"), sensor.signals.get("orientation")
    negated = metadata.get("platform", "").lower() == "ios" and metadata.get("standardisation", "").lower() != "true"
    if gravity and orientation:
        negated = quaternions.rotate(orientation.at(gravity.time), gravity.values)[:, 2].mean() < 0
    for name in {"gravity", "free_acceleration"} & sensor.signals.keys() if negated else ():
        sensor.signals[name] = Signal(sensor.signals[name].time, -sensor.signals[name].values)
