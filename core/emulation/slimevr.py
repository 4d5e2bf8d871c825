"""A SlimeVR tracker: it looks for a server, introduces its sensors, and leaves if the server falls silent."""

import math
import struct

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array
from ..devices import slimevr
from ..devices.sample import STANDARD_GRAVITY, Floats
from .boards import FORCE, Board, counts, rotations

_TIMEOUT_S = 3.0
_SMALLEST_CHANGE = 1e-4
_POSITIONS = {site: position for position, site in slimevr.BODY_POSITIONS.items()}


class SlimeVrBoard(Board):
    """Carries two sensors. Boards take turns at sending bundles, compact bundles and single packets."""

    capacity = 2
    transports = ("udp",)
    port = 6969
    acceleration_offset = 0
    """Degrees about Z from the axes of the acceleration that it sends to those of its rotation."""

    def restart(self) -> None:
        self._attached = False
        self._may_bundle = False
        self._unacknowledged = set(range(len(self.sensors)))
        self._number = 0
        self._uptime = 0.0
        self._heard = 0.0
        self._chores_due = 0.0
        self._answers: list[tuple[int, bytes]] = []
        self._sent: dict[int, Floats] = {}
        self._clocks: dict[int, float] = {}

    def hear(self, data: bytes) -> None:
        kind = int.from_bytes(data[:4])
        self._heard = self._uptime
        if data.startswith(b"\x03Hey OVR =D 5") and not self._attached:
            self._attached, self._chores_due = True, self._uptime
        elif kind == slimevr.SENSOR_INFO and len(data) == 6:
            self._unacknowledged.discard(data[4])
        elif kind == slimevr.FEATURES and len(data) == 13:
            self._may_bundle = data[12] == 3
        elif kind == slimevr.KEEP_ALIVE:
            self._answers.append((slimevr.HEARTBEAT, b""))

    def prepare(self, readings: Array) -> Array:
        turn = rotations(readings)
        free = readings[:, FORCE] - turn.inv().apply([0, 0, STANDARD_GRAVITY])
        return np.hstack(
            [turn.as_quat(), Rotation.from_euler("z", -self.acceleration_offset, degrees=True).apply(free)]
        )

    def encode(self, sensor: int, clock: float, values: Floats) -> list[bytes]:
        self._uptime += max(clock - self._clocks.get(sensor, clock), 0) / len(self.sensors)
        self._clocks[sensor] = clock
        if self._attached and self._uptime - self._heard > _TIMEOUT_S:
            self.restart()
        messages, self._answers = self._answers, []
        if self._uptime >= self._chores_due:
            self._chores_due = self._uptime + 1
            if not self._attached:
                return [self._handshake()]
            messages += self._chores()
        if self._attached and math.dist(values[:4], self._sent.get(sensor, (0, 0, 0, 0))) > _SMALLEST_CHANGE:
            self._sent[sensor] = values[:4]
            messages += self._measurements(sensor, values)
        return [self._numbered(*message) for message in messages]

    def _handshake(self) -> bytes:
        identity = struct.pack(">7i", 9, 4, 1, 0, 0, 0, 22) + b"\x050.7.2" + bytes([2, 0, 0, 0, 0, self.number + 1])
        return slimevr.HEADER.pack(slimevr.HANDSHAKE, 0) + identity + bytes(6)

    def _chores(self) -> list[tuple[int, bytes]]:
        introductions = [
            (slimevr.SENSOR_INFO, struct.pack(">3BH3B", k, 1, 4, 0, 1, _POSITIONS.get(self.sensors[k], 0), 0))
            for k in sorted(self._unacknowledged)
        ]
        features = [] if self._may_bundle else [(slimevr.FEATURES, b"\0")]
        return [*introductions, *features, (slimevr.BATTERY, struct.pack(">2f", 3.96, 0.8))]

    def _measurements(self, sensor: int, values: Floats) -> list[tuple[int, bytes]]:
        style = self.number % 3 if self._may_bundle else 2
        if style == 1:
            packed = counts(np.multiply(values, (32768,) * 4 + (128,) * 3))
            return [(slimevr.COMPACT_BUNDLE, struct.pack(">3B7h", 16, slimevr.PACKED, sensor, *packed))]
        pair = [
            (slimevr.ROTATION, struct.pack(">2B4fB", sensor, 1, *values[:4], 0)),
            (slimevr.ACCELERATION, struct.pack(">3fB", *values[4:], sensor)),
        ]
        if style == 2:
            return pair
        return [(slimevr.BUNDLE, b"".join(struct.pack(">HI", len(body) + 4, kind) + body for kind, body in pair))]

    def _numbered(self, kind: int, payload: bytes) -> bytes:
        self._number += 1
        return slimevr.HEADER.pack(kind, self._number) + payload
