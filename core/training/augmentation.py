"""New performances made from old ones. Variety, not model size, is what limits accuracy on new people."""

from dataclasses import replace

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import SUPPORT_POINTS, Motion, mirrored
from ..body.skeleton import FOOT_POINTS, FPS, JOINT, JOINTS, OPPOSITE, forward_kinematics, rest_offsets
from ..body.splicing import blend, spliced
from ..curves import ease
from ..physics.levels import resting_heights
from ..synthesis.randomness import normal, random_walk
from .corpus import MIN_CLIP_S, Clip, Corpus
from .posing import ARMS, HEAD, posing
from .terrain import is_a_walk, on_other_ground

_OVERLAP = 30
_SPEED_SPREAD = 0.11
_POSING_CHANCE, _UNUSUAL_CHANCE, _BACKWARDS_CHANCE, _SLOW_CHANCE = 0.2, 0.6, 0.08, 0.08
_OTHER_GROUND_CHANCE = 0.6
_HOLD_CHANCE, _HOLD_S, _HOLD_BELOW_M_S = 0.2, (1.0, 12.0), 0.25
# Degrees about x, y and z by which one performer's habits differ from another's.
_QUIRKS = {
    "pelvis": (4, 1, 1),
    "hip": (2, 2, 5),
    "knee": (3, 1, 3),
    "spine1": (2, 1, 1),
    "spine2": (2, 1, 1),
    "neck": (5, 2, 3),
    "head": (5, 2, 3),
    "shoulder": (7, 5, 5),
    "elbow": (18, 2, 6),
}
_QUIRK_SIGMA = np.radians([_QUIRKS.get(name.split("_")[-1], (0, 0, 0)) for name in JOINTS], dtype=np.float32)
_ON_PELVIS = [JOINT[name] for name in ("left_hip", "right_hip", "spine1")]
_MIRROR = np.array([1, -1, -1], np.float32)


def performance(corpus: Corpus, frames: int, rng: np.random.Generator) -> Motion:
    """Clips played one after another, at times with the arms or the head of other clips; or held poses."""
    if rng.random() < _POSING_CHANCE:
        return posing(corpus, frames, rng)
    motion = _medley(corpus, frames, rng)
    if rng.random() < _OTHER_GROUND_CHANCE and is_a_walk(motion):
        motion = on_other_ground(motion, rng)
    borrowed = [joint for arm in ARMS if rng.random() < 0.75 for joint in arm] if rng.random() < 0.3 else []
    borrowed += HEAD if rng.random() < 0.25 else []
    if borrowed:
        other = _medley(corpus, frames, rng).rotations[:, borrowed]
        share = np.full(frames, min(1, rng.uniform(0.4, 2)))
        motion.rotations[:, borrowed] = blend(motion.rotations[:, borrowed], other, share)
    return motion


def on_other_performers(
    rotations: Array, translation: Array, offsets: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """World rotations, world positions and offsets of N motions redone with other habits and limbs, feet re-planted.

    `rotations` is (T, N, 22, 4), `translation` (T, N, 3) and `offsets` (N, 22, 3).
    """
    old_feet = forward_kinematics(rotations, offsets)[1][..., FOOT_POINTS, :]
    count = len(offsets)
    lengths = 1 + 0.035 * rng.standard_normal((count, len(JOINTS), 1))
    offsets = offsets + (rest_offsets() - offsets) * rng.random((count, 1, 1))
    offsets = offsets * (lengths + lengths[:, OPPOSITE]) / 2
    world, places = forward_kinematics(_with_quirks(rotations, rng), offsets)

    # Move the body so that the stillest foot point goes where it went before, and the lowest is as high as before.
    miss = old_feet - places[..., FOOT_POINTS, :]
    speeds = FPS * quaternions.length(_steps(old_feet + translation[..., None, :]))
    shift = (_shares_of_least(speeds, 0.1) * _steps(miss)).sum(-2).cumsum(0)
    shift[..., 2] = (_shares_of_least(old_feet[..., 2], 0.04) * miss).sum(-2)[..., 2]
    start = translation[:1] * (1, 1, 0)
    return world, places + (translation - start + shift).astype(np.float32)[..., None, :], offsets


def _steps(values: Array) -> Array:
    return np.diff(values, axis=0, prepend=values[:1])


def _shares_of_least(values: Array, softness: float) -> Array:
    """(..., P, 1) shares that go mostly to the least of (..., P) `values`."""
    shares = np.exp((values.min(-1, keepdims=True) - values) / softness)
    return (shares / shares.sum(-1, keepdims=True))[..., None]


def _medley(corpus: Corpus, frames: int, rng: np.random.Generator) -> Motion:
    pieces: list[Motion] = []
    while (missing := frames - sum(len(piece) - _OVERLAP for piece in pieces)) > 0:
        clip, middle = corpus.pick_unusual(rng) if rng.random() < _UNUSUAL_CHANCE else corpus.pick(rng)
        times = _warped_times(clip, middle, missing + 2 * _OVERLAP, rng)
        piece = clip.at(times[::-1] if rng.random() < _BACKWARDS_CHANCE else times)
        piece = mirrored(piece) if rng.random() < 0.5 else piece
        pieces.append(_level_with(pieces[-1], piece) if pieces else piece)
    motion = spliced(pieces, _OVERLAP)[:frames]
    return replace(motion, rotations=motion.rotations.astype(np.float32))


def _level_with(before: Motion, piece: Motion) -> Motion:
    """The piece on the ground that the one before ends on, so that their splice is no ride in a lift."""
    ends = (before[-_OVERLAP::6], piece[:_OVERLAP:6])
    last, first = ((end.world()[1][:, SUPPORT_POINTS, 2] - resting_heights(end.offsets)).min() for end in ends)
    return replace(piece, translation=piece.translation + np.array([0, 0, last - first]))


def _warped_times(clip: Clip, middle: float, frames: int, rng: np.random.Generator) -> Array:
    """Up to `frames` times around `middle`, at another speed, sometimes pausing where the body is not travelling."""
    speed = np.full(frames, np.exp(_SPEED_SPREAD * np.clip(rng.standard_normal(), -2.5, 2.5)))
    speed *= rng.uniform(0.45, 0.8) if rng.random() < _SLOW_CHANCE else 1
    start = np.clip(middle - rng.random() * speed[0] * frames / FPS, 0, clip.duration - MIN_CLIP_S)
    if rng.random() < _HOLD_CHANCE:
        time = np.arange(frames) / FPS
        pause, length = rng.uniform(-1, min(time[-1], clip.duration - start) - 1), rng.uniform(*_HOLD_S)
        moment = np.clip(start + (pause + 0.3) * speed[0], start, clip.duration)
        if quaternions.length(clip.curve(moment, 1)[-3:]) < _HOLD_BELOW_M_S:
            speed *= 1 - rng.choice([1, 0.97]) * ease((time - pause) / 0.6) * ease((pause + 1.2 + length - time) / 0.6)
    times = start + speed.cumsum() / FPS
    return times[times <= clip.duration]


def _with_quirks(rotations: Array, rng: np.random.Generator) -> Array:
    shape = (*rotations.shape[:-1], 3)
    habit = normal(rng, shape[1:])
    habit = 0.8 * (habit + habit[:, OPPOSITE] * _MIRROR) / 2**0.5 + 0.5 * normal(rng, shape[1:])
    strength = rng.uniform(0, 1.4, (shape[1], 1, 1)).astype(np.float32)
    fidgeting = rng.uniform(-0.2, 0.5, (shape[1], 1, 1)).clip(0).astype(np.float32)
    turn = quaternions.from_rotvec(_QUIRK_SIGMA * strength * (habit + fidgeting * random_walk(rng, shape, FPS, 0.3)))
    changed = quaternions.multiply(rotations, turn)
    # The pelvis tilts between legs and spine that stay as they were.
    changed[..., _ON_PELVIS, :] = quaternions.multiply(
        quaternions.inverse(turn[..., :1, :]), changed[..., _ON_PELVIS, :]
    )
    return changed
