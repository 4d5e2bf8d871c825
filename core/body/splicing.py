"""Playing one motion into the next."""

from collections.abc import Sequence

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..curves import ease
from .motion import Motion


def facing(pelvis: Array) -> float:
    """Radians about Z that a body with this (4,) pelvis rotation has turned from rest. Valid when bent over, too."""
    left = quaternions.rotate(pelvis, np.array([1.0, 0, 0]))
    return float(np.arctan2(left[1], left[0]))


def turned(motion: Motion, radians: float) -> Motion:
    """The motion turned about the world's Z axis."""
    turn = quaternions.about("z", radians)
    rotations = motion.rotations.copy()
    rotations[:, 0] = quaternions.multiply(turn, rotations[:, 0])
    return Motion(motion.fps, rotations, quaternions.rotate(turn, motion.translation), motion.offsets)


def blend(first: Array, second: Array, weight: Array) -> Array:
    """(T, J, 4) rotations that are `weight` (T,) of the way from `first` to `second`, never changing sides."""
    first, second = quaternions.continuous(first), quaternions.continuous(second)
    agreement = np.einsum("t,tji,tji->j", weight * (1 - weight) + 1e-6, first, second)
    share = weight[:, None, None].astype(first.dtype)
    return quaternions.normalize(first * (1 - share) + np.where(agreement[:, None] < 0, -second, second) * share)


def spliced(motions: Sequence[Motion], overlap: int) -> Motion:
    """One motion, in which each fades in over `overlap` frames, from the place and heading of the one before."""
    weight = ease(np.linspace(0, 1, overlap))
    rotations, translation = motions[0].rotations, motions[0].translation
    for motion in motions[1:]:
        motion = turned(motion, facing(rotations[-overlap // 2, 0]) - facing(motion.rotations[overlap // 2, 0]))
        shift = (translation[-overlap:] - motion.translation[:overlap]).mean(0) * (1, 1, 0)
        path = motion.translation + shift
        path[:overlap] += (translation[-overlap:] - path[:overlap]) * (1 - weight[:, None])
        fade = blend(rotations[-overlap:], motion.rotations[:overlap], weight)
        rotations = np.concatenate([rotations[:-overlap], fade, motion.rotations[overlap:]])
        translation = np.concatenate([translation[:-overlap], path])
    return Motion(motions[0].fps, rotations, translation, motions[0].offsets)
