"""From any motion to the constrained body's angles, and back."""

from dataclasses import replace

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import FPS, JOINT, rest_offsets
from .model import (
    AT_REST,
    AXES,
    JOINT_ANGLES,
    LOWER,
    NAMES,
    PELVIS_AXES,
    PELVIS_NAMES,
    REST_POSE,
    UPPER,
    joint_rotation,
    pose,
    turn,
)
from .shoulder import shoulder_angles
from .turns import split

_BONES = quaternions.normalize(rest_offsets()[1:])
_SHOULDERS = (JOINT["left_shoulder"], JOINT["right_shoulder"])
# A limb's plane is poorly defined below about 18° of flexion, whose sine squared this is.
_STRAIGHT = 0.1


def joint_angles(rotations: Array, fps: float = FPS) -> Array:
    """(T, 26) radians within the limits, from (T, 22, 4) local rotations that follow each other in time.

    Each joint points its bone as the motion does, making up for what the joints above it could not do.
    """
    local = dict(zip(JOINT, np.moveaxis(rotations, 1, 0), strict=True))
    angles = np.empty((len(rotations), len(NAMES)), rotations.dtype)

    def fit(name: str, target: Array) -> Array:
        """Set the joint's angles for the (T, 4) local rotation, and return the part that they miss."""
        joint = JOINT[name]
        indices = JOINT_ANGLES[joint]
        if joint in _SHOULDERS:
            hanging = quaternions.inverse(REST_POSE[joint]).astype(rotations.dtype)
            angles[:, indices] = shoulder_angles(quaternions.multiply(target, hanging), indices, fps)
        else:
            rest = AT_REST[indices]
            angles[:, indices] = split(target, AXES[indices], LOWER[indices] - rest, UPPER[indices] - rest) + rest
        return _relative(joint_rotation(joint, angles), target)

    def fit_limb(upper: str, lower: str, target: Array) -> Array:
        roll = _roll_into_plane(JOINT[lower], local[lower])
        missed = fit(upper, quaternions.multiply(target, roll))
        return fit(lower, quaternions.multiply(missed, _relative(roll, local[lower])))

    # The middle of the three spine joints is shared between the other two.
    fit("spine3", quaternions.multiply(_halved(local["spine2"]), local["spine3"]))
    upper_back = joint_rotation(JOINT["spine3"], angles)
    chest = _product(local["spine1"], local["spine2"], local["spine3"])
    missed = fit("spine1", quaternions.multiply(chest, quaternions.inverse(upper_back)))
    missed = _relative(upper_back, quaternions.multiply(missed, upper_back))
    fit("neck", _product(missed, local["neck"], local["head"]))
    for side in ("left", "right"):
        arm = _product(missed, local[f"{side}_collar"], local[f"{side}_shoulder"])
        fit_limb(f"{side}_shoulder", f"{side}_elbow", arm)
        shank_missed = fit_limb(f"{side}_hip", f"{side}_knee", local[f"{side}_hip"])
        fit(f"{side}_ankle", quaternions.multiply(shank_missed, local[f"{side}_ankle"]))
    return angles.clip(LOWER, UPPER, out=angles)  # against rounding


def named_angles(motion: Motion) -> dict[str, Array]:
    """(T,) radians by name: the pelvis's three, which run on past a full turn, then the 26."""
    pelvis = np.unwrap(split(motion.rotations[:, 0], PELVIS_AXES, np.full(3, -np.pi), np.full(3, np.pi)), axis=0)
    return dict(zip(PELVIS_NAMES + NAMES, [*pelvis.T, *joint_angles(motion.rotations, motion.fps).T], strict=True))


def within_limits(motion: Motion) -> Motion:
    """The motion as the constrained body performs it, with the pelvis as it was."""
    return replace(motion, rotations=pose(motion.rotations[:, 0], joint_angles(motion.rotations, motion.fps)))


def _roll_into_plane(hinge: int, bend: Array) -> Array:
    """(T, 4) turn of a limb's upper bone about itself, after which the hinge alone can point the lower bone."""
    axis, bone = AXES[JOINT_ANGLES[hinge][0]].astype(bend.dtype), _BONES[hinge - 1].astype(bend.dtype)
    lower = quaternions.rotate(bend, bone)
    flexed = np.maximum(lower @ np.cross(axis, bone), 0)
    return turn(bone, np.arctan2(-(lower @ axis) * flexed, flexed**2 + _STRAIGHT))


def _halved(rotation: Array) -> Array:
    return quaternions.from_rotvec(quaternions.to_rotvec(rotation) / 2)


def _relative(start: Array, end: Array) -> Array:
    return quaternions.multiply(quaternions.inverse(start), end)


def _product(first: Array, second: Array, third: Array) -> Array:
    return quaternions.multiply(quaternions.multiply(first, second), third)
