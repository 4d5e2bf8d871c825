"""Blender's end of a worker process. It is polled, because Blender does not support long-lived threads."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from ..core.cli.worker import EVENTS, REQUEST
from ..core.errors import InputError
from ..core.jobs.processes import child_command


class Worker:
    """Calls a function of the core in another process. Its `folder` holds scratch files until `close`."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="pnp-mocap-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name)
        self.stage, self.fraction = "Starting", 0.0
        self.notes: list[str] = []
        self._outcome: dict[str, Any] = {}
        self._process: subprocess.Popen | None = None
        self._bytes_read = 0

    def start(self, function: str, **arguments: Any) -> None:
        """Call `core.FUNCTION(**arguments, reporter=...)`. The arguments and the result are JSON values."""
        (self.folder / REQUEST).write_text(json.dumps({"function": function, "arguments": arguments}), "utf-8")
        (self.folder / EVENTS).touch()
        command, environment = child_command("cli.worker")
        with (self.folder / "output.txt").open("wb") as output:
            self._process = subprocess.Popen(
                [*command, self.folder],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def poll(self) -> bool:
        """Take in its progress and notes, and say whether it has ended."""
        ended = self._process is None or self._process.poll() is not None
        with (self.folder / EVENTS).open("rb") as file:
            file.seek(self._bytes_read)
            lines = file.read().split(b"\n")[:-1]
        for line in lines:
            self._bytes_read += len(line) + 1
            match json.loads(line):
                case ["progress", stage, fraction]:
                    self.stage, self.fraction = stage, fraction
                case ["note", message]:
                    self.notes.append(message)
                case [kind, value]:
                    self._outcome[kind] = value
        return ended

    def result(self) -> Any:
        """Wait for the function's result, or raise its error."""
        status = self._process.wait() if self._process else None
        self.poll()
        if "result" in self._outcome:
            return self._outcome["result"]
        if "error" in self._outcome:
            raise InputError(self._outcome["error"])
        output = (self.folder / "output.txt").read_text("utf-8", "replace").strip()
        print(output)
        cause = output.rpartition("\n")[2] or f"exit status {status}"
        raise InputError(f"The worker process stopped ({cause}). Blender's console has the details.")

    def close(self) -> None:
        """Stop it if it still runs, and delete its folder."""
        if self._process:
            self._process.kill()
            self._process.wait()
        self._scratch.cleanup()
