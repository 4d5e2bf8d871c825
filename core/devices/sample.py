"""One reading of one sensor, in plain floats: numpy costs more than it saves on a single sample."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import quaternions

Floats = tuple[float, ...]

STANDARD_GRAVITY = 9.80665
_LARGEST_READING = 1e6
_LATEST_TIME = 1e14
_NO_VECTOR, _NO_ROTATION = (math.nan,) * 3, (math.nan,) * 4


class Sample(NamedTuple):
    """In the units and frames of a recording. A quantity that the device did not send is None."""

    sensor: str
    time: float | None
    """Seconds on the device's own clock."""
    orientation: Floats | None = None
    acceleration: Floats | None = None
    angular_velocity: Floats | None = None
    magnetic_field: Floats | None = None

    @classmethod
    def from_row(cls, sensor: str, time: float | None, row: Sequence[float]) -> "Sample":
        """From the 13 values of a recording's row, which are NaN where it is empty."""
        parts = (row[:4], row[4:7], row[7:10], row[10:])
        return cls(sensor, time, *[None if all(map(math.isnan, part)) else tuple(part) for part in parts])

    def row(self) -> Floats:
        """The 13 values of a recording's row."""
        return (
            (self.orientation or _NO_ROTATION)
            + (self.acceleration or _NO_VECTOR)
            + (self.angular_velocity or _NO_VECTOR)
            + (self.magnetic_field or _NO_VECTOR)
        )

    def is_usable(self) -> bool:
        """Whether it holds a measurement, and no impossible number."""
        vectors = [vector for vector in (self.acceleration, self.angular_velocity, self.magnetic_field) if vector]
        if not (abs(self.time or 0) < _LATEST_TIME and all(math.hypot(*each) < _LARGEST_READING for each in vectors)):
            return False
        return is_rotation(self.orientation) if self.orientation else bool(vectors)


def is_rotation(q: Floats) -> bool:
    return 0.5 < math.hypot(*q) < 1.5


def scaled(values: Floats, factor: float) -> Floats:
    return tuple([value * factor for value in values])


def from_euler(roll: float, pitch: float, yaw: float) -> Floats:
    """The quaternion of Rz(yaw) Ry(pitch) Rx(roll), from finite degrees."""
    roll, pitch, yaw = math.radians(roll) / 2, math.radians(pitch) / 2, math.radians(yaw) / 2
    cr, sr, cp, sp, cy, sy = (
        math.cos(roll),
        math.sin(roll),
        math.cos(pitch),
        math.sin(pitch),
        math.cos(yaw),
        math.sin(yaw),
    )
    return (
        cy * cp * cr + sy * sp * sr,
        cy * cp * sr - sy * sp * cr,
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
    )


def from_matrix(rows: Floats) -> Floats:
    """The quaternion of nine matrix elements, row by row."""
    return tuple(quaternions.from_matrix(np.reshape(rows, (3, 3))).tolist())


def specific_force(orientation: Floats, *, world: Floats = (0, 0, 0), own: Floats = (0, 0, 0)) -> Floats:
    """What an accelerometer reads, given gravity-free acceleration in the `world`'s frame or in its `own`."""
    w, x, y, z = scaled(orientation, 1 / math.hypot(*orientation))
    a, b, c = world[0], world[1], world[2] + STANDARD_GRAVITY
    tx, ty, tz = 2 * (z * b - y * c), 2 * (x * c - z * a), 2 * (y * a - x * b)
    return (
        own[0] + a + w * tx + z * ty - y * tz,
        own[1] + b + w * ty + x * tz - z * tx,
        own[2] + c + w * tz + y * tx - x * ty,
    )


def from_north_east_down(q: Floats) -> Floats:
    """The same orientation in a Z-up world: half a turn about north."""
    w, x, y, z = q
    return (-x, w, -z, y)
