"""x-io x-IMU3: binary and ASCII data messages, as on every interface and in `.ximu3` files."""

import math
import struct
from collections.abc import Mapping

from .decoder import LineDecoder
from .sample import (
    STANDARD_GRAVITY,
    Floats,
    Sample,
    from_euler,
    from_matrix,
    from_north_east_down,
    is_rotation,
    scaled,
    specific_force,
)

# How many values each kind of message may have. Older firmware puts a quaternion before L and E.
_SIZES = {"I": (6,), "Q": (4,), "R": (9,), "A": (3,), "L": (3, 7), "E": (3, 7), "M": (3,), "B": (3,)}
_STALE_S = 0.1


class Ximu3Decoder(LineDecoder):
    """Joins the inertial and the orientation message of one instant into one sample."""

    greeting = b'{"ping":null}\n'
    shares_clocks = True

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self._down = self.options.get("axes", "").lower() == "ned"
        self._waiting: Sample | None = None
        self._field: tuple[float, Floats | None] = (0.0, None)

    def _decode(self, message: bytes) -> None:
        kind = chr(message[0] & 0x7F)
        if kind not in _SIZES:
            self.dropped += not (kind.isupper() or kind in "{^")
            return
        if message[0] & 0x80:
            body = message[1:].replace(b"\xdb\xdc", b"\n").replace(b"\xdb\xdd", b"\xdb")
            numbers = struct.unpack(f"<Q{max(len(body) - 8, 0) // 4}f", body)
        else:
            numbers = tuple(map(float, message.split(b",")[1:]))
        if len(numbers) - 1 not in _SIZES[kind] or not math.isfinite(sum(numbers)):
            raise ValueError("not what this kind of message holds")
        time, values = numbers[0] / 1e6, numbers[1:]
        if kind == "B":
            self.batteries[self.name] = values[0] / 100
        elif kind == "M":
            self._field = (time, values)
        elif kind == "I":
            force, rate = scaled(values[3:], STANDARD_GRAVITY), scaled(values[:3], math.pi / 180)
            self._join(Sample(self.name, time, None, force, rate))
        elif kind in "QRA" or len(values) == 7:
            self._join(self._oriented(kind, time, values))

    def _oriented(self, kind: str, time: float, values: Floats) -> Sample:
        orientation = from_matrix(values) if kind == "R" else from_euler(*values) if kind == "A" else values[:4]
        if not is_rotation(orientation):
            raise ValueError("not a rotation")
        if self._down:
            orientation = from_north_east_down(orientation)
        if kind not in "LE":
            return Sample(self.name, time, orientation)
        x, y, z = scaled(values[4:], STANDARD_GRAVITY)
        if kind == "L":
            return Sample(self.name, time, orientation, specific_force(orientation, own=(x, y, z)))
        world = (x, -y, -z) if self._down else (x, y, z)
        return Sample(self.name, time, orientation, specific_force(orientation, world=world))

    def _join(self, half: Sample) -> None:
        waiting, self._waiting = self._waiting, half
        if waiting is None:
            return
        if waiting.time == half.time and bool(waiting.orientation) != bool(half.orientation):
            oriented, inertial = (half, waiting) if half.orientation else (waiting, half)
            waiting, self._waiting = inertial._replace(orientation=oriented.orientation), None
        field_time, field = self._field
        self._emit(
            waiting._replace(magnetic_field=field) if abs(field_time - (waiting.time or 0)) < _STALE_S else waiting
        )
