"""SlimeVR trackers over UDP, with this program in the place of their server."""

import math
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .decoder import Decoder
from .sample import Floats, Sample, is_rotation, specific_force

HEARTBEAT, HANDSHAKE, ACCELERATION, BATTERY, SENSOR_INFO, ROTATION = 0, 3, 4, 12, 15, 17
BUTTON, FEATURES, PACKED, BUNDLE, COMPACT_BUNDLE = 21, 22, 23, 100, 101
KEEP_ALIVE = 1
_OLD_ROTATIONS = {1: 0, 16: 1}  # the kind of packet, and the sensor that it is for
HEADER = struct.Struct(">IQ")
WELCOME = b"\x03Hey OVR =D 5".ljust(64, b"\0")
BODY_POSITIONS = {
    1: "head",
    5: "pelvis",
    6: "pelvis",
    9: "left_lower_leg",
    10: "right_lower_leg",
    13: "left_forearm",
    14: "right_forearm",
}

_KEEP_ALIVE_S = 0.5
_ALIVE_S = 1.2
_QUIET_S = 0.025
_RESTING_CHANGE = 0.002  # between the last two quaternions of a sensor that falls silent because it is still


@dataclass
class _Sensor:
    orientation: Floats
    resting: bool = True
    waiting: bool = False
    """For the acceleration that follows each rotation."""
    heard: float | None = None
    """When it last sent; None until the next tick says what time it is."""


class SlimeVrDecoder(Decoder):
    """One board. Its accelerations are still turned about Z by an unknown angle: see `live.acceleration_axes`."""

    skips_samples = True

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self.board: str | None = None
        """Its MAC address, or failing that its name, once it has shaken hands."""
        self.build = b""
        """Equal for boards of one kind with the same firmware."""
        self.protocol = 0
        self.button_presses = 0
        self._sensors: dict[int, _Sensor] = {}
        self._number = 0
        self._heard: float | None = None
        self._keep_alive_due = -math.inf

    def tick(self, now: float) -> list[Sample]:
        """Keeps the tracker attached, and repeats the sensors that are silent because they are still."""
        self._heard = now if self._heard is None else self._heard
        if self.board is None or now - self._heard > 5 * _ALIVE_S:
            return []
        if now >= self._keep_alive_due:
            self._keep_alive_due = now + _KEEP_ALIVE_S
            self.replies.append(HEADER.pack(KEEP_ALIVE, 0))
        held = []
        for index, sensor in self._sensors.items():
            sensor.heard = now if sensor.heard is None else sensor.heard
            if sensor.resting and now - sensor.heard > _QUIET_S and now - self._heard < _ALIVE_S:
                sensor.heard = now - _QUIET_S + 0.009
                held.append(Sample(self._id(index), None, sensor.orientation, specific_force(sensor.orientation)))
        return held

    def _decode(self, message: bytes) -> None:
        kind, number = HEADER.unpack_from(message)
        payload = message[HEADER.size :]
        if kind == HANDSHAKE:
            self._shake_hands(payload)
        elif self.board is None or 0 < number <= self._number:
            raise ValueError("from a stranger, or overtaken")
        else:
            for part in _unbundled(kind, payload):
                self._read(*part)
        self._number, self._heard = number or (0 if kind == HANDSHAKE else self._number), None

    def _shake_hands(self, payload: bytes) -> None:
        payload = payload.ljust(29, b"\0")  # any field may be missing from the end
        after_firmware = 29 + payload[28]
        mac = payload[after_firmware : after_firmware + 6]
        self.board = mac.hex().upper() if len(mac) == 6 and any(mac) else self.name
        self.build, self.protocol = payload[:after_firmware], int.from_bytes(payload[24:28])
        self._sensors.clear()
        self.replies.append(WELCOME)

    def _read(self, kind: int, payload: bytes) -> None:
        if kind == ROTATION and payload[1] == 1:
            self._turn(payload[0], struct.unpack_from(">4f", payload, 2))
        elif kind in _OLD_ROTATIONS:
            self._turn(_OLD_ROTATIONS[kind], struct.unpack_from(">4f", payload))
        elif kind == ACCELERATION:
            self._accelerate(payload[12] if len(payload) > 12 else 0, struct.unpack_from(">3f", payload))
        elif kind == PACKED:
            index, *values = struct.unpack_from(">B7h", payload)
            self._turn(index, tuple(value / 32768 for value in values[:4]))
            self._accelerate(index, tuple(value / 128 for value in values[4:]))
        elif kind == SENSOR_INFO:
            self.replies.append(struct.pack(">IBB", SENSOR_INFO, payload[0], payload[1]))
            if not payload[1]:
                self._sensors.pop(payload[0], None)
            elif len(payload) > 6 and payload[6] in BODY_POSITIONS:
                self.sites[self._id(payload[0])] = BODY_POSITIONS[payload[6]]
        elif kind == FEATURES:
            self.replies.append(HEADER.pack(FEATURES, 0) + b"\x03")  # both kinds of bundle are welcome
        elif kind == BATTERY:
            level = struct.unpack_from(">f", payload, 4 if len(payload) > 4 else 0)[0]
            self.batteries = dict.fromkeys(map(self._id, self._sensors), level)
        elif kind == BUTTON:
            self.button_presses += 1

    def _turn(self, index: int, xyzw: Floats) -> None:
        orientation = (xyzw[3], *xyzw[:3])
        if not is_rotation(orientation):
            raise ValueError("not a rotation")
        before = self._sensors.get(index)
        if before and before.waiting:
            self._emit(Sample(self._id(index), None, before.orientation))
        resting = not before or math.dist(orientation, before.orientation) < _RESTING_CHANGE
        self._sensors[index] = _Sensor(orientation, resting, waiting=True)

    def _accelerate(self, index: int, acceleration: Floats) -> None:
        sensor = self._sensors.get(index)
        if sensor and sensor.waiting:
            sensor.waiting = False
            force = specific_force(sensor.orientation, own=acceleration)
            self._emit(Sample(self._id(index), None, sensor.orientation, force))

    def _id(self, index: int) -> str:
        return f"{self.board}/{index}"


def _unbundled(kind: int, payload: bytes) -> Iterator[tuple[int, bytes]]:
    if kind not in (BUNDLE, COMPACT_BUNDLE):
        yield kind, payload
        return
    length_size, kind_size = (2, 4) if kind == BUNDLE else (1, 1)
    while payload:
        end = length_size + int.from_bytes(payload[:length_size])
        entry, payload = payload[length_size:end], payload[end:]
        if entry:
            yield int.from_bytes(entry[:kind_size]), entry[kind_size:]
