"""The one reader of delimited text: finding a header, and turning the rows under it into numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..reporting import Reporter
from .cells import decimal_mark, is_number, number, plain
from .limits import MAX_COLUMNS, MAX_HEADER_LINES
from .sources import LogFile

Parser = Callable[[str], float]

_BLOCK_CHARACTERS = 2**19
_MAX_DAMAGED_SHARE = 0.1


@dataclass(frozen=True)
class Table:
    file: LogFile
    lines: Sequence[str]
    """The first lines of the file."""
    first_row: int
    """Index of the line under the header."""
    names: Sequence[str]
    delimiter: str
    packed: bool = False
    """Each cell holds several columns, with commas between them."""

    @cached_property
    def plain_names(self) -> list[str]:
        return [plain(name) for name in self.names]

    @cached_property
    def preview(self) -> list[list[str]]:
        """The cells of the first rows."""
        rows = (split(self._unpack(line), self.delimiter) for line in self.lines[self.first_row :])
        return [cells for cells in rows if any(map(is_number, cells))]

    def setting(self, key: str) -> str | None:
        """The value of a "key: value" line above the header."""
        pattern = re.compile(r"\W*" + r"\s*".join(key.split()) + r"\s*[:=][\s,;|\"]*(.*?)[\s,;|\"]*", re.IGNORECASE)
        return next(
            (found[1] for line in self.lines[: self.first_row] if (found := pattern.fullmatch(line[:500]))), None
        )

    def read(self, columns: Sequence[int], parsers: Mapping[int, Parser], reporter: Reporter) -> Array:
        """(rows, columns) numbers, NaN where a cell is empty. `parsers` read the columns that hold text."""
        rows = _Rows(self, columns, parsers)
        with self.file.open() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig", "replace")
            for _ in range(self.first_row):
                text.readline()
            while block := text.read(_BLOCK_CHARACTERS) + text.readline(_BLOCK_CHARACTERS):
                rows.add(self._unpack(block))
                reporter.progress("Reading", stream.tell() / self.file.size)
        return rows.finish(reporter)

    def _unpack(self, text: str) -> str:
        return text.replace(",", self.delimiter).replace('"', "") if self.packed else text


def candidate_tables(file: LogFile) -> Iterator[Table]:
    """The file as a table under each of its first lines that could be a header."""
    lines = _head_lines(file)
    for index, line in enumerate(lines[:MAX_HEADER_LINES]):
        delimiter = delimiter_of(line)
        names = [name.strip() for name in split(line, delimiter)]
        if 2 <= len(names) <= MAX_COLUMNS and any(names) and sum(map(is_number, [names[0], *names[:4]])) < 2:
            yield Table(file, lines, index + 1, names, delimiter)


def headerless_table(file: LogFile) -> Table | None:
    """The file as bare rows, whose columns are called "1", "2" and so on."""
    lines = _head_lines(file)
    if not lines:
        return None
    delimiter = delimiter_of(lines[len(lines) // 2])
    width = min(max(len(split(line, delimiter)) for line in lines[len(lines) // 2 :]), MAX_COLUMNS)
    return Table(file, lines, 0, [str(column + 1) for column in range(width)], delimiter)


def _head_lines(file: LogFile) -> list[str]:
    text = io.TextIOWrapper(io.BytesIO(file.head), "utf-8-sig", "replace")
    lines = [line.rstrip("\n") for line in islice(text, 2 * MAX_HEADER_LINES)]
    return lines[:-1] if len(file.head) < file.size else lines


def delimiter_of(line: str) -> str:
    if "\t" in line.strip():
        return "\t"
    best = max(";,|", key=line.count)
    return best if best in line else " "


def split(line: str, delimiter: str) -> list[str]:
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "))


class _Rows:
    """Collects blocks of rows: at numpy's speed where a block is regular, else one row at a time."""

    def __init__(self, table: Table, columns: Sequence[int], parsers: Mapping[int, Parser]) -> None:
        self.table, self.columns = table, list(columns)
        self.parsers: dict[Any, Parser] = dict(parsers)
        numeric = [column for column in columns if column not in parsers]
        first_cells = {column: [row[column] for row in table.preview[:50] if column < len(row)] for column in numeric}
        usual = decimal_mark([cell for cells in first_cells.values() for cell in cells], ".")
        self.marks = {column: decimal_mark(cells, usual) for column, cells in first_cells.items()}
        has_points = any("." in cell for cells in first_cells.values() for cell in cells)
        self.commas_are_points = usual == "," != table.delimiter and not has_points
        self.blocks = [np.empty((0, len(columns)))]
        self.widths: Counter[int] = Counter()
        self.line = table.first_row
        self.damaged = 0
        self.first_damage = ""

    def add(self, block: str) -> None:
        lines = block.split("\n")
        rows = None if _ends_inside_a_number(lines) else self._regular(block)
        self.blocks.append(self._irregular(lines) if rows is None else rows)
        self.line += len(lines) - 1

    def finish(self, reporter: Reporter) -> Array:
        rows = np.concatenate(self.blocks)
        self.blocks.clear()
        name = self.table.file.name
        if self.damaged > max(1, _MAX_DAMAGED_SHARE * len(rows)):
            raise InputError(
                f"{name}: {self.damaged} rows cannot be read: {self.first_damage}. "
                "Save it with one plain number in each cell, and the columns that its header names."
            )
        if self.damaged:
            reporter.note(f"{name}: left out {self.damaged} damaged row(s): {self.first_damage}.")
        return rows

    def _regular(self, block: str) -> Array | None:
        delimiter = self.table.delimiter
        first = block.lstrip("\n").partition("\n")[0].split(delimiter)
        if len(first) < 2 or self._overflows(first):
            return None
        if self.commas_are_points:
            block = block.replace(",", ".")
        elif "," in self.marks.values():
            return None
        rows = self._parsed(block, len(first)) if all(first) else None
        if rows is None and "\n" + delimiter * (len(first) - 1) not in "\n" + block:  # no row is wholly empty
            block = f"\n{block}\n"
            for empty in (delimiter * 2, delimiter * 2, delimiter + "\n", "\n" + delimiter):
                block = block.replace(empty, "nan".join(empty))
            rows = self._parsed(block, len(first))
        return rows

    def _parsed(self, block: str, width: int) -> Array | None:
        lines = list(filter(None, block.split("\n")))
        if block.count(self.table.delimiter) != len(lines) * (width - 1):
            return None
        try:
            rows = np.loadtxt(
                lines, delimiter=self.table.delimiter, usecols=self.columns, converters=self.parsers or None,
                comments=None, quotechar='"', ndmin=2, encoding=None,
            )  # fmt: skip
        except ValueError:
            return None
        self.widths[width] += len(rows)
        return rows if len(rows) == len(lines) else None

    def _irregular(self, lines: list[str]) -> Array:
        split_lines = [split(line, self.table.delimiter) for line in lines]
        self.widths.update(len(cells) for cells in split_lines if len(cells) > 1)
        # Some devices leave off the cells that they lack; a short row that has no peers has lost part of itself.
        rare = max(1, 0.002 * self.widths.total())
        parsers = [self.parsers.get(column) or _FLOAT_PARSERS[self.marks[column]] for column in self.columns]
        padding = [""] * len(self.table.names)
        cut_short = len(lines) - 1 if _ends_inside_a_number(lines) else -1
        rows = []
        for index, cells in enumerate(split_lines):
            short = len(cells) < len(padding) and self.widths[len(cells)] <= rare
            if short or index == cut_short or self._overflows(cells):
                self._reject(index, cells, "is cut short" if len(cells) <= len(padding) else "has too many cells")
                continue
            cells += padding[len(cells) :]
            wanted = [cells[column] for column in self.columns]
            if not any(wanted):
                continue
            try:
                rows.append([parse(cell) if cell else np.nan for parse, cell in zip(parsers, wanted, strict=True)])
            except ValueError:
                rows += self._unusual(index, cells)
        return np.array(rows, float).reshape(-1, len(self.columns))

    def _unusual(self, index: int, cells: list[str]) -> list[list[float]]:
        row = []
        for column in self.columns:
            cell = cells[column]
            try:
                row.append(self.parsers[column](cell) if column in self.parsers else number(cell, self.marks[column]))
            except ValueError:
                self._reject(index, cells, f"has {cell.strip()[:40]!r} under {self.table.names[column]!r}")
                return []
        return [row]

    def _overflows(self, cells: list[str]) -> bool:
        return any(map(str.strip, cells[len(self.table.names) :]))

    def _reject(self, index: int, cells: list[str], reason: str) -> None:
        # Titles, units, comments and lone time stamps are not damage.
        if sum(bool(re.match(r"\W*\d", cell)) for cell in cells) > 1:
            self.damaged += 1
            self.first_damage = self.first_damage or f"line {self.line + index + 1} {reason}"


def _comma_float(cell: str) -> float:
    if "." in cell:
        raise ValueError(cell)
    return float(cell.replace(",", "."))


_FLOAT_PARSERS: dict[str, Parser] = {".": float, ",": _comma_float}


def _ends_inside_a_number(lines: list[str]) -> bool:
    """Whether the text stops, with no line end, on a number that has fewer decimals than all those above it."""
    if not lines[-1]:
        return False
    endings = [re.search(r"\.(\d*)$|$", line[-40:]) for line in lines[-20:]]
    *above, last = (len(found[1] or "") for found in endings if found)
    return len(set(above)) == 1 and last < above[0]
