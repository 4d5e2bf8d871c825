"""The raw take, appended to its file as it is measured, so that a crash loses a fraction of a second at most."""

import shutil
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from ..devices.sample import Sample
from ..errors import InputError
from ..files import atomic_path
from ..logs.recording_csv import HEADER, format_row, parse_row


class TakeFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows = 0
        self.duration = 0.0
        self._start: float | None = None
        self._lines = [HEADER + "\n"]
        self._amendments: list[tuple[str, int, Callable[[Sample], Sample]]] = []
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._file = path.open("wb" if _holds_no_rows(path) else "xb", buffering=0)
        except FileExistsError:
            raise InputError(f"{path} exists already, and a take is never overwritten. Choose another name.") from None
        self.flush()

    def append(self, sensor: str, sample: Sample, time: float) -> None:
        self._lines.append(format_row(time, sensor, sample.row()))
        self._start = time if self._start is None else self._start
        self.rows, self.duration = self.rows + 1, max(self.duration, time - self._start)

    def flush(self) -> None:
        """Hand whole rows to the operating system, where they outlive this process."""
        data, self._lines = "".join(self._lines).encode(), []
        while data:
            data = data[self._file.write(data) :]

    def amend(self, sensor: str, correct: Callable[[Sample], Sample]) -> None:
        """The sensor's rows so far were decoded wrongly. They are corrected when the file is closed."""
        self._amendments.append((sensor, self.rows, correct))

    def close(self) -> None:
        if self._file.closed:
            return
        with self._file:
            self.flush()
        if self._amendments:
            with atomic_path(self.path) as scratch, self.path.open("rb") as old, scratch.open("wb") as new:
                for index, line in enumerate(islice(old, self._amendments[-1][1] + 1), -1):
                    new.write(self._amended(index, line))
                shutil.copyfileobj(old, new)

    def _amended(self, index: int, line: bytes) -> bytes:
        row = parse_row(line.decode())
        if row is None:
            return line
        time, name, values = row
        sample = Sample.from_row(name, time, values.tolist())
        for sensor, rows, correct in self._amendments:
            if sensor == name and index < rows:
                sample = correct(sample)
        return format_row(time, name, sample.row()).encode()


def _holds_no_rows(path: Path) -> bool:
    """As a session that heard nothing leaves its file."""
    return (
        path.is_file()
        and path.stat().st_size <= len(HEADER) + 1
        and path.read_bytes().strip() in (b"", HEADER.encode())
    )
