"""An output folder's record of what was made from what: one JSON object a line, appended as each log finishes."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import atomic_path
from ..version import VERSION
from .job import Outcome

SUMMARY_NAME = "pnp-mocap-summary.jsonl"
_FORMAT_VERSION = 1

Entry = dict[str, Any]


class Summary:
    def __init__(self, folder: Path) -> None:
        self.path = folder / SUMMARY_NAME
        self._entries: dict[tuple[str, str], Entry] = {}
        self.tidy()

    def maker_of(self, output: Path) -> Entry:
        """The entry of the run that wrote the file now at `output`; empty if there is none."""
        entry = self._entries.get((self._name(output), "done"), {})
        return entry if entry and output.is_file() and entry.get("bytes") == output.stat().st_size else {}

    def add(self, outcome: Outcome, recipe: Entry, sizes: dict[Path, int]) -> None:
        """Record an outcome. `recipe` is all that shaped it, and `sizes` the bytes of each file written."""
        entries = (
            {
                "version": _FORMAT_VERSION,
                "status": outcome.status,
                "input": str(outcome.source),
                "output": self._name(output),
                "error": outcome.error,
                "notes": outcome.notes,
                "duration_s": outcome.duration_s,
                "seconds": round(outcome.seconds, 2),
                "bytes": sizes.get(output),
                "release": VERSION,
                "recipe": recipe,
            }
            for output in outcome.outputs
        )
        with self.path.open("a", encoding="utf-8") as file:
            file.write(_lines(entries))

    def tidy(self) -> None:
        """Read the file, and drop from it what a later line replaced or a killed run left unfinished."""
        text = self.path.read_text("utf-8", errors="replace") if self.path.exists() else ""
        for line in text.splitlines():
            with suppress(ValueError, KeyError, TypeError):
                self._take(json.loads(line))
        if (kept := _lines(self._entries.values())) != text:
            with atomic_path(self.path) as scratch:
                scratch.write_text(kept, "utf-8")

    def _take(self, entry: Entry) -> None:
        if entry["version"] > _FORMAT_VERSION:
            raise InputError(f"{self.path} is from a newer PNP Mocap. Update, or choose another output folder.")
        # A failure leaves an earlier output in place, and so its entry; a success ends the failure.
        self._entries.pop((entry["output"], "failed"), None)
        self._entries[entry["output"], entry["status"]] = entry

    def _name(self, output: Path) -> str:
        return output.relative_to(self.path.parent).as_posix() if output.is_relative_to(self.path.parent) else ""


def _lines(entries: Iterable[Entry]) -> str:
    return "".join(json.dumps(entry) + "\n" for entry in entries)
