"""Writing long tables of numbers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from ..arrays import Array
from ..files import atomic_path

_BLOCK_ROWS = 512


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    """A text file that appears at `path` only once it is complete."""
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        yield file


def write_rows(file: TextIO, rows: Array, decimals: int | Sequence[int], separator: str) -> None:
    """Write (T, C) `rows` with `decimals` places, one count for all columns or one for each. NaN is left empty."""
    line = separator.join(f"%.{places}f" for places in np.broadcast_to(decimals, rows.shape[1])) + "\n"
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        file.write((line * len(block) % tuple(block.ravel().tolist())).replace("nan", ""))
