"""Stairs and slopes, which corpora have few of, made from walks on level ground."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .. import quaternions
from ..body.legs import ANKLES, HIPS, reach_ankles
from ..body.motion import Motion
from ..body.skeleton import FPS

_UPRIGHT_M, _TRAVEL_M = 0.7, 1.5
_TOE_CLEARANCE_M, _SWING_M_S = 0.05, 2.0


def is_a_walk(motion: Motion) -> bool:
    return bool(motion.translation[:, 2].min() > _UPRIGHT_M and np.ptp(motion.translation, axis=0).max() > _TRAVEL_M)


def on_stairs(motion: Motion, rise: float, stride: float) -> Motion:
    """A 60 Hz walk with its steps `stride` times as long, that gains `rise` metres for each metre it used to go."""
    travel = (motion.translation - motion.translation[0]) * (1, 1, 0)
    uphill = quaternions.normalize(travel[quaternions.length(travel).argmax()])
    world, places = motion.world()
    moves = (places[:, [0, *ANKLES]] @ uphill)[..., None] * ((stride - 1) * uphill + (0, 0, rise))
    moves[..., 2] -= moves[..., 2].min()
    ankles = places[:, ANKLES] + moves[:, 1:]
    swing = FPS * quaternions.length(np.gradient(places[:, ANKLES], axis=0)) / _SWING_M_S
    ankles[..., 2] += _TOE_CLEARANCE_M * (rise > 0) * np.tanh(swing) ** 2

    # The leg that has to reach furthest stays as bent as it was.
    before = quaternions.length(places[:, HIPS] - places[:, ANKLES])
    after = quaternions.length(places[:, HIPS] + moves[:, :1] - ankles)
    moves[:, 0, 2] -= gaussian_filter1d((after - before).max(1), 4, mode="nearest")
    moved = replace(motion, translation=motion.translation + moves[:, 0])
    return replace(moved, rotations=reach_ankles(moved, ankles, world[:, ANKLES]))
