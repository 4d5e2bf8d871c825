"""Both grounding passes, given estimates whose true motion is known."""

from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.legs import ANKLES, reach_ankles
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.skeleton import FOOT_POINTS, n_pose, rest_offsets, sole_heights, standing_height
from pnp_mocap.core.curves import ease
from pnp_mocap.core.physics.dynamics import exact_estimate
from pnp_mocap.core.physics.estimate import Estimate
from pnp_mocap.core.physics.grounding import ground_estimate
from pnp_mocap.core.physics.optimizer import PhysicsOptimizer
from pnp_mocap.core.physics.pose import collect_poses
from pnp_mocap.core.reporting import SILENT

OFFSETS = rest_offsets()
STANDING = standing_height(OFFSETS)


def live(estimate, offsets, flat_floor=False):
    poses = map(PhysicsOptimizer(offsets, flat_floor).step, map(Estimate, *estimate))
    return collect_poses(poses, len(estimate.rotations), offsets, SILENT)


def stairs(rises):
    """Up each of `rises` metres, one foot and then the other."""
    time = np.arange(60 * (2 * len(rises) + 3)) / 60 - 1
    stepped = ease((time[:, None, None] - 2 * np.arange(len(rises)) - [[0], [1]]) / 0.7)
    ankles = np.stack([np.tile([0.09, -0.09], (len(time), 1)), -0.3 * stepped.sum(2), stepped @ rises + 0.07], -1)
    pelvis = np.stack([0 * time, ankles[..., 1].mean(1), ankles[..., 2].min(1) + STANDING - 0.13], -1)
    motion = Motion(60, np.tile(n_pose(), (len(time), 1, 1)), pelvis, OFFSETS)
    return replace(motion, rotations=reach_ankles(motion, ankles, motion.rotations[:, ANKLES]))


def soles(motion):
    return (motion.world()[1][:, FOOT_POINTS, 2] - sole_heights(OFFSETS)).min(1)


both_passes = pytest.mark.parametrize("ground", [live, ground_estimate])


@both_passes
@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_height_follows_stairs_unless_the_floor_is_flat(ground, rise):
    height = ground(exact_estimate(stairs([rise] * 4)), OFFSETS).translation[:, 2]
    assert height[-1] - height[0] == pytest.approx(4 * rise, abs=0.03)
    height = ground(exact_estimate(stairs([rise] * 4)), OFFSETS, flat_floor=True).translation[:, 2]
    assert height[-1] - height[0] == pytest.approx(0, abs=0.02)


def test_a_take_that_goes_downstairs_ends_on_the_floor():
    feet = soles(ground_estimate(exact_estimate(stairs([-0.17] * 4)), OFFSETS))
    assert feet.min() > -0.002
    assert feet[-1] < 0.01


@both_passes
def test_a_network_that_hedges_on_the_climb_does_not_flatten_the_stairs(ground):
    truth = exact_estimate(stairs([0.17] * 4))
    assert soles(ground(truth._replace(climb=truth.climb / 2), OFFSETS))[-1] == pytest.approx(0.68, abs=0.04)


@both_passes
def test_coming_back_down_ends_on_the_floor_though_the_steps_do_not_add_up(ground):
    feet = soles(ground(exact_estimate(stairs([0.18, 0.18, 0.18, 0, -0.15, -0.15, -0.15])), OFFSETS))
    assert feet.max() > 0.48
    assert np.abs(feet[[0, -1]]).max() < 0.01


@both_passes
def test_a_low_platform_is_not_taken_for_the_floor_after_many_steps_on_and_off_it(ground):
    feet = soles(ground(exact_estimate(stairs([0.15, 0, -0.14, 0] * 6 + [0.15, 0])), OFFSETS))
    assert feet[-1] == pytest.approx(0.15, abs=0.02)


@both_passes
def test_a_climb_that_the_ankles_do_not_show_leaves_the_floor_level(ground):
    truth = exact_estimate(stroll())
    assert np.abs(soles(ground(truth._replace(climb=truth.climb + 0.3), OFFSETS))[-30:]).max() < 0.01


@both_passes
def test_hops_are_no_climb_even_if_the_network_says_so(ground):
    time = np.arange(480) / 60 - 1
    hops = np.maximum(0, 0.2 - 9.81 * (time % 0.5 - 0.25) ** 2 / 2) * (time > 0) * (time < 6)
    truth = exact_estimate(Motion(60, np.tile(n_pose(), (480, 1, 1)), np.outer(hops + STANDING, (0, 0, 1)), OFFSETS))
    misled = (hops > 0)[:, None] * (time > 1.5)[:, None]
    velocities = truth.velocities + misled[..., None] * (0, 0, 0.1)
    feet = soles(ground(truth._replace(climb=0.5 * misled, velocities=velocities), OFFSETS))
    assert 0.15 < feet[120:400].max() < 0.3
    assert abs(feet[-1]) < 0.01


@both_passes
def test_a_wrong_velocity_neither_slides_the_feet_nor_leaves_the_floor(ground):
    walk = stroll()
    truth = exact_estimate(walk)
    motion = ground(truth._replace(velocities=truth.velocities * 1.1 + (0.03, 0, 0.04)), OFFSETS)
    feet = motion.world()[1][:, FOOT_POINTS]
    assert quaternions.length(np.diff(feet, axis=0)).min(1).mean() * 60 < 0.02
    assert np.abs(soles(motion)).mean() < 0.01
    assert quaternions.length(motion.translation[-1] - walk.translation[-1]) < 0.5


def test_flight_follows_a_parabola():
    time = np.arange(180) / 60 - 1.5
    jump = np.maximum(0, 0.45 - 9.81 * time**2 / 2)
    truth = exact_estimate(Motion(60, np.tile(n_pose(), (180, 1, 1)), np.outer(jump + STANDING, (0, 0, 1)), OFFSETS))
    wobble = np.outer(0.5 * np.sin(25 * time) * (jump > 0), (0, 0, 1))[:, None]
    estimate = truth._replace(velocities=truth.velocities + wobble, stillness=np.outer(jump == 0, np.ones(9)))
    height = ground_estimate(estimate, OFFSETS).translation[jump > 0.2, 2]
    assert np.allclose(np.diff(height, 2) * 3600, -9.81, atol=1.5)
