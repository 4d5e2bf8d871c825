"""Splitting rotations into successive turns about perpendicular axes."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from .model import turn


def twist(rotation: Array, axis: Array) -> Array:
    """(...) radians of the turn about `axis` that is nearest to the (..., 4) rotation, give or take a full turn."""
    return 2 * np.arctan2(rotation[..., 1:] @ axis.astype(rotation.dtype), rotation[..., 0])


def aim(rotation: Array, axis: Array, bone: Array) -> Array:
    """(...) radians about `axis` that point `bone` most nearly where the rotation points it."""
    axis, bone = axis.astype(rotation.dtype), bone.astype(rotation.dtype)
    target = quaternions.rotate(rotation, bone)
    return np.arctan2(target @ np.cross(axis, bone), target @ bone)


def after(rotation: Array, axis: Array, radians: Array) -> Array:
    """What is left of the rotation once a first turn about `axis` is made."""
    return quaternions.multiply(turn(axis, -radians), rotation)


def nearest(radians: Array, centre: Array | float) -> Array:
    """The same angles, within half a turn of `centre`."""
    return radians - 2 * np.pi * np.round((radians - centre) / (2 * np.pi))


def limited(radians: Array, lower: float, upper: float) -> Array:
    """The nearest angles, round the circle, within the limits."""
    lower, upper = float(lower), float(upper)
    return np.clip(nearest(radians, (lower + upper) / 2), lower, upper)


def split(rotation: Array, axes: Array, lower: Array, upper: Array) -> Array:
    """(..., N) angles of successive turns about the (N, 3) axes, each making up for what the limits held back."""
    angles = []
    for axis, low, high in zip(axes[:-1], lower, upper, strict=False):
        angles.append(limited(aim(rotation, axis, axes[-1]), low, high))
        rotation = after(rotation, axis, angles[-1])
    return np.stack([*angles, limited(twist(rotation, axes[-1]), lower[-1], upper[-1])], -1)
