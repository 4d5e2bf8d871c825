"""Performances that move from one held pose to the next, as in exercise or everyday life, which corpora lack.

Each body part takes its poses from other moments, so only the acceleration of getting there tells where it went.
"""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import SUPPORT_POINTS, Motion, mirrored
from ..body.skeleton import FOOT_POINTS, FPS, JOINT, forward_kinematics, local_rotations, n_pose
from ..body.splicing import facing, turned
from ..curves import ease
from ..physics.levels import resting_heights
from .corpus import Clip, Corpus

ARMS = [[JOINT[f"{side}_{name}"] for name in ("collar", "shoulder", "elbow", "wrist")] for side in ("left", "right")]
HEAD = [JOINT["neck"], JOINT["head"]]
_TRUNK = [JOINT[name] for name in ("spine1", "spine2", "spine3")]
_BASE = list(range(JOINT["right_foot"] + 1))
_MOVE_S, _HOLD_S = (0.6, 3.0), (0.1, 6.0)
_UPRIGHT_CHANCE, _SEATED_CHANCE = 0.3, 0.2
_SITTING_CHANCE = 0.3


def posing(corpus: Corpus, frames: int, rng: np.random.Generator) -> Motion:
    count = frames // FPS // 2 + 2
    is_sitting = rng.random() < _SITTING_CHANCE
    keys = _sitting_down(corpus, count, rng) if is_sitting else [_key_pose(corpus, rng) for _ in range(count)]
    progress = _progress(count, frames, rng)
    poses = quaternions.continuous(np.concatenate([key.rotations for key in keys]))
    rotations = np.empty((frames, *poses.shape[1:]), np.float32)
    for part in (_BASE, HEAD, *ARMS):
        own = part is not _BASE and rng.random() < 0.5
        order = rng.permutation(len(poses)) if own else np.arange(len(poses))
        place = _progress(len(poses), frames, rng) if own else progress
        path = quaternions.continuous(poses[order][:, part])
        before = np.minimum(place.astype(int), len(poses) - 2)
        share = (place - before)[:, None, None]
        rotations[:, part] = quaternions.normalize(path[before] * (1 - share) + path[before + 1] * share)
    return Motion(FPS, rotations, _grounded(rotations, keys[0].offsets), keys[0].offsets)


def _key_pose(corpus: Corpus, rng: np.random.Generator) -> Motion:
    """One frame that faces roughly forwards."""
    kind = rng.random()
    key = _frame(*(corpus.pick(rng) if kind < _UPRIGHT_CHANCE + _SEATED_CHANCE else corpus.pick_unusual(rng)), rng)
    if kind < _SEATED_CHANCE:
        key.rotations[0] = _seated(key.rotations[0], key.offsets, rng)
    return turned(key, rng.normal(0, 0.25))


def _sitting_down(corpus: Corpus, count: int, rng: np.random.Generator) -> list[Motion]:
    """Key poses that stand, and then stay on one seat. The sensors may read the same in both, so that takes memory."""
    keys = [_frame(*corpus.pick(rng), rng) for _ in range(count)]
    keys[0].rotations[0, _BASE] = n_pose()[_BASE]
    seated = _seated(keys[0].rotations[0], keys[0].offsets, rng)
    for key in keys[1:]:
        key.rotations[0, _BASE] = seated[_BASE]
        key.rotations[0, _TRUNK] = quaternions.about("x", rng.uniform(-0.03, 0.2))
    return keys


def _frame(clip: Clip, time: float, rng: np.random.Generator) -> Motion:
    key = clip.at(np.array([time]))
    key = mirrored(key) if rng.random() < 0.5 else key
    return turned(key, -facing(key.rotations[0, 0]))


def _seated(pose: Array, offsets: Array, rng: np.random.Generator) -> Array:
    """The (22, 4) pose's arms and head on a body that sits on a chair."""
    world = forward_kinematics(pose, offsets)[0]
    world[0] = quaternions.about("x", rng.uniform(-0.5, 0.15))
    thigh, shank = rng.uniform(-1.7, -1.15), rng.normal(0, 0.3)
    for name, side in (("left", 1), ("right", -1)):
        spread = quaternions.about("z", side * rng.uniform(-0.05, 0.4))
        pitches = (thigh + rng.normal(0, 0.04), shank + rng.normal(0, 0.12), 0)
        for joint, pitch in zip(("hip", "knee", "ankle"), pitches, strict=True):
            world[JOINT[f"{name}_{joint}"]] = quaternions.multiply(spread, quaternions.about("x", pitch))
    seated = pose.copy()
    seated[: FOOT_POINTS[2]] = local_rotations(world)[: FOOT_POINTS[2]]
    seated[_TRUNK] = quaternions.about("x", rng.uniform(0, 0.2))
    return seated


def _progress(count: int, frames: int, rng: np.random.Generator) -> Array:
    """(frames,) rising from key to key, up to `count` - 1, with holds between."""
    moves, holds = (low * (high / low) ** rng.random(count - 1) for low, high in (_MOVE_S, _HOLD_S))
    starts = (holds + moves).cumsum() - moves
    return ease((np.arange(frames)[:, None] / FPS - starts) / moves).sum(1)


def _grounded(rotations: Array, offsets: Array) -> Array:
    """(T, 3) the pelvis's path that keeps the lowest support points on the floor and in place."""
    points = forward_kinematics(rotations, offsets)[1][:, SUPPORT_POINTS]
    heights = points[..., 2] - resting_heights(offsets)
    support = np.exp((heights.min(1, keepdims=True) - heights) / 0.02)
    support /= support.sum(1, keepdims=True)
    path = -(support[..., None] * np.diff(points, axis=0, prepend=points[:1])).sum(1).cumsum(0)
    path[:, 2] = -(support * heights).sum(1)
    return path
