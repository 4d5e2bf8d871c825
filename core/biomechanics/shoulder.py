"""Continuous shoulder angles.

Flexion, adduction, rotation is a singular order when the arm points straight out to the side, as in the T-pose: flexion
is then the arm's bearing round a point that it is sitting on. And a raised arm has two readings: flexed past 90°,
or abducted past 90°. Every rule here leaves its own result unchanged, so that projecting twice changes nothing.
"""

import numpy as np

from .. import quaternions
from ..arrays import Array
from .model import AXES, LOWER, UPPER
from .turns import after, aim, limited, nearest, twist

_SINGULAR = 1e-4  # radians from the singular direction within which flexion cannot be read
_MARGIN = 10 * _SINGULAR
_FASTEST_FLEXION = np.radians(1500)  # a second
_TWIST_RANGE = np.radians(110)  # either side of the middle of the range of rotation


def shoulder_angles(rotation: Array, indices: list[int], fps: float) -> Array:
    """(T, 3) values of the three angles at `indices`, from (T, 4) rotations away from the hanging arm."""
    axes, lower, upper = AXES[indices], LOWER[indices], UPPER[indices]
    arm = quaternions.rotate(rotation, axes[2].astype(rotation.dtype))
    ahead, below = arm @ np.cross(axes[0], axes[2]), arm @ axes[2]
    clearance = np.hypot(ahead, below)
    bearing = np.arctan2(ahead, below)
    flexed, abducted = limited(bearing, lower[0], upper[0]), nearest(bearing - np.pi, 0)
    readable = np.flatnonzero(clearance > _SINGULAR)
    if len(readable):
        flexed, abducted = flexed[readable], abducted[readable]
        sideways = _raised_sideways(below[readable] < 0, flexed, abducted, clearance[readable])
        frames = np.arange(len(rotation))
        flexion = np.interp(frames, readable, np.where(sideways, abducted, flexed))
        flexion = _slowed(flexion, _FASTEST_FLEXION / fps).astype(rotation.dtype)
        sideways = np.interp(frames, readable, sideways) > 0.5
    else:
        flexion, sideways = np.zeros(len(rotation), rotation.dtype), np.zeros(len(rotation), bool)

    rotation = after(rotation, axes[0], flexion)
    adduction = limited(aim(rotation, axes[1], axes[2]), lower[1], upper[1])
    # Where flexion was held back, the arm stays on its side of the singularity, so that flexion can be read again.
    side = np.where(sideways, -1, 1)
    crossed = (side * (adduction + np.pi / 2) < _MARGIN) & (clearance > _MARGIN)
    adduction = np.where(crossed, side * _MARGIN - np.pi / 2, adduction).astype(rotation.dtype)

    # Flexion turns the arm about itself, the more so the further it is abducted, and the range moves with that.
    middle = flexion * (1 - np.sin(adduction)) / 2 + np.minimum(adduction + np.pi / 2, 0)
    twisted = nearest(twist(after(rotation, axes[1], adduction), axes[2]), middle)
    twisted = np.clip(twisted, middle - _TWIST_RANGE, middle + _TWIST_RANGE).clip(lower[2], upper[2])
    return np.stack([flexion, adduction, twisted], -1)


def _raised_sideways(raised: Array, flexed: Array, abducted: Array, clearance: Array) -> Array:
    """(T,) where to read the arm as abducted: in each spell above the shoulder where the curve is calmer so."""
    spell = np.cumsum(np.diff(raised, prepend=False) & raised)
    weight = (clearance[1:] + clearance[:-1]) * (raised[1:] | raised[:-1])
    as_flexed, as_abducted = (
        np.bincount(spell[1:], weight * np.abs(np.diff(curve)), spell[-1] + 1)
        for curve in (flexed, np.where(raised, abducted, flexed))
    )
    return raised & (as_abducted < 0.99 * as_flexed - _SINGULAR)[spell]  # rounding must not decide a tie


def _slowed(values: Array, step: float) -> Array:
    """(T,) with no step larger than `step`: midway between the tightest such curves above and below the values."""
    ramp = step * np.arange(len(values))

    def above(curve: Array) -> Array:
        past, future = np.maximum.accumulate(curve + ramp), np.maximum.accumulate((curve - ramp)[::-1])[::-1]
        return np.maximum(past - ramp, future + ramp)

    return (above(values) - above(-values)) / 2
