"""The loop of a live process: it feeds a session from its ports, in real time."""

import queue
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..devices.address import Address
from ..options import Options
from ..reporting import Reporter
from .links import Arrival, Link, SerialLink, UdpLink
from .replay import ReplayLink

if TYPE_CHECKING:
    from .session import Session

TICK_S = 0.01
_MAX_WAITING_ARRIVALS = 2**16
_CLOSING_S = 2.0


class Ports:
    """Opening them needs none of the slow imports, so nothing is missed while a session starts."""

    def __init__(self, addresses: Sequence[Address], options: Options, reporter: Reporter) -> None:
        self.links: list[Link] = [
            ReplayLink(address, options, reporter)
            if address.log is not None
            else (UdpLink if address.endpoint else SerialLink)(address)
            for address in addresses
        ]
        self._arrivals: queue.Queue[Arrival] = queue.Queue(_MAX_WAITING_ARRIVALS)

    def open(self, *, replays: bool) -> None:
        """The replays, which can wait, or else the real ports."""
        for link in self.links:
            if isinstance(link, ReplayLink) == replays:
                link.start(self._arrivals)

    def close(self) -> None:
        for link in self.links:
            link.stop()

    def feed(self, session: "Session", keep_going: Callable[[float], bool]) -> None:
        """Until `keep_going(now)`, which is asked at each tick, says no. Then close, and feed what has arrived."""
        tick_due = time.perf_counter()
        while True:
            heard = self._pass_on(session, tick_due - time.perf_counter())
            now = time.perf_counter()
            if now >= tick_due:
                session.tick(heard or now)
                tick_due = now + TICK_S
                if not keep_going(now):
                    break
        self.close()
        deadline = time.perf_counter() + _CLOSING_S
        while not self._arrivals.empty() or (
            any(link.is_running() for link in self.links) and time.perf_counter() < deadline
        ):
            self._pass_on(session, TICK_S)

    def _pass_on(self, session: "Session", wait: float) -> float | None:
        """The time of the arrival that was passed on, if one came."""
        try:
            arrival = self._arrivals.get(timeout=max(wait, 0))
        except queue.Empty:
            return None
        session.receive(arrival, time.perf_counter())
        return arrival.time
