import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.masses import body_mass
from pnp_mocap.core.body.motion import SUPPORT_POINTS
from pnp_mocap.core.body.skeleton import JOINT, forward_kinematics, n_pose, rest_offsets, standing_height, t_pose
from pnp_mocap.core.physics import contact_problem
from pnp_mocap.core.physics.dynamics import with_dynamics
from pnp_mocap.core.physics.estimate import Estimate
from pnp_mocap.core.physics.fictitious import fictitious_acceleration
from pnp_mocap.core.physics.optimizer import PhysicsOptimizer
from pnp_mocap.core.physics.rigid_body import DEGREES_OF_FREEDOM, TURNING_JOINTS, RigidBody
from scipy.spatial.transform import Rotation

generators = st.integers(0, 2**32).map(np.random.default_rng)


def hold(pose, height=1.75, frames=120):
    optimizer = PhysicsOptimizer(rest_offsets(height))
    return [optimizer.step(Estimate.at_rest(pose)) for _ in range(frames)][-1]


@given(generators)
def test_fictitious_acceleration_closes_the_gap_on_a_spinning_accelerating_body(rng):
    step = 1e-4
    powers = (np.arange(-1, 2)[:, None] * step) ** np.arange(3)
    origin, turn, leaf = (powers @ rng.normal(0, 3, (3, 3)) for _ in range(3))
    body = Rotation.from_rotvec(turn)
    seen = body.inv().apply(leaf - origin)
    spins = (body[:-1].inv() * body[1:]).as_rotvec() / step

    def second_derivative(values):
        return np.diff(values, 2, axis=0)[0] / step**2

    own, measured = (body[1].inv().apply(second_derivative(path)) for path in (origin, leaf))
    fictitious = fictitious_acceleration(
        own, spins.mean(0), (spins[1] - spins[0]) / step, seen[1], (seen[2] - seen[0]) / (2 * step)
    )
    assert np.allclose(measured + fictitious, second_derivative(seen), atol=1e-2)


@given(generators)
def test_the_rigid_body_has_the_skeletons_kinematics_and_their_jacobians(rng):
    body, pose = RigidBody(rest_offsets()), t_pose()
    pose[TURNING_JOINTS] = body.rotations[:] = quaternions.normalize(rng.standard_normal((len(TURNING_JOINTS), 4)))
    body.velocity[:] = rng.normal(0, 1e-4, DEGREES_OF_FREEDOM)
    body.update()
    before, expected = body.points.copy(), body.jacobians @ body.velocity
    assert np.allclose(before, forward_kinematics(pose, rest_offsets())[1][SUPPORT_POINTS], atol=1e-5)
    body.advance(np.zeros(DEGREES_OF_FREEDOM))
    body.update()
    assert np.allclose((body.points - before) * 60, expected, atol=1e-8)


@pytest.mark.parametrize("height", [1.2, 1.75, 2.1])
def test_the_floor_carries_a_standing_bodys_weight(height):
    pose = hold(n_pose(), height)
    assert np.allclose(pose.forces.sum(0), (0, 0, 9.81 * body_mass(height)), atol=0.005 * 9.81 * body_mass(height))
    assert pose.forces[0, 2] + pose.forces[2, 2] == pytest.approx(pose.forces[1, 2] + pose.forces[3, 2], rel=0.01)
    assert not pose.forces[4:].any()
    assert np.allclose(pose.translation, (0, 0, standing_height(rest_offsets(height))), atol=0.003)


def test_a_shoulder_holds_up_an_outstretched_arm():
    lever_sum = 0.027 * 0.145 + 0.016 * 0.42 + 0.006 * 0.64  # mass shares times distances from the shoulder
    torque = hold(t_pose()).torques[JOINT["left_shoulder"]]
    assert np.allclose(torque, (0, -9.81 * body_mass(1.75) * lever_sum, 0), atol=0.2)


def test_a_seat_carries_most_of_a_sitting_body():
    sitting = n_pose()
    sitting[[1, 2]], sitting[[4, 5]] = quaternions.about("x", -np.pi / 2), quaternions.about("x", np.pi / 2)
    forces = hold(sitting).forces[:, 2]
    assert forces.sum() == pytest.approx(9.81 * body_mass(1.75), rel=0.02)
    assert forces[-1] > 0.6 * forces.sum()


def test_walking_forces_average_the_weight_and_obey_friction():
    forces = with_dynamics(stroll()).forces
    assert forces[..., 2].sum(1).mean() == pytest.approx(9.81 * body_mass(1.75), rel=0.03)
    assert (np.abs(forces[..., :2]).max(-1) <= 0.6 * forces[..., 2] + 0.01).all()


@pytest.mark.parametrize("answer", [(np.zeros(70), 0, -1, {}), (np.full(70, np.nan), 0, 1, {})])
def test_a_failed_program_falls_back_and_recovers(monkeypatch, answer):
    optimizer = PhysicsOptimizer(rest_offsets())
    start = optimizer.step(Estimate.at_rest(n_pose()))
    with monkeypatch.context() as patch:
        patch.setattr(contact_problem.daqp, "solve", lambda *_, **__: answer)
        during = [optimizer.step(Estimate.at_rest(t_pose())) for _ in range(30)][-1]
    after = [optimizer.step(Estimate.at_rest(t_pose())) for _ in range(30)][-1]
    assert optimizer.failures == 30
    assert np.allclose(during.translation, start.translation, atol=0.005)
    assert quaternions.angle_between(during.rotations, t_pose()).max() < 0.01
    assert after.forces[:, 2].sum() == pytest.approx(9.81 * body_mass(1.75), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_nonsense_never_gives_nan_or_leaves_the_body_flying(seed):
    rng, optimizer = np.random.default_rng(seed), PhysicsOptimizer(rest_offsets(), flat_floor=True)
    for frame in range(60):
        rotations = quaternions.normalize(rng.standard_normal((22, 4))) * (np.nan if frame % 7 == 0 else 1)
        pose = optimizer.step(Estimate(rotations, rng.normal(0, 10, (9, 3)), rng.random(9), *rng.random((2, 1))))
        assert np.isfinite(np.concatenate(pose, None)).all()
    pose = [optimizer.step(Estimate.at_rest()) for _ in range(180)][-1]
    assert pose.translation[2] == pytest.approx(standing_height(rest_offsets()), abs=0.01)
