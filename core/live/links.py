"""Ports, each read by a thread that notes when data arrived, and opens the port again whenever it is lost."""

import errno
import os
import queue
import socket
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import serial

from ..devices.address import Address, parse_endpoint
from ..errors import InputError

Peer = tuple[str, int] | None
"""The sender of a datagram. A serial port has none."""

WAKE_S = 0.1
_RETRY_S = 0.5
_COMMAND_PAUSE_S = 0.1
_XIMU3_COMMAND_PORT = 9000


class Arrival(NamedTuple):
    link: "Link"
    peer: Peer
    data: bytes | None
    """None when the connection is new, so that what was known of the device no longer holds."""
    time: float


class Link:
    """On its own, a link that is never open: whoever holds it supplies the arrivals."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.problem = ""
        """Why the port is not open."""
        self.has_opened = False
        self.has_finished = False
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, arrivals: "queue.Queue[Arrival]") -> None:
        self._arrivals = arrivals
        self._thread = threading.Thread(target=self._keep_open, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def is_running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def send(self, peer: Peer, data: bytes) -> None:
        """Answer a device. An answer that cannot be sent is dropped: the device asks again."""

    def _listen(self) -> None:
        """Open the port, and deliver what comes until it fails or the link stops."""
        raise NotImplementedError

    def _explain(self, error: Exception) -> str:
        return str(error)

    def _keep_open(self) -> None:
        while not self._stopping.is_set():
            try:
                self._listen()
            except (OSError, ValueError, InputError) as error:
                self.problem = self._explain(error)
                self._stopping.wait(_RETRY_S)

    def _opened(self) -> None:
        self.problem, self.has_opened = "", True
        self._deliver(None, None)

    def _deliver(self, peer: Peer, data: bytes | None) -> None:
        self._arrivals.put(Arrival(self, peer, data, time.perf_counter()))


class UdpLink(Link):
    _socket: socket.socket

    def send(self, peer: Peer, data: bytes) -> None:
        if peer:
            with suppress(OSError):
                self._socket.sendto(data, peer)

    def _listen(self) -> None:
        assert self.address.endpoint
        device = self.address.options.get("device")
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as self._socket:
            with suppress(OSError):  # some systems refuse a large buffer, where others trim it
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
            self._socket.bind(self.address.endpoint)
            self._socket.settimeout(WAKE_S)
            self._opened()
            greeting_due = 0.0
            while not self._stopping.is_set():
                # Windows reports an earlier answer's rejection as a failure to receive.
                with suppress(TimeoutError, ConnectionResetError):
                    data, peer = self._socket.recvfrom(2**16)
                    self._deliver(peer, data)
                    continue
                if device and time.perf_counter() > greeting_due:
                    self.send(parse_endpoint(device, _XIMU3_COMMAND_PORT), self.address.decoder.greeting)
                    greeting_due = time.perf_counter() + 1

    def _explain(self, error: Exception) -> str:
        assert self.address.endpoint
        host, port = self.address.endpoint
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            return f"UDP port {port} is in use by another program. Close that program, or choose another port."
        reason = getattr(error, "strerror", None) or error
        return f"Cannot listen on {host}:{port} ({reason}). Give an address of this computer, or 0.0.0.0 for all."


class SerialLink(Link):
    def _listen(self) -> None:
        address = self.address
        with serial.Serial(address.serial_port, address.baud, timeout=WAKE_S, write_timeout=1, exclusive=True) as port:
            self._opened()
            for command in address.decoder.setup if "configure" in address.options else ():
                port.write(command)
                time.sleep(_COMMAND_PAUSE_S)
            port.write(address.decoder.greeting)
            while not self._stopping.is_set():
                if first := port.read(1):
                    self._deliver(None, first + port.read(port.in_waiting))

    def _explain(self, error: Exception) -> str:
        name, code = self.address.serial_port, getattr(error, "errno", None)
        if code in (errno.EBUSY, errno.EAGAIN) or (os.name == "nt" and "PermissionError" in str(error)):
            return f"{name} is in use by another program. Close that program, such as a serial monitor."
        if code == errno.EACCES:
            return f"You may not open {name}. On Linux, join the 'dialout' group and log in again."
        if self.has_opened or code == errno.ENOENT or "FileNotFoundError" in str(error):
            return f"{name} is unplugged. It connects by itself when you plug it in."
        return f"Cannot use {name} as a serial port at {self.address.baud} baud: {error}"
