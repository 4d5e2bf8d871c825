import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.legs import ANKLES, KNEES, reach_ankles
from pnp_mocap.core.body.masses import MASS_SHARES
from pnp_mocap.core.body.skeleton import JOINT, forward_kinematics, local_rotations, n_pose, rest_offsets, stature
from pnp_mocap.core.curves import CurveFit
from scipy.spatial.transform import Rotation

generators = st.integers(0, 2**32).map(np.random.default_rng)


def random_rotations(rng, *shape):
    return quaternions.normalize(rng.standard_normal((*shape, 4)))


def scipy_rotation(q):
    return Rotation.from_quat(q, scalar_first=True)


@given(generators, st.sampled_from([1, 20, 300]))
def test_quaternions_agree_with_scipy(rng, count):
    a, b, vectors = random_rotations(rng, count), random_rotations(rng, count), rng.standard_normal((count, 3))
    product = scipy_rotation(a) * scipy_rotation(b)
    assert np.allclose(quaternions.to_matrix(quaternions.multiply(a, b)), product.as_matrix())
    assert np.allclose(quaternions.rotate(a, vectors), scipy_rotation(a).apply(vectors))
    assert np.allclose(quaternions.to_rotvec(a), scipy_rotation(a).as_rotvec())
    assert quaternions.angle_between(quaternions.from_matrix(quaternions.to_matrix(a)), a).max() < 1e-7
    assert quaternions.angle_between(quaternions.from_rotvec(quaternions.to_rotvec(a)), a).max() < 1e-7


@given(generators)
def test_the_turn_between_directions_also_for_opposite_ones(rng):
    start = quaternions.normalize(rng.standard_normal((3, 3)))
    end = np.array([start[0], -start[1], quaternions.normalize(rng.standard_normal(3))])
    assert np.allclose(quaternions.rotate(quaternions.between(start, end), start), end)


@given(generators)
def test_local_rotations_undo_forward_kinematics(rng):
    pose = random_rotations(rng, 3, 22)
    assert np.allclose(local_rotations(forward_kinematics(pose, rest_offsets())[0]), pose)


@given(generators, st.sampled_from([np.float32, np.float64]))
def test_one_pose_has_the_same_kinematics_alone_as_among_many(rng, kind):
    poses = random_rotations(rng, 200, 22).astype(kind)
    among_many = forward_kinematics(poses, rest_offsets())
    for which in (0, slice(1)):
        for alone, many in zip(forward_kinematics(poses[which], rest_offsets()), among_many, strict=True):
            assert (alone.shape, alone.dtype) == (many[which].shape, kind)
            assert np.allclose(alone, many[which], atol=1e-5)


def test_the_body_follows_the_conventions():
    places = forward_kinematics(n_pose(), rest_offsets(1.6))[1]
    assert stature(rest_offsets(1.6)) == pytest.approx(1.6)
    assert places[JOINT["left_wrist"], 0] > 0 > places[JOINT["left_wrist"], 2]
    assert places[JOINT["left_foot"], 1] < places[JOINT["left_ankle"], 1]
    assert MASS_SHARES.sum() == pytest.approx(1)


@given(generators)
def test_legs_reach_their_targets_with_knees_bent_forwards(rng):
    motion = stroll(2, still_s=0, wave_s=0)[::20]
    world, places = motion.world()
    ankles = places[:, ANKLES] + rng.uniform((-0.1, -0.1, 0.1), (0.1, 0.1, 0.4), (len(motion), 2, 3))
    rotations = reach_ankles(motion, ankles, world[:, ANKLES])
    assert np.allclose(
        forward_kinematics(rotations, motion.offsets)[1][:, ANKLES], ankles - motion.translation[:, None]
    )
    assert (quaternions.to_rotvec(rotations[:, KNEES])[..., 0] > 0).all()


@given(generators, st.integers(1, 12))
def test_a_curve_fit_is_the_least_squares_solution(rng, count):
    fit, rows, goals = CurveFit((count, 2)), [], []
    for order in range(4):
        differences = np.diff(np.eye(count), order, axis=0)
        weight, target = rng.uniform(0.1, 5, len(differences)), rng.standard_normal((len(differences), 2))
        fit.wish(order, weight, target)
        rows.append(differences * np.sqrt(weight)[:, None])
        goals.append(target * np.sqrt(weight)[:, None])
    assert np.allclose(fit.solve(), np.linalg.lstsq(np.vstack(rows), np.vstack(goals), rcond=None)[0])
