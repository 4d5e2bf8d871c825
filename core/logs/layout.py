"""Matching a table's header against column maps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from ..errors import InputError
from .cells import clock_seconds, is_number, plain
from .column_map import ORIENTATIONS, Channel, Clock, ColumnMap
from .sources import LogFile
from .table_formats import RECORDING, TABLE_FORMATS
from .tables import Table, candidate_tables, headerless_table, split


@dataclass(frozen=True)
class Columns:
    """Where a table keeps one channel."""

    channel: Channel
    indices: tuple[int, ...]
    sensor: str
    """The id that the columns' names give, if they give one."""


@dataclass(frozen=True)
class Layout:
    table: Table
    column_map: ColumnMap
    clock: Clock
    time_index: int | None
    sensor_index: int | None
    measured: list[Columns]


def recognise(file: LogFile) -> Layout | None:
    """The layout of a table in one of the known formats."""
    for table in _tables(file) if file.path.suffix.lower() != ".md" else ():
        above = [split(line, table.delimiter) for line in table.lines[max(0, table.first_row - 40) : table.first_row]]
        text = "\n".join(f"|{'|'.join(map(plain, cells))}|" for cells in [*above[:-1], table.names])
        for column_map, signature in TABLE_FORMATS:
            if re.search(signature, text, re.DOTALL) and (layout := match(table, column_map)):
                return layout
    return _captured_stream(file)


def apply_map(file: LogFile, column_map: ColumnMap) -> Layout | None:
    """The layout of a table that has every column of a user's map."""
    for table in filter(None, [*_tables(file), headerless_table(file)]):
        layout = match(table, column_map)
        has_sensor = layout and (layout.sensor_index is not None or not column_map.sensor_columns)
        if layout and has_sensor and all(any(_locate(table, channel)) for channel in column_map.channels):
            return layout
    return None


def match(table: Table, column_map: ColumnMap) -> Layout | None:
    clock = next((clock for clock in column_map.clocks if _has_clock(table, clock)), None)
    measured: dict[tuple[str, str], Columns] = {}
    for channel in column_map.channels:
        kind = "orientation" if channel.quantity in ORIENTATIONS else channel.quantity
        for columns in _locate(table, channel):
            known = measured.get((columns.sensor, kind))
            if not known or not _filled(table, known.indices[0]):
                measured[columns.sensor, kind] = columns
    is_prose = not table.preview and sum(bool(plain(line)) for line in table.lines[table.first_row :]) > 1
    if not clock or not measured or is_prose:
        return None
    sensor = next((index for name in column_map.sensor_columns if (index := _index(table, name)) is not None), None)
    in_file_order = sorted(measured.values(), key=lambda columns: columns.indices)
    return Layout(table, column_map, clock, _index(table, clock.column), sensor, in_file_order)


def check_complete(layout: Layout) -> None:
    """Refuse a table that has lost one column of a quantity, or has one twice, rather than read it without."""
    table = layout.table
    used = {index for columns in layout.measured for index in columns.indices}
    for name in sorted(table.plain_names[index] for index in used):
        if table.plain_names.count(name) > 1:
            raise InputError(f"{table.file.name} has two columns called {name!r}. Remove or rename one.")
    found = {columns.channel.quantity for columns in layout.measured}
    for channel in layout.column_map.channels:
        indices = [_index(table, name) for name in channel.columns]
        missing = [name for name, index in zip(channel.columns, indices, strict=True) if index is None]
        if len(missing) == 1 and channel.quantity not in found and used.isdisjoint(indices) and not channel.file:
            raise InputError(f"{table.file.name} lacks the column {missing[0]!r}. Export it again with all columns.")


def _captured_stream(file: LogFile) -> Layout | None:
    """The live text protocol, as saved from a serial terminal: the recording's rows with no header."""
    names = ["time", "sensor", *(name for channel in RECORDING.channels for name in channel.columns)]
    table = headerless_table(file)
    if not table or len(table.names) != len(names) or not table.preview:
        return None
    has_header = any(len(candidate.names) == len(names) for candidate in candidate_tables(file))
    is_named = not is_number([*table.preview[len(table.preview) // 2], "0"][1])
    return match(replace(table, names=names), RECORDING) if is_named and not has_header else None


def _tables(file: LogFile) -> Iterator[Table]:
    for table in candidate_tables(file):
        if table.plain_names[0] == "format7":
            yield _with_apdm_header(table)
        elif table.plain_names[0] == "time" and plain(table.setting("DataType") or "") == "quaternion":
            names = [f"{name}/{axis}" for name in table.names[1:] if name for axis in "wxyz"]
            yield replace(table, names=["time", *names], packed=True)
        else:
            yield table


def _with_apdm_header(table: Table) -> Table:
    """Joins three header rows: serial number and label, quantity, and axis. Each is written once for many columns."""
    below = [split(line, table.delimiter) for line in table.lines[table.first_row :] if plain(line)][:2]
    names, label, quantity = ["Epoch time"], "", ""
    for index, (heading, axis) in list(enumerate(zip(*below, strict=False)))[1:] if len(below) == 2 else ():
        quantity = heading.strip() or quantity
        if plain(heading) == "accelerometer":
            label = next(filter(None, table.names[index : index + 4][::-1]), str(index))
        names.append(f"{label}/{quantity}/{axis}")
    return replace(table, names=names)


def _index(table: Table, name: str) -> int | None:
    wanted = plain(name)
    if name.endswith("..."):
        return next((index for index, found in enumerate(table.plain_names) if found.startswith(wanted)), None)
    return table.plain_names.index(wanted) if wanted and wanted in table.plain_names else None


def _locate(table: Table, channel: Channel) -> Iterator[Columns]:
    if channel.file and plain(table.file.path.stem) != plain(channel.file):
        return
    before, star, after = channel.columns[0].partition("*")
    sensors = [""]
    if star:
        start, end = (r"[\W_]*".join(["", *plain(part), ""]) for part in (before, after))
        sensors = [found[1] for name in table.names if (found := re.fullmatch(f"{start}(.+?){end}", name[:99], re.I))]
    for sensor in sensors:
        found_at = [_index(table, name.replace("*", sensor)) for name in channel.columns]
        if None not in found_at:
            yield Columns(channel, tuple(index for index in found_at if index is not None), sensor)


def _filled(table: Table, index: int) -> bool:
    return any(is_number(row[index]) for row in table.preview if index < len(row))


def _has_clock(table: Table, clock: Clock) -> bool:
    index = _index(table, clock.column)
    if index is None or not table.preview:
        return index is not None or not clock.column
    if clock.max_step:
        stamps = [int(row[index]) for row in table.preview if row[index:] and re.fullmatch(r" ?\d{1,10}", row[index])]
        return len(stamps) < 2 or median(later - earlier for earlier, later in pairwise(stamps)) <= clock.max_step
    if clock.unit != "date":
        return _filled(table, index)
    return any(_is_date(row[index]) for row in table.preview if index < len(row))


def _is_date(cell: str) -> bool:
    try:
        clock_seconds(cell)
    except ValueError:
        return False
    return True
