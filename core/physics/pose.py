"""One frame of a motion, as the physics gives it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import FPS
from ..reporting import Reporter

_FRAMES_BETWEEN_REPORTS = 256


class Pose(NamedTuple):
    """The fields of a Motion with these names, without their time axis."""

    rotations: Array
    translation: Array
    contacts: Array
    forces: Array
    torques: Array


def collect_poses(poses: Iterable[Pose], count: int, offsets: Array, reporter: Reporter) -> Motion:
    """The 60 Hz motion of `count` poses."""
    columns: list[Array] = []
    for frame, pose in enumerate(poses):
        columns = columns or [np.empty((count, *value.shape)) for value in pose]
        for column, value in zip(columns, pose, strict=True):
            column[frame] = value
        if not frame % _FRAMES_BETWEEN_REPORTS:
            reporter.progress("Solving", frame / count)
    return Motion(FPS, offsets=offsets, **dict(zip(Pose._fields, columns, strict=True)))
