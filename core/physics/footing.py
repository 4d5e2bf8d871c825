"""Keeping a whole motion's planted feet still, and its body above the ground."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from .. import quaternions
from ..arrays import Array
from ..body.legs import ANKLES, HIPS, KNEES, reach_ankles
from ..body.motion import SUPPORT_POINTS, Motion
from ..body.skeleton import FOOT_POINTS, FPS, sole_heights
from ..curves import CurveFit
from .estimate import leading_contact, planted
from .levels import resting_heights

_BLOCK_FRAMES = 4096
_LEGS = [*HIPS, *KNEES, *ANKLES]
_HOLD, _SMOOTH, _TOUCH, _SOLID = 3000.0, 100.0, 5.0, 200.0  # weights against leaving a foot where it is
_TOUCH_M = 0.05
_STEADY = 1000.0
_KNEE_SMOOTHING_FRAMES = 1.0
_BODY_HOLD, _BODY_SMOOTH, _BODY_COAST, _BODY_STAY, _HEIGHT_STAY = 3000.0, 100.0, 1e6, 0.05, 10.0


def blocks(frames: int) -> Iterator[slice]:
    """Pieces of a take, so that temporary arrays stay small."""
    return (slice(start, start + _BLOCK_FRAMES) for start in range(0, frames, _BLOCK_FRAMES))


def plant(motion: Motion, stillness: Array, levels: Array) -> Motion:
    """Bend the legs so that FOOT_POINTS of high (T, 4) `stillness` stay put, on or over the (T,) ground `levels`."""
    motion = _with_steady_feet(motion, stillness)
    feet = joint_positions(motion, FOOT_POINTS)
    soles = feet[..., 2] - sole_heights(motion.offsets)
    shifts = [_foot_shift(feet[:, side::2], soles[:, side::2].min(1), stillness[:, side::2], levels) for side in (0, 1)]
    ankles = feet[:, :2] + np.stack(shifts, 1)

    bends = np.empty((len(motion), len(_LEGS), 3))
    for block in blocks(len(motion)):
        part = motion[block]
        bent = reach_ankles(part, ankles[block], part.world()[0][:, ANKLES])[:, _LEGS]
        bends[block] = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(part.rotations[:, _LEGS]), bent))
    # A nearly straight knee snaps for a millimetre of reach. Smooth that away, and move the body by what is missed.
    bends = gaussian_filter1d(bends, _KNEE_SMOOTHING_FRAMES, axis=0, mode="nearest")
    rotations = motion.rotations.copy()
    rotations[:, _LEGS] = quaternions.multiply(rotations[:, _LEGS], quaternions.from_rotvec(bends))
    motion = replace(motion, rotations=rotations)
    shift = _body_shift(joint_positions(motion, FOOT_POINTS), stillness)
    return replace(motion, translation=motion.translation + shift)


def keep_above(motion: Motion, levels: Array) -> Motion:
    """Lift the body, smoothly, wherever a support point would be under the (T,) ground `levels`."""
    undersides = joint_positions(motion, SUPPORT_POINTS)[..., 2] - resting_heights(motion.offsets)
    depth = _lowest_nearby(levels) - undersides.min(1)
    lift = gaussian_filter1d(maximum_filter1d(depth.clip(0), 37), 6, mode="nearest", truncate=3)
    return replace(motion, translation=motion.translation + np.outer(lift, (0, 0, 1)))


def _with_steady_feet(motion: Motion, stillness: Array) -> Motion:
    """A foot whose ankle and toe both stand still does not turn either."""
    rotations = motion.rotations.copy()
    for side, (hip, knee, ankle) in enumerate(zip(HIPS, KNEES, ANKLES, strict=True)):
        shank = reduce(quaternions.multiply, (rotations[:, joint] for joint in (0, hip, knee)))
        foot = quaternions.continuous(quaternions.multiply(shank, rotations[:, ankle]))
        flat = planted(stillness[:, side::2].min(1))
        steady = CurveFit(foot.shape).wish(0, 1.0, foot).wish(1, _STEADY * (flat[1:] * flat[:-1]) ** 2).solve()
        rotations[:, ankle] = quaternions.multiply(quaternions.inverse(shank), quaternions.normalize(steady))
    return replace(motion, rotations=rotations)


def _foot_shift(points: Array, sole: Array, stillness: Array, levels: Array) -> Array:
    """(T, 3) the smallest smooth move of a foot's (T, 2, 3) ankle and toe; `sole` (T,) is its underside's height."""
    strictness, slide = _sliding(points, stillness)

    def held(columns: slice) -> CurveFit:
        fit = CurveFit(points[:, 0, columns].shape).wish(0, 1.0).wish(2, _SMOOTH)
        return fit.wish(1, _HOLD * strictness, -slide[:, columns])

    touching = planted(stillness.max(1)) * (np.abs(sole - levels) < _TOUCH_M)
    vertical = held(slice(2, 3)).wish(0, _TOUCH * touching, levels - sole)
    depth = _lowest_nearby(levels) - sole
    for _ in range(2):
        vertical.wish(0, _SOLID * (vertical.solve()[:, 0] < depth), depth)
    return np.hstack([held(slice(0, 2)).solve(), vertical.solve()])


def _body_shift(feet: Array, stillness: Array) -> Array:
    """(T, 3) the smooth move of the body that stops its (T, 4, 3) feet's last sliding, and keeps its flights."""
    strictness, slide = _sliding(feet, stillness)
    unsupported = 1 - planted(stillness.max(1))[1:-1]

    def held(columns: slice, stay: float) -> Array:
        fit = CurveFit(feet[:, 0, columns].shape).wish(0, stay).wish(1, 1.0).wish(3, _BODY_SMOOTH)
        return fit.wish(1, _BODY_HOLD * strictness, -slide[:, columns]).wish(2, _BODY_COAST * unsupported**4).solve()

    return np.hstack([held(slice(0, 2), _BODY_STAY), held(slice(2, 3), _HEIGHT_STAY)])


def _sliding(points: Array, stillness: Array) -> tuple[Array, Array]:
    """Between frames, how strictly (T - 1,) to hold the stillest of the (T, P, 3) points, and its move (T - 1, 3)."""
    between = (stillness[1:] + stillness[:-1]) / 2
    share = leading_contact(between)
    return (share * planted(between) ** 2).sum(1), (share[..., None] * np.diff(points, axis=0)).sum(1)


def _lowest_nearby(levels: Array) -> Array:
    """On stairs a foot reaches the next level before the ground is known to have changed."""
    return minimum_filter1d(levels, 2 * FPS + 1)


def joint_positions(motion: Motion, joints: list[int]) -> Array:
    """(T, J, 3) in the world."""
    return np.concatenate([motion[block].world()[1][:, joints] for block in blocks(len(motion))])
