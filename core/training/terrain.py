"""Stairs, which corpora have few of, and other gaits, made from walks on level ground."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .. import quaternions
from ..body.legs import ANKLES, HIPS, reach_ankles
from ..body.motion import Motion
from ..body.skeleton import FPS

_UPRIGHT_M, _TRAVEL_M = 0.7, 1.5
_SWING_M_S = 2.0
_LEVEL_CHANCE, _RISE, _STAIRS_STRIDE, _LEVEL_STRIDE = 0.7, (0.15, 0.35), (0.45, 0.9), (0.55, 1.2)
_CROUCH_M, _TOE_LIFT_M = 0.04, 0.05


def is_a_walk(motion: Motion) -> bool:
    return bool(motion.translation[:, 2].min() > _UPRIGHT_M and np.ptp(motion.translation, axis=0).max() > _TRAVEL_M)


def on_other_ground(motion: Motion, rng: np.random.Generator) -> Motion:
    """Mostly level ground, or else a network learns that short steps and bent knees mean stairs."""
    is_level = rng.random() < _LEVEL_CHANCE
    rise = 0 if is_level else rng.choice([-1, 1]) * rng.uniform(*_RISE)
    stride = rng.uniform(*(_LEVEL_STRIDE if is_level else _STAIRS_STRIDE))
    toe_lift = _TOE_LIFT_M * (1 if rise > 0 else rng.uniform(-0.5, 1))
    return on_stairs(motion, rise, stride, max(rng.uniform(-_CROUCH_M, _CROUCH_M), 0), max(toe_lift, 0))


def on_stairs(motion: Motion, rise: float, stride: float, crouch: float = 0.0, toe_lift: float = 0.0) -> Motion:
    """A 60 Hz walk with its steps `stride` times as long, that gains `rise` metres for each metre it used to go.

    The pelvis is `crouch` metres lower, and a swinging foot `toe_lift` metres higher.
    """
    travel = (motion.translation - motion.translation[0]) * (1, 1, 0)
    uphill = quaternions.normalize(travel[quaternions.length(travel).argmax()])
    world, places = motion.world()
    moves = (places[:, [0, *ANKLES]] @ uphill)[..., None] * ((stride - 1) * uphill + (0, 0, rise))
    moves[..., 2] -= moves[..., 2].min()
    ankles = places[:, ANKLES] + moves[:, 1:]
    swing = FPS * quaternions.length(np.gradient(places[:, ANKLES], axis=0)) / _SWING_M_S
    ankles[..., 2] += toe_lift * np.tanh(swing) ** 2

    # The leg that has to reach furthest stays as bent as it was.
    before = quaternions.length(places[:, HIPS] - places[:, ANKLES])
    after = quaternions.length(places[:, HIPS] + moves[:, :1] - ankles)
    moves[:, 0, 2] -= crouch + gaussian_filter1d((after - before).max(1), 4, mode="nearest")
    moved = replace(motion, translation=motion.translation + moves[:, 0])
    return replace(moved, rotations=reach_ankles(moved, ankles, world[:, ANKLES]))
