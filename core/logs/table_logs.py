"""Reading the sensors out of a table whose layout is known."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..reporting import Reporter
from .cells import clock_seconds
from .column_map import TIME_UNITS, UNITS
from .layout import Layout, check_complete
from .limits import MAX_SENSORS
from .raw_sensor import RawSensor
from .tables import Parser, Table

_MIN_CLOCK_OFFSET_S = 1.0


class _SensorCodes(dict[str, float]):
    """Numbers the ids in a sensor column as they are met, whatever their letter case and padding."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self._codes: dict[str, float] = {"": np.nan, "nan": np.nan}

    def __missing__(self, cell: str) -> float:
        name = sensor_id(cell)
        if name.casefold() not in self._codes:
            self._codes[name.casefold()] = len(self.ids)
            self.ids.append(name)
        self[cell] = self._codes[name.casefold()]
        return self[cell]


def sensor_id(cell: str) -> str:
    return "".join(filter(str.isprintable, " ".join(cell.split()))).strip('"').removeprefix("'")[:100]


def read_table(layout: Layout, default_id: str, rate: float | None, reporter: Reporter) -> list[RawSensor]:
    """`default_id` names the sensor of a table that does not; `rate` times rows that are only counted."""
    check_complete(layout)
    table, clock = layout.table, layout.clock
    seconds = TIME_UNITS[clock.unit] if clock.unit != "count" else 1 / _rate(table, rate, reporter)
    codes = _SensorCodes()
    parsers: dict[int, Parser] = {}
    if layout.sensor_index is not None:
        parsers[layout.sensor_index] = codes.__getitem__
    if layout.time_index is not None and clock.unit == "date":
        parsers[layout.time_index] = clock_seconds
    wanted = {layout.time_index, layout.sensor_index, *(i for columns in layout.measured for i in columns.indices)}
    indices = sorted(index for index in wanted if index is not None)
    cells = dict(zip(indices, table.read(indices, parsers, reporter).T, strict=True))

    _check_filled(layout, cells)

    groups = {default_id: np.arange(len(cells[indices[0]]))}
    if layout.sensor_index is not None:
        groups = dict(_rows_by_sensor(cells[layout.sensor_index], codes.ids, table, reporter))
    wrap, world = clock.wraps_at and clock.wraps_at * seconds, _world(layout)
    sensors: dict[str, RawSensor] = {}
    arrivals: dict[str, tuple[Array, Array]] = {}
    for group, rows in groups.items():
        stamps = (np.arange(len(rows)) if layout.time_index is None else cells[layout.time_index][rows]) * seconds
        for columns in layout.measured:
            name, quantity = columns.sensor or group, columns.channel.quantity
            sensor = sensors.setdefault(name, RawSensor(name, world=world, wrap=wrap))
            values = np.stack([cells[index][rows] for index in columns.indices], axis=1)
            kept = sensor.add(quantity, stamps, values, reporter, UNITS[quantity][columns.channel.unit])
            if len(kept) and name not in arrivals:
                arrivals[name] = rows[kept], next(iter(sensor.signals.values())).time
    if layout.sensor_index is not None and layout.time_index is not None:
        _relate_by_row_order(sensors, arrivals, reporter)
    return list(sensors.values())


def start_time(table: Table) -> float | None:
    """When the header says that the recording began, in seconds."""
    with suppress(ValueError):
        return clock_seconds(table.setting("Start Time") or "")
    return None


def _check_filled(layout: Layout, cells: dict[int, Array]) -> None:
    """A quantity may be empty, but not one of its components, nor the column that names the sensors."""
    empty = {index for index, values in cells.items() if len(values) and np.isnan(values).all()}
    needed = [i for columns in layout.measured if not empty.issuperset(columns.indices) for i in columns.indices]
    for index in empty.intersection([*needed, layout.sensor_index]):
        name = layout.table.names[index]
        raise InputError(f"{layout.table.file.name} has no values under {name!r}. Export it again with all columns.")


def _rate(table: Table, given: float | None, reporter: Reporter) -> float:
    stated = re.match(r"\d+([.,]\d+)?", table.setting("Update Rate") or "")
    rate = float(stated[0].replace(",", ".")) if stated else 0.0
    if rate and given and given != rate:
        reporter.note(f"{table.file.name} says that it was sampled at {rate:g} Hz, so {given:g} Hz is not used.")
    if not (chosen := rate or given):
        raise InputError(
            f"{table.file.name} does not say its sample rate. Give it with --rate HZ, or as Rate in the Sensors panel."
        )
    return chosen


def _world(layout: Layout) -> str:
    points_down = (layout.table.setting("Coordinate system") or "").upper() == "NED"
    return "z-down" if points_down else layout.column_map.world


def _rows_by_sensor(codes: Array, ids: list[str], table: Table, reporter: Reporter) -> Iterator[tuple[str, Array]]:
    order = np.argsort(codes, kind="stable")
    edges = np.searchsorted(codes[order], np.arange(len(ids) + 1))
    counts = np.diff(edges)
    # A name that is garbled in transit makes a sensor of a row or two.
    is_sensor = counts > min(3, counts.max(initial=0) // 100)
    if lost := len(codes) - counts[is_sensor].sum():
        reporter.note(f"{table.file.name}: left out {lost} row(s) whose sensor name is missing or garbled.")
    if is_sensor.sum() > MAX_SENSORS:
        raise InputError(f"{table.file.name} names over {MAX_SENSORS} sensors. Check its sensor column.")
    return ((ids[code], order[edges[code] : edges[code + 1]]) for code in np.flatnonzero(is_sensor))


def _relate_by_row_order(
    sensors: dict[str, RawSensor], arrivals: dict[str, tuple[Array, Array]], reporter: Reporter
) -> None:
    """Sensors that stamp rows with their own clocks are related by the order in which those rows were written."""
    if not arrivals:
        return
    first, *others = arrivals
    first_rows, first_time = arrivals[first]
    if (np.diff(first_rows) < 0).mean() > 0.1 if len(first_rows) > 1 else True:
        return
    for name in others:
        rows, time = arrivals[name]
        among = (rows > first_rows[0]) & (rows < first_rows[-1])
        if among.sum() < max(20, len(rows) / 2):
            continue
        low, offset, high = np.quantile(np.interp(rows[among], first_rows, first_time) - time[among], [0.1, 0.5, 0.9])
        if abs(offset) > max(_MIN_CLOCK_OFFSET_S, 5 * (high - low)):
            sensors[name].shift(offset)
            reporter.note(
                f"{name}: its clock is {-offset:+.2f} s from that of {first}, so the rows' order relates them."
            )
