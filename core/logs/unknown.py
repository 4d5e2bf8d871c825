"""A file in no known format: saying why it cannot be read, and proposing a column map for it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .cells import is_number, plain
from .column_map import Channel, Clock, ColumnMap
from .sources import LogFile, log_files
from .tables import Table, candidate_tables, headerless_table

# A quantity, what its columns' names start with, and the ways in which they end.
_SPELLINGS = (
    ("quaternion", "q|quat|quaternion|rot|rotation|ori|orientation", ("w x y z", "0 1 2 3", "r i j k", "1 2 3 4")),
    ("quaternion", "", ("w x y z",)),
    ("euler", "|euler|angle", ("roll pitch yaw",)),
    ("euler", "ang|angle|euler", ("x y z",)),
    ("free_acceleration", r"(lin|linear|free|user)[\W_]*(acc|accel|acceleration)|la", ("x y z",)),
    ("acceleration", "a|acc|accel|acceleration|accelerometer", ("x y z",)),
    ("angular_velocity", r"g|w|gyr|gyro|gyroscope|omega|angular[\W_]*velocity|rotation[\W_]*rate", ("x y z",)),
    ("magnetic_field", r"m|h|mag|magn|magnetometer|magnetic[\W_]*field", ("x y z",)),
)
_TIME = re.compile(r".*time.*|t|ts|ms|us|millis|micros|seconds?|secs?")
_SENSOR = re.compile(r"(sensor|device|imu|tracker|node)?(id|name|no)?|address|mac|label|site|location")


class UnknownColumns(InputError):
    """A table that needs a column map."""

    def __init__(self, message: str, table: Table | None = None) -> None:
        super().__init__(message)
        self.table = table


def explain_unknown(path: Path, files: Sequence[LogFile], column_map: ColumnMap | None) -> InputError:
    table = first_table(files)
    if not table:
        return InputError(f"{path.name} {_what_else(path, files)}")
    names = ", ".join(name[:30] for name in table.names[:20])
    cause = f"is a table in no known format (its columns: {names})."
    if column_map:
        wanted = [column_map.clocks[0].column, *column_map.sensor_columns]
        wanted += [name for channel in column_map.channels for name in channel.columns]
        missing = [name for name in wanted if name and plain(name) not in table.plain_names]
        cause = f"does not fit the column map: it has no {', '.join(missing) or 'numbers in those columns'}."
    elif {"qw", "ax"} & set(table.plain_names):
        cause += " A recording needs a 'time' column of seconds, and a 'sensor' column."
    return UnknownColumns(
        f"{table.file.name} {cause} Say what the columns mean in the Sensors panel, or with --column-map; "
        "`pnp-mocap inspect LOG --save-column-map MAP.json` writes a map to start from.",
        table,
    )


def first_table(files: Sequence[LogFile]) -> Table | None:
    """The first of `files` that is a table of numbers, under its likeliest header."""
    for file in (file for file in files if b"\0" not in file.head[:4096]):
        tables = [table for table in (*candidate_tables(file), headerless_table(file)) if table and _has_numbers(table)]
        if tables:
            # Titles and units are rows too, but have fewer different cells.
            return max(tables, key=lambda table: (table.first_row > 0, len(set(table.plain_names))))
    return None


def save_proposed_map(log: Path, path: Path) -> None:
    if not (table := first_table(log_files(log))):
        raise InputError(f"{log.name} is not a table of numbers, so no column map can describe it.")
    propose_map(table).save(path)


def propose_map(table: Table) -> ColumnMap:
    """A first guess from the columns' names and the size of their numbers, for the user to check."""
    channels: dict[str, Channel] = {}
    samples: dict[str, Array] = {}
    for quantity, start, endings in _SPELLINGS:
        for ending in endings:
            if quantity not in channels and (found := _columns(table, start, ending.split())):
                samples[quantity] = _numbers(table, list(found.values()))
                channels[quantity] = Channel(
                    quantity, tuple(found), _unit(quantity, next(iter(found)), samples[quantity])
                )
    if "euler" in channels and "quaternion" in channels:
        # Some devices refresh their quaternion far less often than their angles.
        is_stale = 2 * len(np.unique(samples["quaternion"], axis=0)) < len(np.unique(samples["euler"], axis=0))
        del channels["quaternion" if is_stale else "euler"]
    sensor = [name for name in table.names if plain(name) and _SENSOR.fullmatch(plain(name))]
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


def _has_numbers(table: Table) -> bool:
    width = len(table.names)
    fitting = [row for row in table.preview if abs(len(row) - width) <= 1 and sum(map(is_number, row)) >= 3]
    return len(fitting) > len(table.lines[table.first_row :]) / 3


def _columns(table: Table, start: str, endings: Sequence[str]) -> dict[str, int] | None:
    """Indices by name: "acc_x", or "*_acc_x" where each of several sensors has columns of its own."""
    bare = [re.sub(r"\s*[(\[].*", "", name[:99]) for name in table.names]
    for sensor in ("()", r"(.+?)[\W_]+") if start else ("()",):
        found: dict[str, int] = {}
        for ending in endings:
            matches = (re.fullmatch(rf"{sensor}(?:{start})[\W_]*{ending}", name, re.IGNORECASE) for name in bare)
            for index, match in [(index, match) for index, match in enumerate(matches) if match][:1]:
                found["*" * bool(match[1]) + table.names[index][len(match[1]) :]] = index
        if len(found) == len(endings):
            return found
    return None


def _numbers(table: Table, indices: Sequence[int]) -> Array:
    rows = []
    for cells in table.preview:
        with suppress(ValueError, IndexError):
            rows.append([float(cells[index].replace(",", ".")) for index in indices])
    return np.clip(np.nan_to_num(rows or [[0.0] * len(indices)]), -1e20, 1e20)


def _unit(quantity: str, name: str, samples: Array) -> str:
    stated = name.lower()
    if quantity.endswith("acceleration"):
        size = np.median(np.linalg.norm(samples, axis=1))
        return "g" if "(g)" in stated or (quantity == "acceleration" and size < 3) else "mg" if size > 300 else "m/s2"
    if quantity not in ("euler", "angular_velocity"):
        return ""
    is_large = np.abs(samples).max() > (7 if quantity == "euler" else 20)
    in_degrees = "rad" not in stated and ("deg" in stated or "°" in stated or is_large)
    return ("deg" if in_degrees else "rad") + ("" if quantity == "euler" else "/s")


def _clock(table: Table) -> Clock:
    index = next((index for index, name in enumerate(table.plain_names) if _TIME.fullmatch(name)), None)
    if index is None:
        return Clock("", "count")
    if any(":" in row[index] for row in table.preview[:1] if index < len(row)):
        return Clock(table.names[index], "date")
    stamps = np.unique(_numbers(table, [index]))
    step = np.ptp(stamps) / len(stamps)
    return Clock(table.names[index], "s" if step < 0.3 else "ms" if step < 300 else "us" if step < 3e5 else "ns")
