"""Both grounding passes, given estimates whose true motion is known."""

from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.legs import ANKLES, reach_ankles
from pnp_mocap.core.body.motion import SUPPORT_POINTS, Motion
from pnp_mocap.core.body.skeleton import FOOT_POINTS, n_pose, rest_offsets, sole_heights, standing_height
from pnp_mocap.core.curves import ease
from pnp_mocap.core.physics.estimate import Estimate, stillness_at
from pnp_mocap.core.physics.grounding import ground_estimate
from pnp_mocap.core.physics.optimizer import PhysicsOptimizer
from pnp_mocap.core.physics.pose import collect_poses
from pnp_mocap.core.reporting import SILENT

OFFSETS = rest_offsets()
STANDING = standing_height(OFFSETS)


def estimate_of(motion):
    points = motion.world()[1][:, SUPPORT_POINTS]
    velocities = np.gradient(points, axis=0) * 60
    return Estimate(motion.rotations, velocities, stillness_at(velocities), points[:, :4, 2].min(1, keepdims=True))


def live(estimate, offsets, flat_floor=False):
    poses = map(PhysicsOptimizer(offsets, flat_floor).step, map(Estimate, *estimate))
    return collect_poses(poses, len(estimate.rotations), offsets, SILENT)


def stairs(rise, steps=4):
    """Up `rise` metres a step, one foot and then the other."""
    time = np.arange(60 * (2 * steps + 2)) / 60 - 1
    climbed = np.stack([sum(ease((time - 2 * step - lag) / 0.7) for step in range(steps)) for lag in (0, 1)], 1)
    ankles = np.stack([np.tile([0.09, -0.09], (len(time), 1)), -0.3 * climbed, rise * climbed + 0.07], -1)
    pelvis = np.stack([0 * time, ankles[..., 1].mean(1), ankles[..., 2].min(1) + STANDING - 0.13], -1)
    motion = Motion(60, np.tile(n_pose(), (len(time), 1, 1)), pelvis - (0, 0, min(0, steps * rise)), OFFSETS)
    return replace(
        motion, rotations=reach_ankles(replace(motion, translation=pelvis), ankles, motion.rotations[:, ANKLES])
    )


both_passes = pytest.mark.parametrize("ground", [live, ground_estimate])


@both_passes
@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_height_follows_stairs_unless_the_floor_is_flat(ground, rise):
    height = ground(estimate_of(stairs(rise)), OFFSETS).translation[:, 2]
    assert height[-1] - height[0] == pytest.approx(4 * rise, abs=0.08)
    height = ground(estimate_of(stairs(rise)), OFFSETS, flat_floor=True).translation[:, 2]
    assert height[-1] - height[0] == pytest.approx(0, abs=0.02)


def test_a_take_that_goes_downstairs_ends_on_the_floor():
    feet = ground_estimate(estimate_of(stairs(-0.17)), OFFSETS).world()[1][:, FOOT_POINTS, 2] - sole_heights(OFFSETS)
    assert feet.min() > -0.002
    assert feet[-1].min() < 0.01


@both_passes
def test_a_wrong_velocity_neither_slides_the_feet_nor_leaves_the_floor(ground):
    walk = stroll()
    truth = estimate_of(walk)
    motion = ground(truth._replace(velocities=truth.velocities * 1.1 + (0.03, 0, 0.04)), OFFSETS)
    feet = motion.world()[1][:, FOOT_POINTS]
    assert quaternions.length(np.diff(feet, axis=0)).min(1).mean() * 60 < 0.02
    assert np.abs((feet[..., 2] - sole_heights(OFFSETS)).min(1)).mean() < 0.01
    assert quaternions.length(motion.translation[-1] - walk.translation[-1]) < 0.5


def test_flight_follows_a_parabola():
    time = np.arange(180) / 60 - 1.5
    jump = np.maximum(0, 0.45 - 9.81 * time**2 / 2)
    truth = estimate_of(Motion(60, np.tile(n_pose(), (180, 1, 1)), np.outer(jump + STANDING, (0, 0, 1)), OFFSETS))
    wobble = np.outer(0.5 * np.sin(25 * time) * (jump > 0), (0, 0, 1))[:, None]
    estimate = truth._replace(velocities=truth.velocities + wobble, stillness=np.outer(jump == 0, np.ones(9)))
    height = ground_estimate(estimate, OFFSETS).translation[jump > 0.2, 2]
    assert np.allclose(np.diff(height, 2) * 3600, -9.81, atol=1.5)
