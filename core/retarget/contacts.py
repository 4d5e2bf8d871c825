"""Telling when feet are planted."""

import numpy as np

from .. import quaternions
from ..arrays import Array

_STILL_SPEED = 0.16  # m/s; at twice this, a point counts as moving
_STILL_SPEED_IN_CONTACT = 0.35
_LOW = 0.05  # metres over the lowest foot point; at twice this, a point counts as lifted


def planted_weights(clearances: Array, speeds: Array, contacts: Array | None = None) -> Array:
    """(T, 4) from 0 to 1 for each of FOOT_POINTS, from its height over its resting height and its speed.

    Where the solver is sure of a contact, a faster slide still counts as one.
    """
    still = _STILL_SPEED if contacts is None else _STILL_SPEED + (_STILL_SPEED_IN_CONTACT - _STILL_SPEED) * contacts
    lift = clearances - clearances.min(1, keepdims=True)
    return np.clip(2 - speeds / still, 0, 1) * np.clip(2 - lift / _LOW, 0, 1)


def landings(points: Array, clearances: Array, fps: float, contacts: Array | None = None) -> list[Array]:
    """The frames at which the left foot and the right foot come down, from the (T, 4, 3) FOOT_POINTS."""
    speeds = quaternions.length(np.diff(points, axis=0, prepend=points[:1])) * fps
    frames = []
    for weights in planted_weights(clearances, speeds, contacts).reshape(-1, 2, 2).max(1).T:
        # Only sure frames count, so that a foot that wavers lands once.
        sure = np.flatnonzero((weights == 0) | (weights == 1))
        frames.append(sure[1:][np.diff(weights[sure]) > 0])
    return frames
