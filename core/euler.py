"""Euler angles that do not jump."""

import numpy as np

from .arrays import Array

_LOCKED = 1e-6


def continuous_euler(q: Array, axes: str) -> Array:
    """(T, ..., 3) radians of (T, ..., 4) rotations: a turn about each of three different, moving `axes`, like "zxy".

    Each frame takes the angles nearest to the frame before, so they run on past 180° and through gimbal lock.
    """
    first, middle, last = ("xyz".index(axis) + 1 for axis in axes)
    handedness = 1 if (middle - first) % 3 == 1 else -1
    q = np.asarray(q, float)
    # A quaternion splits into two plane vectors. Their directions are half the sum and half the difference of the
    # outer angles, and their lengths give the middle one. Lengths that may turn negative carry it past 90°.
    half_sum, along = _polar(q[..., 0] + q[..., middle], q[..., first] + handedness * q[..., last])
    half_difference, across = _polar(q[..., 0] - q[..., middle], q[..., first] - handedness * q[..., last])
    inner = np.unwrap(2 * np.arctan2(along, across) - np.pi / 2, axis=0)
    angles = np.stack([half_sum + half_difference, inner, handedness * (half_sum - half_difference)], -1)
    return angles - 2 * np.pi * np.round(angles[:1] / (2 * np.pi))


def _polar(x: Array, y: Array) -> tuple[Array, Array]:
    """A direction that changes as little as it can, and the signed length along it."""
    frames = np.arange(len(x)).reshape(-1, *(1,) * (x.ndim - 1))
    last_defined = np.maximum.accumulate(np.where(x * x + y * y > _LOCKED**2, frames, 0))
    direction = np.unwrap(np.take_along_axis(np.arctan2(y, x), last_defined, 0), period=np.pi, axis=0)
    return direction, x * np.cos(direction) + y * np.sin(direction)
