"""Telling the user how a session is going."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..devices.address import LOOPBACK, Address
from ..reporting import Reporter
from .take_file import TakeFile

if TYPE_CHECKING:
    from .session import Session

_LOOK_S = 0.2


class Notes(Reporter):
    """Keeps the last few notes, for the panel."""

    def __init__(self) -> None:
        self.recent: deque[str] = deque(maxlen=3)

    def note(self, message: str) -> None:
        if message not in self.recent:
            self.recent.append(message)


class Commentary:
    """Says, a line at a time, what has changed."""

    def __init__(self, session: "Session", say: Callable[[str], None]) -> None:
        self._session, self._say = session, say
        self._said: set[str] = set()
        self._due = 0.0

    def keep_going(self, now: float) -> bool:
        """Until every source is a replay that has ended."""
        if now < self._due:
            return True
        self._due = now + _LOOK_S
        status = self._session.status()
        calibration = status["calibration"]  # once it is ready, its remarks come as notes
        lines = [*status["problems"], calibration["message"] * (calibration["phase"] != "ready")]
        for sensor in status["sensors"]:
            site = status["sites"].get(sensor["id"], "no site; give one with --sensor ID=SITE")
            name = sensor["id"] if site == sensor["id"] else f"{sensor['id']} ({site})"
            lines.append(f"{name}: {sensor['health'] or 'OK'}")
        for line in lines:
            if line and line not in self._said:
                self._say(line)
        self._said = set(lines)
        return not status["finished"]

    def sum_up(self, take: TakeFile | None) -> None:
        status = self._session.status()
        if not status["sensors"]:
            self._say("No sensor was heard.")
        if status["malformed"] or status["strays"]:
            self._say(f"Dropped {status['malformed']} malformed packets, and {status['strays']} from unpaired devices.")
        if take:
            self._say(f"Recorded {take.rows} rows, {take.duration:.1f} s, in {take.path}.")


def describe_source(address: Address) -> str:
    if address.log is not None:
        return f"Replaying {address.log or 'the built-in walk'}."
    if address.endpoint is None:
        return f"Reading {address.serial_port} at {address.baud} baud."
    host, port = address.endpoint
    reach = ", which only this computer can reach. For WiFi trackers, give 0.0.0.0 as the host" * (host == LOOPBACK)
    return f"Listening on {host}:{port}{reach}."
