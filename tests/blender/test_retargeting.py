from dataclasses import replace
from math import radians

import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core import quaternions
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.skeleton import JOINT, JOINTS
from bl_ext.user_default.pnp_mocap.core.export.formats import export
from bl_ext.user_default.pnp_mocap.core.retarget.live import LiveRetargeter
from bl_ext.user_default.pnp_mocap.pnp_addon.posing import RigPoser
from bl_ext.user_default.pnp_mocap.pnp_addon.rigs import read_rig
from characters import bake, humanoid, imported_matrix, keyed_bones, limb_errors, places, play, rigify, slide
from mathutils import Matrix

WALK = stroll(4, still_s=0.3, wave_s=2)
FRAMES = np.arange(1, len(WALK), 20)


def bent(motion):
    """With a leaning trunk, a turned head and pronating forearms, which the stroll lacks."""
    rotations, wave = motion.rotations.copy(), np.sin(np.arange(len(motion)) / 25)[:, None]
    turns = {"spine1": (0.3, 0.1, 0.2), "spine3": (0.1, -0.2, 0.3), "head": (0.3, 0, 0.7), "left_collar": (0, 0.2, 0)}
    for joint, turn in (turns | {"left_elbow": (1.2, 0, 0), "right_elbow": (-1.2, 0, 0)}).items():
        rotations[:, JOINT[joint]] = quaternions.multiply(
            rotations[:, JOINT[joint]], quaternions.from_rotvec(wave * turn)
        )
    return replace(motion, rotations=rotations)


def turn_errors(armature, bone, motion, joint):
    """Degrees between a bone's turn since the first frame and the joint's."""
    matrices = play(armature, {joint: bone}, FRAMES)[joint][:, :3, :3]
    baked = quaternions.from_matrix(matrices / np.linalg.norm(matrices, axis=1, keepdims=True))
    true = motion.world()[0][FRAMES - 1, JOINT[joint]]
    return np.degrees(
        quaternions.angle_between(*(quaternions.multiply(q, quaternions.inverse(q[0])) for q in (baked, true)))
    )


def test_the_built_in_rig_repeats_the_motion_exactly(tmp_path):
    bpy.ops.pnp.add_armature()
    bake(bent(WALK), tmp_path, lock_feet=False)
    baked = places(bpy.context.object, dict(zip(JOINTS, JOINTS, strict=True)), FRAMES)
    np.testing.assert_allclose(np.stack(list(baked.values()), 1), bent(WALK).world()[1][FRAMES - 1], atol=1e-4)


@pytest.mark.parametrize(("naming", "arm_drop"), [("mixamo", 0), ("mixamo", 45), ("unreal", 50), ("unknown", 75)])
def test_any_rest_pose_gives_the_motions_limb_directions(tmp_path, naming, arm_drop):
    armature, joints = humanoid(naming, arm_drop=arm_drop, extras=True, awkward=True, matrix=imported_matrix())
    rest = [bone.matrix_local.copy() for bone in armature.data.bones]
    bake(bent(WALK), tmp_path, lock_feet=False)
    assert limb_errors(armature, joints, bent(WALK)).max() < 0.1
    for joint in ("pelvis", "spine3", "head", "left_wrist", "right_ankle"):
        assert turn_errors(armature, joints[joint], bent(WALK), joint).max() < 0.1
    assert rest == [bone.matrix_local for bone in armature.data.bones]


@pytest.mark.parametrize("matrix", [imported_matrix(), Matrix.Rotation(radians(90), 4, "Z") @ Matrix.Scale(100, 4)])
def test_rolls_and_the_objects_transform_do_not_change_the_world_motion(tmp_path, matrix):
    results = []
    for armature, joints in (humanoid(), humanoid(awkward=True, matrix=matrix)):
        bpy.context.view_layer.objects.active = armature
        bake(WALK, tmp_path)
        results.append(list(places(armature, joints, FRAMES).values()))
    np.testing.assert_allclose(*results, atol=1e-3)


@pytest.mark.parametrize(("use_rig_facing", "direction"), [(False, (0, -1)), (True, (1, 0))])
def test_a_turned_character_walks_from_where_it_stands(tmp_path, use_rig_facing, direction):
    armature, joints = humanoid()
    armature.location, armature.rotation_euler.z = (2, 3, 1), radians(90)
    bake(WALK[:130], tmp_path, use_rig_facing=use_rig_facing)
    baked = places(armature, joints, [1, 130])
    start, end = baked["pelvis"][:, :2]
    np.testing.assert_allclose(start, (2, 3), atol=0.05)
    np.testing.assert_allclose(quaternions.normalize(end - start), direction, atol=0.05)
    assert baked["left_ankle"][0, 2] == pytest.approx(1.08, abs=0.005)


@pytest.mark.parametrize("lift", [0, 1])
def test_a_rig_with_its_origin_at_the_hips_stands_on_the_floor(tmp_path, lift):
    armature, joints = humanoid(matrix=Matrix.Translation((0, 0, 1)))
    armature.location.z = lift
    bake(WALK, tmp_path)
    assert places(armature, joints, [1])["left_foot"][0, 2] == pytest.approx(0.02, abs=0.01)


def test_a_short_legged_character_takes_short_steps_and_plants_its_feet(tmp_path):
    armature, joints = humanoid(legs=0.5, awkward=True, matrix=imported_matrix())
    skating = replace(WALK, translation=WALK.translation + np.outer(np.arange(len(WALK)) / 60, (0.03, 0, 0)))
    for motion in (WALK, skating):
        bake(motion, tmp_path, lock_feet=False)
        assert slide(armature, joints, motion) > 2
        bake(motion, tmp_path, lock_feet=True)
        assert slide(armature, joints, motion) < 0.3
    baked = places(armature, joints, FRAMES)
    assert np.ptp(baked["pelvis"][:, 1]) / np.ptp(WALK.translation[:, 1]) == pytest.approx(0.505, abs=0.01)
    assert baked["left_foot"][:, 2].min() == pytest.approx(0.02, abs=0.005)


def test_twist_bones_share_the_pronation(tmp_path):
    armature, _ = humanoid("unreal", extras=True)
    bake(bent(WALK), tmp_path)
    errors = [
        turn_errors(armature, bone, bent(WALK), "left_elbow").max()
        for bone in ("lowerarm_l", "lowerarm_twist_01_l", "hand_l")
    ]
    np.testing.assert_allclose(errors, np.degrees([1.2, 0.6, 0]), atol=1)


def test_connected_hips_and_bones_that_do_not_inherit(tmp_path):
    armature, joints = humanoid(root=True)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones["root"].tail = bones[joints["pelvis"]].head
    bones[joints["pelvis"]].use_connect = True
    bones["root"].use_local_location = bones[joints["left_shoulder"]].use_inherit_rotation = False
    bpy.ops.object.mode_set(mode="POSE")
    bake(bent(WALK), tmp_path)
    assert limb_errors(armature, joints, bent(WALK))[2:4].max() < 0.1
    assert slide(armature, joints, WALK) < 0.3


def test_an_imported_bvh_takes_another_motion(tmp_path):
    export(stroll(1, height=1.5), tmp_path / "other.bvh")
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "other.bvh"))
    bake(WALK, tmp_path, lock_feet=False)
    assert limb_errors(bpy.context.object, dict(zip(JOINTS, JOINTS, strict=True)), WALK).max() < 0.1


@pytest.mark.parametrize(
    ("mode", "switches", "limit"),
    [
        ("fk", {}, 0.1),
        ("ik", {"IK_FK": 1.0}, 1),
        ("both", {}, 1),
        ("both", {"IK_FK": 1.0, "FK_limb_follow": 0.6, "head_follow": 0.3}, 0.1),
        ("both", {"pole_vector": True, "IK_parent": 2, "pole_parent": 1}, 1),
    ],
)
def test_rigify_follows_through_fk_and_ik(tmp_path, mode, switches, limit):
    armature, joints = rigify()
    for bone in armature.pose.bones:
        for name in switches.keys() & bone.keys():
            bone[name] = switches[name]
    armature.pose.bones["chest"].rotation_quaternion = (0.9, 0.4, 0, 0)  # left over from posing
    armature.update_tag()
    bake(bent(WALK), tmp_path, lock_feet=False, rigify=mode)
    assert limb_errors(armature, joints, bent(WALK)).max() < limit
    for joint in ("head", "left_wrist", "right_ankle"):
        assert turn_errors(armature, joints[joint], bent(WALK), joint).max() < 0.5
    bake(WALK, tmp_path, lock_feet=True, root_motion="root")
    assert slide(armature, joints, WALK) < 0.5


def test_only_rigifys_controls_are_keyed_and_clearing_them_restores_the_rest_pose(tmp_path):
    armature, _ = rigify("human")
    everything = {bone.name: bone.name for bone in armature.pose.bones}
    rest, switches = play(armature, everything, [1]), dict(armature.pose.bones["thigh_parent.L"])
    action = bake(WALK, tmp_path)
    assert keyed_bones(action) >= {"torso", "thigh_fk.L", "foot_ik.L", "hand_ik.R"}
    assert not [name for name in keyed_bones(action) if name.startswith(("DEF-", "ORG-", "MCH-"))]
    bpy.context.scene.frame_set(100)
    armature.animation_data.action = None
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    np.testing.assert_allclose(list(play(armature, everything, [1]).values()), list(rest.values()), atol=1e-6)
    assert dict(armature.pose.bones["thigh_parent.L"]) == switches


@pytest.mark.parametrize("make", [rigify, lambda: humanoid(legs=0.6, awkward=True, matrix=imported_matrix())])
def test_live_posing_equals_the_bake_and_can_be_taken_back(tmp_path, make):
    armature, joints = make()
    rest = play(armature, joints, [1])
    retargeter, poser = LiveRetargeter(read_rig(armature), WALK.offsets), RigPoser(armature)
    for frame in range(150):
        poser.apply(retargeter.step(WALK.rotations[frame], WALK.translation[frame]))
    live = places(armature, joints, [1])
    poser.restore()
    np.testing.assert_allclose(list(play(armature, joints, [1]).values()), list(rest.values()), atol=1e-6)
    bake(WALK, tmp_path)
    np.testing.assert_allclose(list(places(armature, joints, [150]).values()), list(live.values()), atol=1e-4)


def test_a_mirrored_object_is_refused(tmp_path):
    humanoid()[0].scale.x = -1
    with pytest.raises(RuntimeError, match="scale is negative"):
        bake(WALK, tmp_path)
