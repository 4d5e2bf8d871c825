"""Notes and progress on standard error."""

import sys
from typing import Any, Self, TextIO

from ..reporting import Reporter

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class TerminalReporter(Reporter):
    """Prints notes, and draws a bar if standard error is a terminal. A `with` block clears the bar at its end."""

    def __init__(self) -> None:
        self._bar: Any = None

    def progress(self, stage: str, fraction: float) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None or self._bar.desc != stage:
            from tqdm import tqdm

            self.close()
            self._bar = tqdm(desc=stage, total=1.0, bar_format=_BAR, leave=False, miniters=0, dynamic_ncols=True)
        self._bar.update(min(fraction, 1.0) - self._bar.n)

    def note(self, message: str) -> None:
        self._print(message, sys.stderr)

    def result(self, message: str) -> None:
        """A line on standard output."""
        self._print(message, sys.stdout)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def _print(self, message: str, stream: TextIO) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(message, file=stream, flush=True)
        if self._bar is not None:
            self._bar.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
