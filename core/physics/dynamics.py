"""Forces and torques for a motion that was solved without them."""

from dataclasses import replace

import numpy as np

from ..body.motion import SUPPORT_POINTS, Motion
from ..body.skeleton import FPS
from ..reporting import SILENT, Reporter
from .estimate import Estimate, stillness_at
from .footing import joint_positions
from .levels import clearance_and_climb, resting_heights
from .optimizer import PhysicsOptimizer
from .pose import collect_poses


def with_dynamics(motion: Motion, reporter: Reporter = SILENT) -> Motion:
    """The same 60 Hz motion, with the forces and torques that a simulated body needs to follow it."""
    optimizer = PhysicsOptimizer(motion.offsets)
    poses = map(optimizer.step, map(Estimate, *exact_estimate(motion)))
    followed = collect_poses(poses, len(motion), motion.offsets, reporter)
    return replace(motion, forces=followed.forces, torques=followed.torques)


def exact_estimate(motion: Motion) -> Estimate:
    """What a flawless network would say of a 60 Hz motion."""
    points = joint_positions(motion, SUPPORT_POINTS)
    velocities = np.diff(points, axis=0, prepend=points[:1]) * FPS
    ground = clearance_and_climb((points[..., 2] - resting_heights(motion.offsets)).min(1))
    return Estimate(motion.rotations, velocities, stillness_at(velocities), *ground)
