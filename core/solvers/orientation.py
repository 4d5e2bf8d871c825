"""The solver for six orientations and no acceleration: joint angles from a network, and travel from the feet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from .. import quaternions
from ..arrays import Array
from ..biomechanics.model import pose
from ..biomechanics.projection import joint_angles
from ..body.motion import SUPPORT_POINTS, Motion
from ..body.sites import SITES
from ..body.skeleton import DEFAULT_HEIGHT, FOOT_POINTS, FPS, forward_kinematics, rest_offsets
from ..calibration.take import CalibratedTake
from ..networks.ensemble import WINDOW_SIZES, Outputs, run_ensemble
from ..networks.model_file import load_model
from ..networks.signals import PELVIS
from ..options import Options
from ..physics.estimate import Estimate, leading_contact
from ..physics.grounding import ground_estimate
from ..physics.levels import clearance_and_climb, resting_heights
from ..reporting import SILENT, Reporter
from .gaps import pelvis_orientation, worn_sites

_SUPPORTED = 0.3  # the stillness from which a foot, not the network, says how fast the pelvis rises
_STAIRS_FRAMES = 91


def solve(take: CalibratedTake, options: Options, reporter: Reporter = SILENT) -> Motion:
    """The motion of a 60 Hz take, within the joint limits, with the ensemble's `angle_spread`."""
    worn_sites(take, SITES, SITES, reporter)
    pelvis, outputs = estimate_angles(take, options, reporter)
    return replace(travelling(pelvis, outputs, take, options, legs_measured=False), angle_spread=outputs.spread)


def estimate_angles(
    take: CalibratedTake, options: Options, reporter: Reporter, window_sizes: Sequence[int] = WINDOW_SIZES
) -> tuple[Array, Outputs]:
    """The pelvis's (T, 4) world rotation and the network's outputs, from whichever of the six sensors are there."""
    orientation = take.at_sites(SITES).orientation
    orientation[:, PELVIS] = pelvis_orientation(take)
    outputs = run_ensemble(orientation, load_model("orientation", options.model), window_sizes, reporter)
    return quaternions.multiply(orientation[:, PELVIS], quaternions.from_rotvec(outputs.pelvis_turn)), outputs


def travelling(pelvis: Array, outputs: Outputs, take: CalibratedTake, options: Options, legs_measured: bool) -> Motion:
    """The motion of these angles, carried along by the points of the body that stand still.

    With no acceleration, only the measured angles of both legs can tell a stair. Without them the floor is flat.
    """
    height = options.height or take.height or DEFAULT_HEIGHT
    offsets, size = rest_offsets(height), height / DEFAULT_HEIGHT
    # Projecting adds the shoulders' limits, which depend on the pose and on the frames around it.
    rotations = pose(pelvis, joint_angles(pose(pelvis, outputs.angles)))
    points = forward_kinematics(rotations, offsets)[1][:, SUPPORT_POINTS]
    velocities = np.gradient(points, axis=0) * FPS if len(points) > 1 else np.zeros_like(points)
    travel = quaternions.rotate(pelvis, outputs.velocity * size)
    feet = outputs.stillness[:, : len(FOOT_POINTS)]
    by_feet = -(leading_contact(feet) * velocities[:, : len(FOOT_POINTS), 2]).sum(1)
    travel[:, 2] += np.minimum(feet.max(1) / _SUPPORTED, 1) * (by_feet - travel[:, 2])
    velocities += travel[:, None]
    climb = np.zeros_like(outputs.climb)
    if legs_measured:
        # The network tells that there are stairs about, and the legs which way each step goes.
        lowest = (points[..., 2] - resting_heights(offsets)).min(1) + travel[:, 2].cumsum() / FPS
        seen = size * maximum_filter1d(np.abs(outputs.climb), _STAIRS_FRAMES, axis=0)
        climb = clearance_and_climb(lowest)[1].clip(-seen, seen)
    estimate = Estimate(rotations, velocities, outputs.stillness, outputs.clearance * size, climb)
    return replace(ground_estimate(estimate, offsets, options.flat_floor, plant_feet=False), rotations=rotations)
