"""Emulated devices wired straight to a session, on a simulated clock: exact, and as fast as the computer can go."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import repeat

from ..devices.address import parse_address
from ..emulation.boards import Board
from ..emulation.emulator import Emulator, Packet
from .links import Arrival, Link, Peer
from .session import Session
from .worker import TICK_S


class SimulatedLink(Link):
    def __init__(self, url: str, board: Board) -> None:
        super().__init__(parse_address(url))
        self._board = board
        self._connections = 1

    def send(self, peer: Peer, data: bytes) -> None:
        if peer == self._peer():
            self._board.hear(data)

    def arrival(self, packet: Packet) -> Arrival:
        self._connections += packet.data is None
        return Arrival(self, self._peer(), packet.data, packet.time)

    def _peer(self) -> Peer:
        """A board comes back from each outage with a new address."""
        return (f"127.0.0.{self._connections}", 1) if self.address.endpoint else None


def simulated_links(emulator: Emulator, url: str) -> list[SimulatedLink]:
    """One for each board. `{}` in the `url` stands for the board's first sensor."""
    return [SimulatedLink(url.format(board.sensors[0]), board) for board in emulator.boards]


def simulate(session: Session, *sets: tuple[Emulator, Sequence[SimulatedLink]]) -> Iterator[float]:
    """Play the emulators through their links. Yields the time at each tick, so that the caller can step in."""
    streams = [zip(emulator.packets(), repeat(links)) for emulator, links in sets]
    ticks = 0
    for packet, links in heapq.merge(*streams, key=lambda each: each[0].time):
        while ticks * TICK_S < packet.time:
            session.tick(ticks * TICK_S)
            yield ticks * TICK_S
            ticks += 1
        session.receive(links[packet.board].arrival(packet), packet.time)
