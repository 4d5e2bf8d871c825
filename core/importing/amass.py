"""AMASS files, read without the licensed body model: its joint rotations are put on this project's skeleton."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import quaternions
from ..body.motion import Motion, check_timing
from ..body.skeleton import DEFAULT_HEIGHT, FOOT_POINTS, JOINTS, rest_offsets
from ..body.smpl import from_smpl
from ..errors import InputError
from ..files import ArrayFile

_STATURES = np.arange(1.4, 2.1, 0.01)
_STATURE_DOUBT = 0.01  # m/s of sliding that a metre's difference from the default must explain
_SAMPLED_FRAMES = 5000


def read_amass(path: Path, height: float | None = None) -> Motion:
    """The stature is `height`, or else the one at which the planted feet slide least."""
    file = ArrayFile(path)
    fps = float(file.numbers("mocap_frame_rate" if "mocap_frame_rate" in file else "mocap_framerate", ()))
    poses = file.numbers("poses", (None, None))
    check_timing(path, fps, len(poses))
    if poses.shape[1] < 3 * len(JOINTS):
        raise InputError(f"{path.name}: 'poses' has {poses.shape[1]} columns, and needs {3 * len(JOINTS)} or more.")
    motion = from_smpl(fps, poses, file.numbers("trans", (len(poses), 3)), world_is_y_up=False)
    return replace(motion, offsets=rest_offsets(height or _stature(motion[:_SAMPLED_FRAMES])))


def _stature(motion: Motion) -> float:
    if len(motion) < 2:
        return DEFAULT_HEIGHT
    travel = np.diff(motion.translation, axis=0)[:, None]
    swing = np.diff(motion.world()[1][:, FOOT_POINTS], axis=0) - travel
    slide = [quaternions.length(travel + swing * size).min(1).mean() for size in _STATURES / DEFAULT_HEIGHT]
    return float(
        _STATURES[np.argmin(np.multiply(slide, motion.fps) + _STATURE_DOUBT * np.abs(_STATURES - DEFAULT_HEIGHT))]
    )
