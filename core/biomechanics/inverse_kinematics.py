"""The pose of the constrained body that best fits sensors' orientations: damped Gauss-Newton on many frames at once."""

from collections.abc import Sequence

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import JOINTS, PARENTS
from .model import AT_REST, AXES, COORDINATES, JOINT_ANGLES, LOWER, REST_POSE, UPPER, turn

_DAMPING = 0.02
_TOLERANCE = np.radians(0.02)
_MAX_STEPS = 30
_MAX_STEP = 0.5  # radians
_ROOT = 3  # the pelvis's turns about the world's axes come before the 26 angles


def _lineage(joint: int) -> list[int]:
    return [joint, *_lineage(PARENTS[joint])] if joint >= 0 else []


# (22, 29) whether each unknown turns each bone.
_TURNS = np.array(
    [[owner in _lineage(bone) for owner in [0] * _ROOT + [c.joint for c in COORDINATES]] for bone in range(len(JOINTS))]
)


def fit(pelvis: Array, angles: Array, sensors: Array, bones: Sequence[int], weights: Array) -> tuple[Array, Array]:
    """The (T, 4) pelvis and (T, 26) angles, within the limits, that minimise the sensors' weighted squared residuals.

    `sensors` (T, S, 4) are world rotations of the S `bones`. The search starts at `pelvis` and `angles` and takes the
    shortest steps, so what the sensors leave open stays near its start.
    """
    pelvis, angles = pelvis.copy(), angles.copy()
    moved = _TURNS[list(bones)]
    pull = moved.T * weights
    shared = pull @ moved
    frames = np.arange(len(angles))
    for _ in range(_MAX_STEPS):
        current = angles[frames]
        world, axes = _kinematics(pelvis[frames], current)
        residuals = quaternions.to_rotvec(quaternions.multiply(sensors[frames], quaternions.inverse(world[:, bones])))
        downhill = np.einsum("tij,tij->ti", axes, pull @ residuals)
        # An angle that is pushed against its limit drops out of this step.
        held = np.where(downhill[:, _ROOT:] < 0, current <= LOWER, current >= UPPER)
        axes[:, _ROOT:][held] = downhill[:, _ROOT:][held] = 0
        curvature = axes @ axes.transpose(0, 2, 1).copy()
        curvature *= shared
        np.einsum("tii->ti", curvature)[...] += _DAMPING
        step = np.linalg.solve(curvature, downhill[..., None])[..., 0]
        size = np.abs(step).max(1)
        step *= (_MAX_STEP / np.maximum(size, _MAX_STEP))[:, None]
        pelvis[frames] = quaternions.multiply(quaternions.from_rotvec(step[:, :_ROOT]), pelvis[frames])
        angles[frames] = np.clip(current + step[:, _ROOT:], LOWER, UPPER)
        frames = frames[size > _TOLERANCE]
        if not len(frames):
            break
    return pelvis, angles


def _kinematics(pelvis: Array, angles: Array) -> tuple[Array, Array]:
    """World rotations (T, 22, 4) of the bones, and world axes (T, 29, 3) of the unknowns."""
    world = [pelvis]
    axes = np.empty((len(angles), _ROOT + len(AXES), 3))
    axes[:, :_ROOT] = np.eye(3)
    for joint, parent in enumerate(PARENTS[1:], 1):
        frame = world[parent]
        for index in JOINT_ANGLES.get(joint, ()):
            axes[:, _ROOT + index] = quaternions.rotate(frame, AXES[index])
            frame = quaternions.multiply(frame, turn(AXES[index], angles[:, index] - AT_REST[index]))
        world.append(frame if REST_POSE[joint, 0] == 1 else quaternions.multiply(frame, REST_POSE[joint]))
    return np.stack(world, 1), axes
