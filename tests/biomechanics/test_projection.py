import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.biomechanics.model import ANGLE, AT_REST, LOWER, NAMES, UPPER, mirrored_angles, pose
from pnp_mocap.core.biomechanics.projection import joint_angles, named_angles, within_limits
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.skeleton import FOOT_POINTS, JOINT, OPPOSITE, forward_kinematics, n_pose, rest_offsets, t_pose
from scipy.ndimage import gaussian_filter1d

seeds = st.integers(0, 2**32 - 1)


def posed(**degrees):
    angles = AT_REST.copy()
    for name, value in degrees.items():
        angles[ANGLE[name]] = np.radians(value)
    return pose(quaternions.IDENTITY, angles)


def place(rotations, joint):
    return forward_kinematics(rotations, rest_offsets())[1][..., JOINT[joint], :]


def right_arm(*turns):
    rotations = np.tile(n_pose(), (len(turns[0]), 1, 1))
    for turn in turns:
        rotations[:, JOINT["right_shoulder"]] = quaternions.multiply(turn, rotations[:, JOINT["right_shoulder"]])
    return rotations


def test_the_calibration_poses_have_textbook_angles():
    assert len(NAMES) == 26
    assert np.allclose(joint_angles(n_pose()[None]), AT_REST)
    assert np.allclose(posed(arm_add_r=-90, arm_add_l=-90), t_pose())
    assert np.allclose(pose(quaternions.IDENTITY, joint_angles(t_pose()[None])), t_pose())
    assert np.degrees(joint_angles(t_pose()[None]))[0, ANGLE["arm_flex_l"]] == 0


@pytest.mark.parametrize(
    ("angle", "joint", "direction"),
    [
        ("hip_flexion_r", "right_knee", (0, -1, 0)),
        ("hip_adduction_r", "right_knee", (1, 0, 0)),
        ("hip_rotation_r", "right_foot", (1, 0, 0)),
        ("knee_angle_r", "right_ankle", (0, 1, 0)),
        ("ankle_angle_r", "right_foot", (0, 0, 1)),
        ("lumbar_extension", "head", (0, 1, 0)),
        ("lumbar_bending", "head", (-1, 0, 0)),
        ("lumbar_rotation", "right_shoulder", (0, -1, 0)),
        ("neck_extension", "head", (0, 1, 0)),
        ("arm_flex_r", "right_elbow", (0, -1, 0)),
        ("arm_add_r", "right_elbow", (1, 0, 0)),
        ("elbow_flex_r", "right_wrist", (0, -1, 0)),
    ],
)
def test_a_positive_angle_moves_the_body_the_anatomical_way(angle, joint, direction):
    moved = place(posed(**{angle: 10}), joint) - place(posed(), joint)
    assert quaternions.normalize(moved) @ direction > 0.85


def test_at_zero_pronation_the_palms_face_forward():
    world = forward_kinematics(posed(pro_sup_r=0, pro_sup_l=0), rest_offsets())[0]
    palms = quaternions.rotate(world[[JOINT["left_wrist"], JOINT["right_wrist"]]], np.array([0, 0, -1.0]))
    assert np.allclose(palms, (0, -1, 0))


@given(seeds)
def test_a_pose_gives_its_angles_back(seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(LOWER, UPPER)
    for side in "rl":
        flexion = rng.uniform(-90, 180)
        shoulder = np.radians([flexion, rng.uniform(-85, 20), flexion / 2 + rng.uniform(-15, 15)])
        angles[ANGLE[f"arm_flex_{side}"] :][:3] = shoulder
    rotations = pose(quaternions.normalize(rng.normal(size=4)), angles)
    assert np.allclose(joint_angles(rotations[None]), angles, atol=1e-9)
    assert np.allclose(joint_angles(rotations[None, OPPOSITE] * (1, 1, -1, -1)), mirrored_angles(angles), atol=1e-9)


@given(seeds)
def test_any_motion_lands_within_the_limits_and_stays_there(seed):
    wandering = gaussian_filter1d(np.random.default_rng(seed).normal(0, 9, (200, 22, 3)), 25, axis=0)
    motion = Motion(60, quaternions.from_rotvec(wandering), np.zeros((200, 3)), rest_offsets())
    angles, once = joint_angles(motion.rotations), within_limits(motion)
    assert (angles >= LOWER).all() and (angles <= UPPER).all()
    assert quaternions.angle_between(once.rotations, within_limits(once).rotations).max() < 1e-6


def test_a_possible_motion_keeps_its_joints_in_place():
    motion = stroll(pose="t-pose")
    misses = quaternions.length(motion.world()[1] - within_limits(motion).world()[1])
    assert misses.mean() < 0.001
    assert np.delete(misses, FOOT_POINTS[2:], 1).max() < 0.01  # the toes move, for the ankle cannot turn in or out


def test_a_knee_bent_backwards_is_straightened():
    rotations = n_pose()
    rotations[JOINT["left_knee"]] = quaternions.about("x", -0.5)
    assert joint_angles(rotations[None])[0, ANGLE["knee_angle_l"]] == 0


def test_an_arm_raised_sideways_reads_as_abduction_alone():
    degrees = np.concatenate([np.arange(0, 171, 2.0), np.arange(170, -1, -2.0)])
    angles = np.degrees(joint_angles(right_arm(quaternions.about("y", np.radians(degrees)))))
    assert np.allclose(angles[:, ANGLE["arm_add_r"]], -degrees)
    assert np.allclose(angles[:, [ANGLE["arm_flex_r"], ANGLE["arm_rot_r"]]], 0)


@pytest.mark.parametrize("ahead", [-15, -5, -0.5, 0.01, 0.5, 5, 15])
def test_an_arm_passing_near_the_t_pose_has_no_jump(ahead):
    lift = np.radians(85 - 85 * np.cos(np.linspace(0, 2 * np.pi, 180)))
    rotations = right_arm(quaternions.about("y", lift), quaternions.about("z", np.radians(np.full(180, ahead))))
    angles = joint_angles(rotations)
    assert np.degrees(np.abs(np.diff(angles, axis=0))).max() < 30
    missed = quaternions.angle_between(pose(quaternions.IDENTITY, angles), rotations)
    assert np.degrees(missed).max() <= abs(ahead) + 0.1


def test_a_trembling_t_pose_has_no_jump():
    tremble = quaternions.from_rotvec(np.random.default_rng(0).normal(0, 0.005, (300, 22, 3)))
    angles = joint_angles(tremble)
    assert np.degrees(np.abs(np.diff(angles, axis=0))).max() < 30
    assert np.degrees(quaternions.angle_between(pose(tremble[:, 0], angles), tremble)).max() < 4


def test_the_pelvis_counts_whole_turns():
    rotations = np.tile(n_pose(), (100, 1, 1))
    rotations[:, 0] = quaternions.about("z", np.linspace(0, 15, 100))
    angles = named_angles(Motion(60, rotations, np.zeros((100, 3)), rest_offsets()))
    assert np.allclose(angles["pelvis_rotation"], np.linspace(0, 15, 100))
