"""A bone's rotations in its own rotation mode, with no flips or jumps from frame to frame."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..euler import continuous_euler

_NO_TURN = 1e-6


def in_mode(q: Array, mode: str) -> tuple[str, Array]:
    """Blender's property for a rotation mode, and the (T, 3 or 4) values that it takes for (T, 4) rotations."""
    q = quaternions.continuous(q if q[0, 0] >= 0 else -q)
    if mode == "QUATERNION":
        return "rotation_quaternion", q
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", _axis_angle(q)
    # Blender names the fixed axes in the order applied, which is the moving axes in reverse.
    axes = mode[::-1].lower()
    return "rotation_euler", continuous_euler(q, axes)[:, [axes.index(axis) for axis in "xyz"]]


def _axis_angle(q: Array) -> Array:
    """The axis never reverses: the angle changes sign instead. A frame with no turn keeps the axis before it."""
    vectors = np.concatenate([[(0, 1, 0)], q[:, 1:]])
    last_turned = np.maximum.accumulate(np.where(quaternions.length(vectors) > _NO_TURN, np.arange(len(vectors)), 0))
    axes = quaternions.continuous(quaternions.normalize(vectors[last_turned]))[1:]
    return np.column_stack([2 * np.unwrap(np.arctan2((axes * q[:, 1:]).sum(1), q[:, 0])), axes])
