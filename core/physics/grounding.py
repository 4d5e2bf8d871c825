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
from .levels import estimate_levels, resting_heights

_FEET = len(FOOT_POINTS)
_SMOOTHING_FRAMES = 1.0
_FOOT_WEIGHT, _FLIGHT_WEIGHT, _JERK_WEIGHT = 1.0, 3000.0, 30.0  # against the network's pelvis velocity
_STANDING_WEIGHT = 10.0
_SETTLING_FRAMES, _UNSURE_CLEARANCE_M = 12, 0.1


def ground_estimate(estimate: Estimate, offsets: Array, flat_floor: bool = False, plant_feet: bool = True) -> Motion:
    """A 60 Hz motion that starts over the origin, stands on the ground, and flies on parabolas.

    The lowest ground that it reaches is the floor, z = 0. Only with `plant_feet` are the legs bent to stop sliding.
    """
    estimate = estimate.without_apexes()
    rotations = quaternions.continuous(estimate.rotations)
    rotations = quaternions.normalize(gaussian_filter1d(rotations, _SMOOTHING_FRAMES, axis=0, mode="nearest"))
    points, centres = np.empty((len(rotations), len(SUPPORT_POINTS), 3)), np.empty((len(rotations), 3))
    for block in blocks(len(rotations)):
        world, places = forward_kinematics(rotations[block], offsets)
        points[block], centres[block] = places[:, SUPPORT_POINTS], centre_of_mass(world, places, offsets)

    translation = _path(estimate, points, centres)
    heights = points[..., 2] + translation[:, 2:] - resting_heights(offsets)
    levels = np.zeros(len(heights)) if flat_floor else estimate_levels(estimate, heights)
    translation[:, 2] += _settle(estimate, heights, levels)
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
    flying = unsupported * estimate.airborne[:, 0]
    flying[np.convolve(flying, np.ones(2 * FPS + 1))[FPS:-FPS] > FPS] = 0  # nobody flies that long: swimming, swinging
    return fit.wish(2, _FLIGHT_WEIGHT * flying[1:-1] ** 2, GRAVITY / FPS**2 - np.diff(centres, 2, axis=0)).solve()


def _settle(estimate: Estimate, heights: Array, levels: Array) -> Array:
    """(T,) the smooth lift that puts a body whose support points' undersides are at (T, 9) `heights` on the ground."""
    lowest, clearance = heights.min(1), estimate.clearance[:, 0] * (1 - planted(estimate.stillness.max(1)))
    trust = 1 / (1 + (clearance / _UNSURE_CLEARANCE_M) ** 2)
    fit = CurveFit(lowest.shape).wish(0, trust, levels + clearance - lowest)
    return fit.wish(1, _SETTLING_FRAMES**2).wish(2, _SETTLING_FRAMES**4).solve()
