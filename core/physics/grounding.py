"""The whole-take pass that follows the offline networks."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .. import quaternions
from ..arrays import Array
from ..body.masses import centre_of_mass
from ..body.motion import SUPPORT_POINTS, Motion
from ..body.skeleton import FOOT_POINTS, FPS, GRAVITY, forward_kinematics
from ..curves import CurveFit
from .estimate import Estimate, planted
from .footing import blocks, keep_above, plant
from .ground import Ground, lowest_floor, resting_heights

_FEET = len(FOOT_POINTS)
_SMOOTHING_FRAMES = 1.0
_FOOT_WEIGHT, _FLIGHT_WEIGHT, _JERK_WEIGHT = 1.0, 3000.0, 30.0  # against the network's pelvis velocity
_STANDING_WEIGHT = 10.0
_PULL_DELAY_FRAMES = 6


def ground_estimate(estimate: Estimate, offsets: Array, flat_floor: bool = False, plant_feet: bool = True) -> Motion:
    """A 60 Hz motion that starts over the origin, stands on the ground, and flies on parabolas.

    The lowest ground that it reaches is the floor, z = 0. Only with `plant_feet` are the legs bent to stop sliding.
    """
    rotations = quaternions.continuous(estimate.rotations)
    rotations = quaternions.normalize(gaussian_filter1d(rotations, _SMOOTHING_FRAMES, axis=0, mode="nearest"))
    points, centres = np.empty((len(rotations), len(SUPPORT_POINTS), 3)), np.empty((len(rotations), 3))
    for block in blocks(len(rotations)):
        world, places = forward_kinematics(rotations[block], offsets)
        points[block], centres[block] = places[:, SUPPORT_POINTS], centre_of_mass(world, places, offsets)

    translation = _path(estimate, points, centres)
    lift, levels = _settle(
        estimate, points[..., 2] + translation[:, 2:] - resting_heights(offsets), offsets, flat_floor
    )
    floor = lowest_floor(levels)
    sunk = np.maximum(floor - levels, 0)
    translation[:, 2] += lift - floor + gaussian_filter1d(sunk, _PULL_DELAY_FRAMES, mode="nearest")
    levels += sunk - floor
    motion = Motion(FPS, rotations, translation, offsets, contacts=estimate.stillness[:, :_FEET])
    if plant_feet:
        motion = plant(motion, estimate.stillness[:, :_FEET], levels)
    return keep_above(motion, levels)


def _path(estimate: Estimate, points: Array, centres: Array) -> Array:
    """(T, 3) the pelvis's path, given the support points (T, 9, 3) and the centre of mass (T, 3) relative to it."""
    steps = (estimate.velocities[1:] + estimate.velocities[:-1]) / (2 * FPS)
    sure = planted((estimate.stillness[1:] + estimate.stillness[:-1]) / 2)
    fit = CurveFit(centres.shape).wish(0, np.arange(len(centres)) == 0).wish(1, 1.0, steps[:, -1]).wish(3, _JERK_WEIGHT)
    # With both feet flat, the least bias of the network's velocity would add up to creeping.
    weight = _FOOT_WEIGHT + _STANDING_WEIGHT * sure[:, :_FEET].prod(1) ** 2
    for foot in range(_FEET):
        foot_steps = steps[:, foot] * (1 - sure[:, foot, None])
        fit.wish(1, weight * sure[:, foot] ** 2, foot_steps - np.diff(points[:, foot], axis=0))
    unsupported = np.clip(1 - estimate.stillness.max(1) / 0.1, 0, 1)
    flying = unsupported * np.clip((estimate.clearance[:, 0] - 0.07) / 0.05, 0, 1)
    flying[np.convolve(flying, np.ones(2 * FPS + 1))[FPS:-FPS] > FPS] = 0  # nobody flies that long: swimming, swinging
    return fit.wish(2, _FLIGHT_WEIGHT * flying[1:-1] ** 2, GRAVITY / FPS**2 - np.diff(centres, 2, axis=0)).solve()


def _settle(estimate: Estimate, heights: Array, offsets: Array, flat_floor: bool) -> tuple[Array, Array]:
    """(T,) how far to lift a body whose support points' undersides are at (T, 9) `heights`, and the ground's level."""
    ground, lift = Ground(offsets, flat_floor), -float(heights[0].min())
    lifts, levels = np.empty((2, len(heights)))
    for frame, (height, still, clearance) in enumerate(
        zip(heights, estimate.stillness, estimate.clearance, strict=True)
    ):
        lift += ground.pull((height + lift).tolist(), still.tolist(), float(clearance[0])) / FPS
        lifts[frame], levels[frame] = lift, ground.level
    # The pull acts after the miss; with the whole take known it can act around it.
    early = lifts[np.minimum(np.arange(len(lifts)) + _PULL_DELAY_FRAMES, len(lifts) - 1)]
    return gaussian_filter1d(early, _PULL_DELAY_FRAMES, mode="nearest"), levels
