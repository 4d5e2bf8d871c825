"""Runs one function of the core for the add-on, so that Blender stays responsive and can cancel it.

The only argument is a folder. Its `request.json` names the function and holds its arguments. Each line appended to
its `events.jsonl` is a JSON list: ["progress", stage, fraction], ["note", text], ["error", text] or ["result", value].
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError
from ..failures import describe
from ..reporting import Reporter

REQUEST = "request.json"
EVENTS = "events.jsonl"


class _EventWriter(Reporter):
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._shown = ("", 0.0)

    def send(self, *event: Any) -> None:
        print(json.dumps(event), file=self._file, flush=True)

    def progress(self, stage: str, fraction: float) -> None:
        shown = (stage, round(float(fraction), 2))
        if shown != self._shown:
            self._shown = shown
            self.send("progress", *shown)

    def note(self, message: str) -> None:
        self.send("note", message)


def serve(folder: Path) -> None:
    request = json.loads((folder / REQUEST).read_text("utf-8"))
    module, name = request["function"].rsplit(".", 1)
    with (folder / EVENTS).open("a", encoding="utf-8") as file:
        events = _EventWriter(file)
        try:
            function = getattr(import_module(f"..{module}", __package__), name)
            events.send("result", function(**request["arguments"], reporter=events))
        except (InputError, OSError, MemoryError) as error:
            events.send("error", describe(error))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
