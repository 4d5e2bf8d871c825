"""Writing the recording CSV. Its rows, without the header, are also the live text protocol."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..files import atomic_path
from .recording import QUANTITY_WIDTHS, Recording, SensorStream
from .tables import split

HEADER = "time,sensor,qw,qx,qy,qz,ax,ay,az,gx,gy,gz,mx,my,mz"
_VALUES = sum(QUANTITY_WIDTHS.values())
# Significant digits for the magnetic field, because its unit may be the tesla.
_NUMBERS = ",".join(["%.6f"] * 10 + ["%.6g"] * 3)
_BLOCK_ROWS = 2**14


def format_row(time: float, sensor: str, values: Iterable[float]) -> str:
    """One line, with its line end. `values` are the 13 from qw to mz, NaN for an empty cell."""
    return f"{time:.6f},{_as_cell(sensor)},{_format_values(values)}\n"


def parse_row(line: str) -> tuple[float, str, Array] | None:
    """Time, sensor and the (13,) values of one line, NaN for what is empty or left off. None for any other text."""
    cells = [cell.strip() for cell in split(" ".join(line.splitlines()), ",")]
    if len(cells) < 5 or not cells[1] or any(cells[2 + _VALUES :]):
        return None
    try:
        numbers = np.array([float(cell or "nan") for cell in (cells[0], *(cells[2:] + [""] * _VALUES)[:_VALUES])])
    except ValueError:
        return None
    numbers[np.isinf(numbers)] = np.nan
    return None if np.isnan(numbers[1:]).all() else (float(numbers[0]), cells[1].removeprefix("'"), numbers[1:])


def write_recording(recording: Recording, path: Path) -> None:
    """Rows in order of time. A sensor that has a site is written under the site's name."""
    streams = recording.streams
    names = [_as_cell(stream.site or stream.id) for stream in streams]
    time = np.concatenate([stream.time for stream in streams])
    owner = np.repeat(np.arange(len(streams)), [len(stream.time) for stream in streams])
    values = np.concatenate([row_values(stream) for stream in streams])
    order = np.argsort(time, kind="stable")
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(HEADER + "\n")
        for rows in np.split(order, range(_BLOCK_ROWS, len(order), _BLOCK_ROWS)):
            block = zip(time[rows].tolist(), owner[rows].tolist(), values[rows].tolist(), strict=True)
            file.writelines(f"{when:.6f},{names[sensor]},{_format_values(row)}\n" for when, sensor, row in block)


def row_values(stream: SensorStream) -> Array:
    """(N, 13) the cells from qw to mz, NaN for what the sensor lacks."""
    parts = [(getattr(stream, name), width) for name, width in QUANTITY_WIDTHS.items()]
    return np.hstack([np.full((len(stream.time), width), np.nan) if part is None else part for part, width in parts])


def _format_values(values: Iterable[float]) -> str:
    return (_NUMBERS % tuple(values)).replace("nan", "")


def _as_cell(sensor: str) -> str:
    """A device's own name as one cell, which no spreadsheet runs as a formula."""
    text = " ".join(sensor.split())
    text = "'" + text if text.startswith(("=", "+", "-", "@", "'")) else text
    return '"' + text.replace('"', '""') + '"' if re.search('[",]', text) else text
