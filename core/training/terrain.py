"""Stairs, kerbs and platforms, which corpora have few of, and other gaits, made from steps on level ground."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label

from .. import quaternions
from ..arrays import Array
from ..body.legs import ANKLES, HIPS, KNEES, TOES, reach_ankles
from ..body.motion import Motion
from ..body.skeleton import FOOT_POINTS, FPS
from ..curves import ease

_UPRIGHT_M, _UNEVEN_M, _TRAVEL_M = 0.55, 0.25, 1.0
_STANCE_M_S, _STANCE_M, _SWING_M_S = 0.4, 0.12, 2.0
_SHUFFLE_M, _SHUFFLE_FRAMES, _TOGETHER_FRAMES = 0.2, 14, 10
_LEVEL_CHANCE, _STAIRS_STRIDE, _LEVEL_STRIDE = 0.35, (0.42, 1.0), (0.5, 1.2)
_OTHER_ROLL_CHANCE, _ROLL, _HEEL_UP_M = 0.4, (0.3, 1.2), 0.02
_CROUCH_M, _TOE_LIFT_M = 0.05, 0.05
_STAIR_M, _PLATFORM_M = (0.11, 0.21), (0.11, 0.42)
_FLIGHTS, _LANDING_STEPS, _STEP_TOGETHER_CHANCE = (1, 1, 2, 3, 5, 8, 16), 4, 0.15


def is_a_walk(motion: Motion) -> bool:
    """Whether a 60 Hz motion stays on its feet and on one level, and gets somewhere."""
    places = motion[:: FPS // 4].world()[1]
    lowest = places[:, FOOT_POINTS, 2].min(1)
    is_upright, is_level = (places[:, 0, 2] - lowest).min() > _UPRIGHT_M, np.ptp(lowest) < _UNEVEN_M
    return bool(is_upright and is_level and np.ptp(motion.translation, axis=0).max() > _TRAVEL_M)


def on_other_ground(motion: Motion, rng: np.random.Generator) -> Motion:
    """Often level ground, or else a network learns that short steps and bent knees mean stairs."""
    is_level = rng.random() < _LEVEL_CHANCE
    stride = rng.uniform(*(_LEVEL_STRIDE if is_level else _STAIRS_STRIDE))
    crouch, toe_lift = _CROUCH_M * rng.uniform(-1, 1) ** 3, _TOE_LIFT_M * max(rng.uniform(-1, 1), 0)
    motion = _with_other_roll(motion, rng.uniform(*_ROLL)) if rng.random() < _OTHER_ROLL_CHANCE else motion
    return on_stairs(motion, repeat(0.0) if is_level else _flights_and_landings(rng), stride, crouch, toe_lift)


def on_stairs(
    motion: Motion, rises: Iterable[float], stride: float, crouch: float = 0.0, toe_lift: float = 0.0
) -> Motion:
    """A 60 Hz walk whose steps are `stride` times as long, and each the next of `rises` metres higher.

    The legs are `crouch` metres shorter, but at most straight, and a swinging foot is `toe_lift` metres higher.
    """
    travel = (motion.translation - motion.translation[0]) * (1, 1, 0)
    ahead = quaternions.normalize(travel[quaternions.length(travel).argmax()])
    world, places = motion.world()
    moves = (places[:, [0, *ANKLES]] @ ahead)[..., None] * (stride - 1) * ahead
    moves[:, 1:, 2] = _treads(places[:, FOOT_POINTS], iter(rises))
    moves[:, 0, 2] = gaussian_filter1d(moves[:, 1:, 2].min(1), 4, mode="nearest")
    ankles = places[:, ANKLES] + moves[:, 1:]
    swing = FPS * quaternions.length(np.gradient(places[:, ANKLES], axis=0)) / _SWING_M_S
    ankles[..., 2] += toe_lift * np.tanh(swing) ** 2

    # The leg that has to reach furthest stays as bent as it was.
    before = quaternions.length(places[:, HIPS] - places[:, ANKLES])
    after = quaternions.length(places[:, HIPS] + moves[:, :1] - ankles)
    straight = quaternions.length(motion.offsets[KNEES]) + quaternions.length(motion.offsets[ANKLES])
    wanted = np.minimum(before - crouch, straight)
    moves[:, 0, 2] -= gaussian_filter1d((after - wanted).max(1), 5, mode="nearest")
    moved = replace(motion, translation=motion.translation + moves[:, 0])
    return replace(moved, rotations=reach_ankles(moved, ankles, world[:, ANKLES]))


def _with_other_roll(motion: Motion, gain: float) -> Motion:
    """With feet that tip `gain` times as far from flat: about the toes when the heel is up, and else the ankle."""
    world, places = motion.world()
    feet = world[:, ANKLES]
    rolled = quaternions.slerp(quaternions.about("z", quaternions.heading(feet)), feet, np.full(feet.shape[:2], gain))
    toes, new_toes = (quaternions.rotate(turn, motion.offsets[TOES]) for turn in (feet, rolled))
    on_toes = ease((motion.offsets[TOES, 2] - toes[..., 2]) / _HEEL_UP_M)[..., None]
    return replace(motion, rotations=reach_ankles(motion, places[:, ANKLES] + on_toes * (toes - new_toes), rolled))


def _flights_and_landings(rng: np.random.Generator) -> Iterator[float]:
    """Each step's rise, without end."""
    while True:
        yield from repeat(0.0, rng.geometric(1 / _LANDING_STEPS) - 1)
        stairs = rng.choice(_FLIGHTS)
        rise = rng.choice([-1, 1]) * rng.uniform(*(_PLATFORM_M if stairs == 1 else _STAIR_M))
        yield from ([rise, 0.0] if stairs == 1 or rng.random() < _STEP_TOGETHER_CHANCE else [rise]) * stairs


def _treads(feet: Array, rises: Iterator[float]) -> Array:
    """(T, 2) how much higher each foot goes, given the (T, 4, 3) FOOT_POINTS. It changes only during a swing."""
    speeds = FPS * quaternions.length(np.gradient(feet, axis=0))
    is_down = (speeds < _STANCE_M_S) & (feet[..., 2] < np.median(feet[..., 2].min(1)) + _STANCE_M)
    stances = sorted(
        (span.start, span.stop - 1, side)
        for side in (0, 1)
        for (span,) in find_objects(label(is_down[:, side::2].any(1))[0])
    )
    treads, frames = np.zeros((len(feet), 2)), np.arange(len(feet))
    landed, lifted = [0, 0], [0, 0]
    for start, end, side in stances:
        swing, other = start - lifted[side], 1 - side
        if swing > _SHUFFLE_FRAMES and quaternions.length(feet[start, side] - feet[lifted[side], side]) > _SHUFFLE_M:
            together = start - landed[other] < _TOGETHER_FRAMES
            tread = treads[-1, other if lifted[other] > lifted[side] else side] + (0 if together else next(rises))
            treads[:, side] += (tread - treads[-1, side]) * ease((frames - lifted[side] + 3) / (swing + 3))
            landed[side] = start
        lifted[side] = end
    return treads
