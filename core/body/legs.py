"""Inverse kinematics of the legs."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from .motion import Motion
from .skeleton import JOINT

HIPS = [JOINT["left_hip"], JOINT["right_hip"]]
KNEES = [JOINT["left_knee"], JOINT["right_knee"]]
ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]
TOES = [JOINT["left_foot"], JOINT["right_foot"]]


def bend_to_reach(upper: Array, lower: Array, hinge: Array, target: Array) -> tuple[Array, Array]:
    """World turns (..., 4) of the two bones of a limb that put its end at `target`, or as near as it reaches.

    `upper` and `lower` (..., 3) are the bones' present vectors, `hinge` is the unit axis about which the middle joint
    flexes, and `target` is relative to the limb's root. The joint never bends backwards.
    """
    upper_along, lower_along = ((bone * hinge).sum(-1) for bone in (upper, lower))
    cosine = (upper * lower).sum(-1) - upper_along * lower_along
    sine = (quaternions.cross(upper, lower) * hinge).sum(-1)
    wanted = ((target**2).sum(-1) - (upper**2).sum(-1) - (lower**2).sum(-1)) / 2 - upper_along * lower_along
    flexion = np.arccos(np.clip(wanted / np.maximum(np.hypot(sine, cosine), 1e-12), -1, 1))
    bend = quaternions.from_rotvec(hinge * (flexion - np.arctan2(sine, cosine))[..., None])
    swing = quaternions.between(upper + quaternions.rotate(bend, lower), target)
    return swing, quaternions.multiply(swing, bend)


def reach_ankles(motion: Motion, ankles: Array, feet: Array) -> Array:
    """(T, 22, 4) rotations with the legs bent to world `ankles` (T, 2, 3) and world rotations `feet` (T, 2, 4)."""
    pelvis = motion.rotations[:, :1]
    thighs = quaternions.multiply(pelvis, motion.rotations[:, HIPS])
    shanks = quaternions.multiply(thighs, motion.rotations[:, KNEES])
    hips = motion.translation[:, None] + quaternions.rotate(pelvis, motion.offsets[HIPS])
    thigh_turn, shank_turn = bend_to_reach(
        quaternions.rotate(thighs, motion.offsets[KNEES]),
        quaternions.rotate(shanks, motion.offsets[ANKLES]),
        quaternions.rotate(thighs, np.array([1.0, 0, 0])),
        ankles - hips,
    )
    thighs, shanks = quaternions.multiply(thigh_turn, thighs), quaternions.multiply(shank_turn, shanks)
    rotations = motion.rotations.copy()
    for joints, parent, bone in ((HIPS, pelvis, thighs), (KNEES, thighs, shanks), (ANKLES, shanks, feet)):
        rotations[:, joints] = quaternions.multiply(quaternions.inverse(parent), bone)
    return rotations
