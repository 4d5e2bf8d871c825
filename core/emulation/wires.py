"""Carries an emulator's packets to a socket, a serial port or a pseudo-terminal, in real time."""

import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import serial

from ..errors import InputError
from .emulator import Emulator


class Wire:
    """One board's connection. It opens when it is first used, and again after each `close`."""

    def exchange(self, data: bytes) -> list[bytes]:
        """Send `data`, dropping it if nobody is reading, and return what has come the other way."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


class UdpWire(Wire):
    def __init__(self, endpoint: tuple[str, int]) -> None:
        self._endpoint = endpoint
        self._socket: socket.socket | None = None

    def exchange(self, data: bytes) -> list[bytes]:
        if self._socket is None:
            self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            self._socket.connect(self._endpoint)
            self._socket.setblocking(False)
        heard = []
        with suppress(BlockingIOError, ConnectionError):
            self._socket.send(data)
            while True:
                heard.append(self._socket.recv(2048))
        return heard

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None


class SerialWire(Wire):
    """An existing port, such as one end of a null-modem cable."""

    def __init__(self, port: str, baud: int) -> None:
        self._port = serial.Serial(port, baud, timeout=0)

    def exchange(self, data: bytes) -> list[bytes]:
        if not self._port.is_open:
            self._port.open()
        self._port.write(data)
        return [self._port.read(4096)]

    def close(self) -> None:
        self._port.close()


class PtyWire(Wire):
    """A new pseudo-terminal, behind a link that keeps its path when it is unplugged and plugged in again."""

    def __init__(self, link: Path) -> None:
        if os.name == "nt":
            raise InputError("Windows has no pseudo-terminals. Name one end of a virtual COM port pair, or use UDP.")
        if link.exists():
            raise InputError(f"{link} exists already. Choose another folder for the emulated ports.")
        self.link = link
        self._ends: tuple[int, ...] = ()
        self._open()

    def exchange(self, data: bytes) -> list[bytes]:
        if not self._ends:
            self._open()
        with suppress(BlockingIOError):
            os.write(self._ends[0], data)
            return [os.read(self._ends[0], 4096)]
        return []

    def close(self) -> None:
        for end in self._ends:
            os.close(end)
        self._ends = ()
        self.link.unlink(missing_ok=True)

    def _open(self) -> None:
        import tty

        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        os.set_blocking(self._ends[0], False)
        self.link.unlink(missing_ok=True)  # left dangling by an emulator that was killed
        self.link.symlink_to(os.ttyname(self._ends[1]))


def play(emulator: Emulator, wires: Sequence[Wire], speed: float = 1.0) -> None:
    """Send every packet when it is due, `speed` times as fast as it was recorded."""
    start = time.perf_counter()
    for due, board, data in emulator.packets():
        wait = start + due / speed - time.perf_counter()
        if wait > 0:
            time.sleep(wait)
        if data is None:
            wires[board].close()
            continue
        for answer in filter(None, wires[board].exchange(data)):
            emulator.boards[board].hear(answer)
