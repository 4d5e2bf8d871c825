"""Blender's end of the live worker. The worker ends when its input closes, so it cannot outlive Blender."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.jobs.processes import child_command
from ..core.live.mailbox import POSE, STATUS, Mailbox

_PATIENCE_S = 60


class LiveProcess:
    def __init__(self, arguments: Sequence[str]) -> None:
        self.status: dict[str, Any] = {}
        """Empty until the worker has started."""
        descriptor, name = tempfile.mkstemp(prefix="pnp-mocap-")
        os.close(descriptor)
        self.mailbox_path = Path(name)
        self._mailbox = Mailbox.create(self.mailbox_path)
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._sent = 0
        command, environment = child_command("cli")
        self.process = subprocess.Popen(
            [*command, "live", f"--mailbox={name}", *arguments],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
        )

    def send(self, command: str, *arguments: Any) -> None:
        assert self.process.stdin
        self._sent += 1
        with suppress(OSError):  # `refresh` tells why it has ended
            self.process.stdin.write(json.dumps([command, *arguments]).encode() + b"\n")
            self.process.stdin.flush()

    def wait(self) -> None:
        """Until the status reflects every command."""
        deadline = time.monotonic() + _PATIENCE_S
        while self.status.get("obeyed") != self._sent:
            if time.monotonic() > deadline:
                raise InputError("The live worker does not answer. Disconnect, and connect again.")
            time.sleep(0.005)
            self.refresh()

    def refresh(self) -> bool:
        """Take the newest status, and say whether it is new. Raises InputError if the worker has ended."""
        if self.process.poll() is not None:
            self._output.seek(0)
            output = self._output.read().decode(errors="replace").strip()
            print(output)
            cause = output.rpartition("\n")[2] or f"exit status {self.process.returncode}"
            raise InputError(cause.partition("error: ")[2] or f"The live worker stopped ({cause}).")
        status = self._mailbox.take(STATUS)
        self.status = status or self.status
        return status is not None

    def take_pose(self) -> list[Any] | None:
        """The newest pose for the rig, if there is a new one."""
        return self._mailbox.take(POSE)

    def close(self) -> None:
        """When this returns, the take is closed and the ports are free."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10 if self.status else 0)
        self.process.kill()
        self.process.wait()
        self._mailbox.close()
        self._output.close()
        self.mailbox_path.unlink(missing_ok=True)
