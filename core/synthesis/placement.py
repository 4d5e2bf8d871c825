"""Step 1: the path of each sensor, which sits a little off its place and slides on the skin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITE_JOINT
from ..body.skeleton import FPS
from .randomness import normal, random_walk

_START_OFF_M, _START_OFF_RAD = 0.01, 0.1
_SLIDE_M, _SLIDE_RAD = 0.001, 0.01
_STRAP_PULL = 0.03  # a strap lets a sensor wander by a few degrees, not without end


@dataclass(frozen=True, eq=False)
class SensorPaths:
    position: Array
    """(T, ..., S, 3) world, metres."""
    orientation: Array
    """(T, ..., S, 4) sensor to world."""
    mounting: Array
    """(..., S, 4) bone to sensor, in the first frame."""


def sensor_paths(
    rotations: Array, positions: Array, sites: Sequence[str], places: Array, rng: np.random.Generator
) -> SensorPaths:
    """From world joint `rotations` (T, ..., 22, 4) and `positions` at 60 Hz, with sensors at `places` (..., S, 3)."""
    joints = [SITE_JOINT[site] for site in sites]
    bones, origins = rotations[..., joints, :], positions[..., joints, :]

    def off_and_sliding(start: float, slide: float) -> Array:
        walk = random_walk(rng, origins.shape, FPS, _STRAP_PULL)
        return (start * normal(rng, origins.shape[1:]) + slide * walk) / 3**0.5

    position = origins + quaternions.rotate(bones, places + off_and_sliding(_START_OFF_M, _SLIDE_M))
    turn = quaternions.from_rotvec(off_and_sliding(_START_OFF_RAD, _SLIDE_RAD))
    return SensorPaths(position, quaternions.multiply(bones, turn), quaternions.inverse(turn[0]))
