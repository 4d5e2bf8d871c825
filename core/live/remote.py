"""How the add-on steers a live process: commands on its standard input, poses and status in a mailbox.

A command is one line, a JSON list of a method's name and its arguments. When the input closes, for whatever reason,
the process ends.
"""

import json
import os
import queue
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..failures import describe
from ..physics.pose import Pose
from ..retarget.live import LiveRetargeter
from ..retarget.rig import Rig
from .commentary import Notes
from .mailbox import POSE, STATUS, Mailbox
from .replay import ReplayLink
from .session import Session

_STATUS_S = 0.2


class Remote:
    def __init__(self, session: Session, mailbox: Path, notes: Notes) -> None:
        self._session, self._mailbox, self._notes = session, Mailbox(mailbox), notes
        self._path = mailbox
        self._commands: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._retargeter: LiveRetargeter | None = None
        self._obeyed = 0
        self._status_due = 0.0
        session.outputs.append(self._post_pose)
        threading.Thread(target=self._read, daemon=True).start()

    def keep_going(self, now: float) -> bool:
        while not self._commands.empty():
            line = self._commands.get()
            if line is None:
                return False
            self._obey(*json.loads(line))
            self._obeyed, self._status_due = self._obeyed + 1, now
        if now >= self._status_due:
            self._status_due = now + _STATUS_S
            extras = {"obeyed": self._obeyed, "notes": list(self._notes.recent)}
            self._mailbox.put(STATUS, self._session.status() | extras)
        return True

    def close(self) -> None:
        """Also tidies up after a Blender that has crashed."""
        self._mailbox.close()
        with suppress(OSError):
            self._path.unlink()

    def _obey(self, name: str, *arguments: Any) -> None:
        session = self._session
        commands: dict[str, Any] = {
            "drive": self._drive,
            "calibrate": self._calibrate,
            "reset_heading": session.reset_heading,
            "assign": session.assign,
            "await_shake": session.roster.await_shake,
            "forget_sensors": session.forget_sensors,
            "record": lambda path: session.record(Path(path)),
            "stop_recording": session.stop_recording,
        }
        try:
            commands[name](*arguments)
        except (InputError, OSError) as error:
            session.error = describe(error)

    def _drive(self, rig: Any, lock_feet: bool, in_place: bool) -> None:
        offsets = self._session.tracker.offsets
        self._retargeter = LiveRetargeter(Rig.from_json(rig), offsets, lock_feet=lock_feet, in_place=in_place)

    def _calibrate(self, countdown_s: float, pose: str) -> None:
        self._notes.recent.clear()
        replays = [link for link in self._session.links if isinstance(link, ReplayLink)]
        for link in replays:
            link.rewind()  # to where the log holds its pose, which is too short for a countdown
        self._session.calibrate(0 if replays else countdown_s, pose)

    def _post_pose(self, pose: Pose) -> None:
        if self._retargeter:
            self._mailbox.put(POSE, self._retargeter.step(pose.rotations, pose.translation, pose.contacts))

    def _read(self) -> None:
        # A reader of its own, because Python cannot shut down while a thread waits on `sys.stdin`.
        with os.fdopen(os.dup(0), "rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._commands.put(line)
        self._commands.put(None)
