"""Forces and torques for a motion that was solved without them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.motion import SUPPORT_POINTS, Motion
from ..body.skeleton import FOOT_POINTS, FPS
from ..reporting import SILENT, Reporter
from .estimate import Estimate, stillness_at
from .footing import blocks
from .optimizer import PhysicsOptimizer
from .pose import collect_poses


def with_dynamics(motion: Motion, reporter: Reporter = SILENT) -> Motion:
    """The same 60 Hz motion, with the forces and torques that a simulated body needs to follow it."""
    optimizer = PhysicsOptimizer(motion.offsets)
    followed = collect_poses(map(optimizer.step, _estimates(motion)), len(motion), motion.offsets, reporter)
    return replace(motion, forces=followed.forces, torques=followed.torques)


def _estimates(motion: Motion) -> Iterator[Estimate]:
    before = motion[:1].world()[1][:, SUPPORT_POINTS]
    for block in blocks(len(motion)):
        points = motion[block].world()[1][:, SUPPORT_POINTS]
        velocities = np.diff(points, axis=0, prepend=before) * FPS
        before = points[-1:]
        clearance = points[:, : len(FOOT_POINTS), 2].min(1, keepdims=True)
        yield from map(Estimate, motion.rotations[block], velocities, stillness_at(velocities), clearance)
