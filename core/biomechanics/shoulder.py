"""Continuous shoulder angles.

Flexion, adduction, rotation is a singular order when the arm points straight out to the side, as in the T-pose: flexion
is then the arm's bearing round a point that it is sitting on. And a raised arm has two readings: flexed past 90°,
or abducted past 90°. So flexion has a speed limit, and the readings are chosen to break the limits least. A motion
that keeps all the limits is read exactly, which is why projecting twice changes nothing.
"""

import numpy as np

from .. import quaternions
from ..arrays import Array
from .model import AXES, LOWER, UPPER
from .turns import after, aim, limited, nearest, twist

_SINGULAR = 1e-4  # radians from the singular direction within which flexion cannot be read
_ROUNDING = 1e-6
_FASTEST_FLEXION = np.radians(1500)  # a second
_ABDUCTED_FLEXION = np.radians(100)  # either way, once the arm is abducted past 90°
_TWIST_RANGE = np.radians(110)  # either side of the middle of the range of rotation
_JUMP_COST = 4.0  # slowing a jump spoils a few frames


def shoulder_angles(rotation: Array, indices: list[int], fps: float) -> Array:
    """(T, 3) values of the three angles at `indices`, from (T, 4) rotations away from the hanging arm."""
    axis, _, bone = AXES[indices]
    arm = quaternions.rotate(rotation, bone)
    ahead, below = arm @ np.cross(axis, bone), arm @ bone
    clearance = np.hypot(ahead, below)
    frames, readable = np.arange(len(rotation)), clearance > _SINGULAR
    if not readable.any():
        return _reading(rotation, indices, np.zeros(len(rotation)), 0)[0]

    known, fastest = frames[readable], _FASTEST_FLEXION / fps
    bearing = np.arctan2(ahead, below)[known]
    flexion = limited(bearing, LOWER[indices[0]], UPPER[indices[0]])
    angles, miss = _reading(rotation[known], indices, flexion, 1)
    if readable.all() and not miss.any() and (np.abs(np.diff(flexion)) <= fastest).all():
        return angles

    other = limited(bearing - np.pi, -_ABDUCTED_FLEXION, _ABDUCTED_FLEXION)
    other_miss = _reading(rotation[known], indices, other, -1)[1] + _ROUNDING**2  # a tie goes to flexion
    both = np.stack([flexion, other])
    jumps = np.abs(both[:, None, :-1] - both[None, :, 1:]) - fastest * np.diff(known) - _ROUNDING
    weight = _JUMP_COST * (clearance[known[1:]] + clearance[known[:-1]])
    abducted = _cheapest_path(other_miss - miss, weight * np.maximum(jumps, 0))
    flexion = _slowed(np.interp(frames, known, np.where(abducted, other, flexion)), fastest)
    side = np.zeros(len(rotation))
    side[known] = np.where(abducted & (np.abs(flexion[known]) < _ABDUCTED_FLEXION + _ROUNDING), -1, 1)
    return _reading(rotation, indices, flexion, side)[0]


def _reading(rotation: Array, indices: list[int], flexion: Array, side: Array | int) -> tuple[Array, Array]:
    """The best (T, 3) angles with this flexion, and (T,) about how many radians they miss by.

    `side` keeps the arm short of 90° of abduction (1) or past it (-1), so that its flexion can be read again.
    """
    axes, lower, upper = AXES[indices], LOWER[indices], UPPER[indices]
    rotation = after(rotation, axes[0], flexion)
    adduction = limited(aim(rotation, axes[1], axes[2]), lower[1], upper[1])
    adduction += side * np.maximum(2 * _SINGULAR - side * (adduction + np.pi / 2), 0)
    rotation = after(rotation, axes[1], adduction)
    # Flexion turns the arm about itself, the more so the further it is abducted, and the range moves with that.
    middle = flexion * (1 - np.sin(adduction)) / 2 + np.minimum(adduction + np.pi / 2, 0)
    twisted = nearest(twist(rotation, axes[2]), middle)
    twisted = twisted.clip(middle - _TWIST_RANGE, middle + _TWIST_RANGE).clip(lower[2], upper[2])
    miss = 2 * quaternions.length(after(rotation, axes[2], twisted)[:, 1:])
    return np.stack([flexion, adduction, twisted], -1), np.maximum(miss - _ROUNDING, 0)


def _cheapest_path(extra: Array, steps: Array) -> Array:
    """Viterbi: (T,) states, False or True, that cost `extra` (T,) if True, and `steps` (from, to, T - 1)."""
    lead, origins = float(extra[0]), []  # what the best path to True costs over the best path to False
    for cost, stay, rise, fall, hold in zip(extra[1:].tolist(), *steps.reshape(4, -1).tolist(), strict=True):
        fall, hold = fall + lead, hold + lead
        origins.append((fall < stay, hold < rise))
        lead = cost + min(hold, rise) - min(fall, stay)
    states = [lead < 0]
    for origin in reversed(origins):
        states.append(origin[states[-1]])
    return np.array(states[::-1])


def _slowed(values: Array, step: float) -> Array:
    """(T,) with no step larger than `step`: midway between the tightest such curves above and below the values."""
    ramp = step * np.arange(len(values))

    def above(curve: Array) -> Array:
        past, future = np.maximum.accumulate(curve + ramp), np.maximum.accumulate((curve - ramp)[::-1])[::-1]
        return np.maximum(past - ramp, future + ramp)

    return (above(values) - above(-values)) / 2
