"""What each kind of device makes of its samples. A board is one connection: a serial port or a socket."""

import math
import struct
import time
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array
from ..devices import bno08x, dot, witmotion, xbus
from ..devices.sample import STANDARD_GRAVITY, Floats
from ..logs.recording_csv import format_row

# The columns of the readings that boards are given.
ORIENTATION, FORCE, TURN_RATE, FIELD = slice(0, 4), slice(4, 7), slice(7, 10), slice(10, 13)


class Board:
    rate: ClassVar[float | None] = 100
    """Samples a second; None keeps the log's own times."""
    capacity: ClassVar[int] = 1
    """How many sensors one board carries."""
    transports: ClassVar[tuple[str, ...]] = ("serial",)
    port: ClassVar[int] = 0
    """The UDP port that it sends to by default."""
    clock_period: ClassVar[float | None] = None
    """Seconds after which its clock wraps."""

    def __init__(self, number: int, sensors: Sequence[str]) -> None:
        self.number = number
        self.sensors = sensors
        self.restart()

    def restart(self) -> None:
        """Forget everything, as at power-on."""

    def hear(self, data: bytes) -> None:
        """Take in what the computer sent."""

    def prepare(self, readings: Array) -> Array:
        """One sensor's (N, 13) readings as the (N, any) numbers that `encode` needs."""
        return readings

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        """The packets sent when the board's `sensor` takes a sample at `clock` seconds."""
        raise NotImplementedError


def rotations(readings: Array) -> Rotation:
    return Rotation.from_quat(readings[:, ORIENTATION], scalar_first=True)


def counts(values: Array) -> Array:
    """Rounded, and saturated as 16 bits are."""
    return np.clip(np.round(values), -32768, 32767).astype(int)


class TextBoard(Board):
    rate = None
    capacity = 256
    transports = ("udp", "serial")
    port = 9750

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        return [format_row(clock, self.sensors[sensor], values).encode()]


class WitMotionBoard(Board):
    def prepare(self, readings: Array) -> Array:
        angles = rotations(readings).as_euler("xyz", degrees=True) / witmotion.DEGREE_STEP
        force = readings[:, FORCE] / witmotion.ACCELERATION_STEP
        return counts(np.hstack([force, readings[:, TURN_RATE] / witmotion.ANGULAR_VELOCITY_STEP, angles]))

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        # The spare value is a temperature of 21.85 °C, which happens to hold the start marker.
        packets = [struct.pack("<BB4h", 0x55, 0x51 + k, *values[3 * k : 3 * k + 3], 0x0855) for k in range(3)]
        return [b"".join(packet + bytes([sum(packet) & 0xFF]) for packet in packets)]


class WitMotionBluetoothBoard(WitMotionBoard):
    """Sends four frames at a time. Every other board is of the model that adds the time."""

    def restart(self) -> None:
        self._frames: list[bytes] = []

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        self._frames.append(struct.pack("<2s9h", b"\x55\x61", *values) + (_date(clock) if self.number % 2 else b""))
        if len(self._frames) < 4:
            return []
        burst, self._frames = b"".join(self._frames), []
        return [burst]


class WitMotionWifiBoard(WitMotionBoard):
    transports = ("udp",)
    port = 1399

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        body = struct.pack("<16h", *values[:6], 0, 0, 0, *values[6:], 2500, 396, -50, 1)
        return [b"WT53%08d" % self.number + _date(clock) + body + b"\r\n"]


def _date(clock: float) -> bytes:
    seconds, milliseconds = divmod(round(clock * 1000), 1000)
    year, *rest = time.gmtime(1_420_070_400 + seconds)[:6]  # an unset clock starts in 2015
    return struct.pack("<6BH", year - 2000, *rest, milliseconds)


class Ximu3Board(Board):
    transports = ("serial", "udp")
    port = 8001

    def prepare(self, readings: Array) -> Array:
        turn_rate = np.degrees(readings[:, TURN_RATE])
        return np.hstack([turn_rate, readings[:, FORCE] / STANDARD_GRAVITY, readings[:, ORIENTATION]])

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        microseconds = round(clock * 1e6) % 2**64
        messages = (
            struct.pack("<BQ6f", 0xC9, microseconds, *values[:6]),
            struct.pack("<BQ4f", 0xD1, microseconds, *values[6:]),
        )
        return [b"".join(each.replace(b"\xdb", b"\xdb\xdd").replace(b"\n", b"\xdb\xdc") + b"\n" for each in messages)]


class XsensBoard(Board):
    clock_period = 2**32 / xbus.TICKS_PER_SECOND

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        payload = (
            struct.pack(">HBI", xbus.FINE_TIME, 4, round(clock * xbus.TICKS_PER_SECOND) % 2**32)
            + struct.pack(">HB4f", xbus.QUATERNION, 16, *values[ORIENTATION])
            + struct.pack(">HB3f", xbus.ACCELERATION, 12, *values[FORCE])
            + struct.pack(">HB3f", xbus.ANGULAR_VELOCITY, 12, *values[TURN_RATE])
        )
        return [xbus.frame(xbus.MEASUREMENT, payload)]


class Bno08xBoard(Board):
    def prepare(self, readings: Array) -> Array:
        centidegrees = 100 * rotations(readings).as_euler("ZXY", degrees=True)
        return counts(np.hstack([centidegrees, readings[:, FORCE] * 1000 / STANDARD_GRAVITY]))

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        body = struct.pack("<B6h3x", math.floor(clock * bno08x.RATE + 0.01) % 256, *values)
        return [b"\xaa\xaa" + body + bytes([sum(body) & 0xFF])]


class DotBridge(Board):
    """Forwards the newest sample of every sensor, whenever its last one reports or another reports twice."""

    rate = 60
    capacity = 32
    transports = ("udp",)
    port = 8777
    clock_period = dot.CLOCK_PERIOD_S

    def restart(self) -> None:
        self._newest: dict[int, tuple[float, Floats]] = {}
        self._unsent: set[int] = set()

    def prepare(self, readings: Array) -> Array:
        free = rotations(readings).apply(readings[:, FORCE]) - (0, 0, STANDARD_GRAVITY)
        return np.hstack([readings[:, ORIENTATION], free])

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        datagrams = self._flush() if sensor in self._unsent else []
        self._newest[sensor] = (clock % dot.CLOCK_PERIOD_S, values)
        self._unsent.add(sensor)
        return datagrams + (self._flush() if sensor == len(self.sensors) - 1 else [])

    def _flush(self) -> list[bytes]:
        self._unsent.clear()
        if len(self._newest) < len(self.sensors):
            return []
        clocks, rows = zip(*(self._newest[sensor] for sensor in range(len(self.sensors))), strict=True)
        numbers = [*clocks, *(v for row in rows for v in row[:4]), *(v for row in rows for v in row[4:])]
        return [struct.pack(f"<{len(numbers)}f", *numbers)]
