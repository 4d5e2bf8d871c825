"""Poses of the SMPL body, whose first 22 joints are this skeleton's, but whose rest pose is Y-up and faces +Z."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from .motion import Motion
from .skeleton import JOINTS, rest_offsets

Y_UP_TO_Z_UP = quaternions.about("x", np.pi / 2)


def from_smpl(fps: float, poses: Array, translation: Array, world_is_y_up: bool) -> Motion:
    """From (T, 66 or more) axis-angle `poses` and (T, 3) `translation`, on this project's skeleton."""
    rotvecs = poses[:, : 3 * len(JOINTS)].reshape(len(poses), len(JOINTS), 3)
    rotations = quaternions.from_rotvec(quaternions.rotate(Y_UP_TO_Z_UP, rotvecs))
    if world_is_y_up:
        translation = quaternions.rotate(Y_UP_TO_Z_UP, translation)
    else:
        rotations[:, 0] = quaternions.multiply(quaternions.inverse(Y_UP_TO_Z_UP), rotations[:, 0])
    return Motion(fps, rotations, translation, rest_offsets())
