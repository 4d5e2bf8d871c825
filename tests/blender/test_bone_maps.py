import json
from dataclasses import replace

import addon_utils
import bpy
import pytest
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.retarget.bone_map import detect
from bl_ext.user_default.pnp_mocap.pnp_addon import rigs
from characters import NAMINGS, bake, humanoid, imported_matrix, keyed_bones, rigify

STEP = stroll(1, still_s=0, wave_s=0)


def anonymous(rig):
    """The same rig with numbers for names, and the way back."""
    numbers = {name: f"Bone.{index:03}" for index, name in enumerate(sorted(rig.bones, key=lambda name: name[::-1]))}
    bones = {numbers[name]: replace(bone, parent=numbers.get(bone.parent)) for name, bone in rig.bones.items()}
    return replace(rig, bones=bones, bone_map={}), {number: name for name, number in numbers.items()}


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("extras", [False, True])
def test_rigs_map_with_no_clicks_by_name_and_by_shape_alone(naming, extras):
    armature, joints = humanoid(naming, root=extras, extras=extras, matrix=imported_matrix())
    rig = rigs.read_rig(armature)
    assert rig.bone_map.items() >= joints.items()
    assert rig.bone_map.get("root") == ("root" if extras else None)
    nameless, names = anonymous(rig)
    assert {joint: names[bone] for joint, bone in detect(nameless).items()} == rig.bone_map


@pytest.mark.parametrize("shape", [{"arm_drop": 0}, {"arm_drop": 80}, {"legs": 0.4}, {"legs": 1.5}])
def test_the_shape_tells_whatever_the_pose_and_proportions(shape):
    armature, joints = humanoid("unknown", extras=True, **shape)
    assert rigs.shown_map(armature).items() >= joints.items()


def test_the_shape_tells_on_a_rig_that_lies_on_its_back():
    armature, joints = humanoid("unknown", extras=True, matrix=imported_matrix())
    armature.matrix_world.identity()
    assert rigs.shown_map(armature).items() >= joints.items()


@pytest.mark.parametrize("metarig", ["basic_human", "human"])
def test_rigify_maps_to_its_controls(metarig):
    mapped = rigs.read_rig(rigify(metarig)[0]).bone_map
    expected = {"root": "root", "pelvis": "torso", "neck": "neck", "head": "head", "spine3": "spine_fk.003"}
    expected |= {"left_hip": "thigh_fk.L", "right_wrist": "hand_fk.R", "left_collar": "shoulder.L"}
    assert mapped.items() >= expected.items()


def test_a_metarig_maps_although_its_head_is_called_spine():
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    rig = rigs.read_rig(bpy.context.object)
    expected = {"pelvis": "spine", "spine3": "spine.003", "neck": "spine.004", "head": "spine.006"}
    assert rig.bone_map.items() >= expected.items()
    nameless, names = anonymous(rig)
    assert {joint: names[bone] for joint, bone in detect(nameless).items()} == rig.bone_map


def test_an_edited_map_is_used_until_it_is_detected_again(tmp_path):
    armature, joints = humanoid()
    bpy.ops.pnp.edit_bone_map()
    armature.pnp_bone_map["left_foot"].bone = ""
    assert joints["left_foot"] not in keyed_bones(bake(STEP, tmp_path))
    bpy.ops.pnp.detect_bone_map()
    assert joints["left_foot"] in keyed_bones(bake(STEP, tmp_path))


@pytest.mark.parametrize(
    ("joint", "bone", "message"),
    [
        ("left_knee", "", "No bone is mapped as Left Lower Leg"),
        ("head", "Skull", "'Skull' as Head, and the rig has no such bone"),
        ("head", "mixamorig7:Neck", "in the bone map 2 times"),
        ("left_knee", "tail2", "is not under"),
    ],
)
def test_a_wrong_map_is_refused_by_name(tmp_path, joint, bone, message):
    armature, _ = humanoid(extras=True)
    bpy.ops.pnp.edit_bone_map()
    armature.pnp_bone_map[joint].bone = bone
    with pytest.raises(RuntimeError, match=message):
        bake(STEP, tmp_path)
    assert not bpy.data.actions


def test_an_armature_that_is_no_humanoid_is_refused(tmp_path):
    bpy.ops.object.armature_add()
    with pytest.raises(RuntimeError, match="No bone is mapped as Hips, Left Thigh"):
        bake(STEP, tmp_path)


def test_a_preset_carries_a_map_to_another_rig(tmp_path):
    first, _ = humanoid("unknown")
    bpy.ops.pnp.edit_bone_map()
    first.pnp_bone_map["neck"].bone = ""
    bpy.ops.pnp.save_bone_map(filepath=str(tmp_path / "map.json"))
    second, _ = humanoid("unknown")
    bpy.ops.pnp.load_bone_map(filepath=str(tmp_path / "map.json"))
    assert rigs.shown_map(second) == rigs.shown_map(first)
    assert "neck" not in rigs.shown_map(second)


@pytest.mark.parametrize(
    ("text", "message"),
    [(json.dumps({"version": 2, "bones": {}}), "version 2"), ("[]", "no 'bones' table"), ("{", "not a bone map")],
)
def test_a_bad_preset_is_refused(tmp_path, text, message):
    humanoid()
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.pnp.load_bone_map(filepath=str(tmp_path / "map.json"))
