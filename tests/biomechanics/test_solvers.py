from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.biomechanics.inverse_kinematics import fit
from pnp_mocap.core.biomechanics.model import ANGLE, AT_REST, JOINT_ANGLES, LOWER, NAMES, UPPER, pose
from pnp_mocap.core.biomechanics.projection import joint_angles, within_limits
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import ALL_SITES, SITE_JOINT, SITES
from pnp_mocap.core.body.skeleton import FOOT_POINTS, JOINT, forward_kinematics, rest_offsets
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.options import Options
from pnp_mocap.core.reporting import Reporter
from pnp_mocap.core.solvers import dense, orientation
from pnp_mocap.core.training.terrain import on_stairs
from scipy.optimize import minimize

WALK = within_limits(stroll())
LEGS = [site for site in ALL_SITES if site.endswith(("leg", "foot"))]
SOLVERS = pytest.mark.parametrize("solve", [dense.solve, orientation.solve])


class Notes(Reporter):
    text = ""

    def note(self, message):
        self.text += message + "\n"


def worn(sites, motion=WALK):
    unmeasured = np.full((len(motion), len(sites), 3), np.nan)
    bones = motion.world()[0][:, [SITE_JOINT[site] for site in sites]]
    return CalibratedTake(60, tuple(sites), bones, unmeasured, unmeasured)


def misses(motion, names=NAMES):
    columns = [ANGLE[name] for name in names]
    return np.degrees(np.abs(joint_angles(motion.rotations) - joint_angles(WALK.rotations)))[:, columns]


def assert_possible(motion):
    angles = joint_angles(motion.rotations)
    assert (angles >= LOWER).all() and (angles <= UPPER).all() and np.isfinite(motion.translation).all()
    assert quaternions.angle_between(motion.rotations, within_limits(motion).rotations).max() < 1e-6


def test_exact_sensors_give_the_angles_and_the_path():
    motion = dense.solve(worn(ALL_SITES), Options())
    shared = ("lumbar_extension", "thoracic_extension")  # one chest sensor cannot tell these apart
    assert misses(motion, [name for name in NAMES if name not in shared]).max() < 0.2
    assert misses(motion, shared).max() < 1
    assert np.degrees(motion.residuals).max() < 0.1
    assert quaternions.length(motion.translation - WALK.translation).max() < 0.8


def test_stairs_are_followed_only_by_measured_legs():
    flight = on_stairs(WALK, chain([0] * 3, [0.17] * 8, repeat(0)), stride=0.6)
    for sites, climbed in ((ALL_SITES, pytest.approx(8 * 0.17, rel=0.15)), (SITES, pytest.approx(0, abs=0.03))):
        height = dense.solve(worn(sites, flight), Options()).translation[:, 2]
        assert height[-1] - height[60] == climbed


def test_the_fit_is_the_optimum_that_a_general_solver_finds():
    rng = np.random.default_rng(1)
    bones = [0, *JOINT_ANGLES]
    world = WALK.world()[0][400, bones]
    sensors = quaternions.multiply(world, quaternions.from_rotvec(rng.normal(0, 0.25, (len(bones), 3))))

    def cost(pelvis, angles):
        solved = forward_kinematics(pose(pelvis, angles), rest_offsets())[0][bones]
        return (quaternions.angle_between(solved, sensors) ** 2).sum()

    pelvis, angles = fit(world[:1], AT_REST[None], sensors[None], bones, np.ones(len(bones)))
    assert ((angles == LOWER) | (angles == UPPER)).any()
    polished = minimize(
        lambda x: cost(quaternions.multiply(quaternions.from_rotvec(x[:3]), pelvis[0]), x[3:]),
        np.concatenate([np.zeros(3), angles[0]]),
        bounds=[(None, None)] * 3 + list(zip(LOWER, UPPER, strict=True)),
        options={"maxiter": 10},
    )
    assert cost(pelvis[0], angles[0]) < polished.fun * 1.001


def test_a_twisted_sensor_has_the_largest_residual_and_is_named():
    take, notes = worn(ALL_SITES), Notes()
    foot = ALL_SITES.index("left_foot")
    take.orientation[:, foot] = quaternions.multiply(take.orientation[:, foot], quaternions.about("y", 1.2))
    motion = dense.solve(take, Options(), notes)
    assert motion.residuals.mean(0).argmax() == foot
    assert "left_foot" in notes.text.splitlines()[-1] and "Check" in notes.text
    assert_possible(motion)


@pytest.mark.parametrize(
    "sites", [SITES, LEGS, [*LEGS, "chest"], ["pelvis"], ["chest", "left_upper_arm", "left_hand"], ["right_foot"]]
)
def test_any_set_of_sensors_is_followed_and_the_rest_is_filled_in(sites):
    notes = Notes()
    motion = dense.solve(worn(sites), Options(), notes)
    assert_possible(motion)
    has_sensor = np.isin(ALL_SITES, sites)
    assert np.isnan(motion.residuals[:, ~has_sensor]).all()
    assert np.degrees(motion.residuals[:, has_sensor]).mean() < 1
    assert misses(motion).mean() < 15
    assert "Estimated" in notes.text


def test_a_silent_spell_is_bridged_without_a_jump():
    take = worn(ALL_SITES)
    silent = [ALL_SITES.index(site) for site in ("pelvis", "left_upper_leg")]
    take.orientation[300:480, silent] = np.nan
    take.orientation[600:605] = np.nan
    motion = dense.solve(take, Options())
    assert np.isnan(motion.residuals[300:480, silent]).all()
    assert misses(motion, ["knee_angle_l"])[300:480].mean() < 10
    assert np.degrees(np.abs(np.diff(joint_angles(motion.rotations)[:720], axis=0))).max() < 12


@SOLVERS
def test_a_take_with_no_usable_sensor_is_refused(solve):
    with pytest.raises(InputError, match="left_forearm"):
        solve(replace(worn(["head"]), sensors=("hat",)), Options())


def test_six_orientations_give_a_walk():
    motion = orientation.solve(worn(SITES), Options())
    assert_possible(motion)
    assert misses(motion).mean() < 8
    assert motion.angle_spread.shape == (len(WALK), 26) and 0 < np.degrees(motion.angle_spread).mean() < 5
    assert quaternions.length(motion.translation - WALK.translation).max() < 2
    assert np.abs(motion.world()[1][:, FOOT_POINTS, 2].min(1) - 0.025).mean() < 0.03


def test_heading_and_quaternion_signs_do_not_change_the_angles():
    take = worn(SITES)[:400]
    signs = np.random.default_rng(0).choice([-1, 1], (400, 6, 1))
    turned = replace(take, orientation=signs * quaternions.multiply(quaternions.about("z", 2.0), take.orientation))
    first, second = (joint_angles(orientation.solve(each, Options()).rotations) for each in (take, turned))
    assert np.abs(first - second).max() < 1e-3


@SOLVERS
def test_height_scales_the_body_and_its_stride(solve):
    short, tall = (solve(worn(SITES)[:480], Options(height=height)) for height in (1.2, 1.8))
    assert np.allclose(short.offsets * 1.5, tall.offsets)
    assert np.allclose(short.translation[-1] * 1.5, tall.translation[-1], atol=0.1)


@SOLVERS
@pytest.mark.parametrize("frames", [1, 2, 7, 301])
def test_a_take_of_any_length_keeps_it(solve, frames):
    motion = solve(worn(SITES)[:frames], Options())
    assert len(motion) == frames
    assert_possible(motion)


@SOLVERS
def test_senseless_orientations_still_give_possible_poses(solve):
    take = worn(ALL_SITES)[:60]
    noise = quaternions.normalize(np.random.default_rng(0).normal(size=take.orientation.shape))
    assert_possible(solve(replace(take, orientation=noise), Options()))


def test_a_real_suit_keeps_its_limbs(reference_data):
    motion = dense.solve(CalibratedTake.load(reference_data / "real" / "palermo.dense.imu.npz"), Options())
    assert_possible(motion)
    truth = dict(np.load(reference_data / "real" / "palermo.truth.npz"))
    ends = [JOINT[f"{side}_{joint}"] for side in ("left", "right") for joint in ("knee", "elbow")]
    roots = [JOINT[f"{side}_{joint}"] for side in ("left", "right") for joint in ("hip", "shoulder")]
    limbs = []
    for rotations in (truth["rotations"], motion.rotations):
        world, places = forward_kinematics(rotations, truth["offsets"])
        limbs.append(quaternions.rotate(quaternions.inverse(world[:, :1]), places[:, ends] - places[:, roots]))
    assert np.degrees(quaternions.angle_between(quaternions.between(*limbs), quaternions.IDENTITY)).mean() < 5
