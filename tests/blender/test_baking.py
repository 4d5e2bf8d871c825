import json
from dataclasses import replace
from math import radians

import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core import quaternions
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.skeleton import JOINT, JOINTS
from bl_ext.user_default.pnp_mocap.core.logs.recording_csv import write_recording
from bl_ext.user_default.pnp_mocap.core.synthesis.recording import synthesize_recording
from characters import ROTATION_MODES, bake, curves, humanoid, keyed_bones, keys, limb_errors, places
from installation import empty_file

WALK = stroll(4, still_s=0.3, wave_s=0)
FRAMES = np.arange(1, len(WALK), 20)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "walk.csv"
    write_recording(synthesize_recording(stroll(wave_s=0)), path)
    return path


def all_keys(action):
    return [(curve.data_path, curve.array_index, keys(curve).tolist()) for curve in curves(action)]


def test_a_log_becomes_a_mannequin_that_walks(log):
    bpy.ops.pnp.add_armature()
    armature, scene = bpy.context.object, bpy.context.scene
    scene.render.fps, scene.pnp.log_path = 60, str(log)
    assert bpy.ops.pnp.bake() == {"FINISHED"}
    assert armature.animation_data.action.name == "walk"
    assert limb_errors(armature, dict(zip(JOINTS, JOINTS, strict=True)), stroll(wave_s=0)).mean() < 15
    scene.frame_set(scene.frame_end)
    mesh = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    vertices = np.array([vertex.co for vertex in mesh.vertices])
    assert np.linalg.norm(vertices.mean(0)[:2]) > 4
    assert np.ptp(vertices[:, 2]) == pytest.approx(1.75, abs=0.1)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: [row for row in rows if "left_lower_leg" not in row], "left_lower_leg|left lower leg"),
        (lambda rows: rows[:1] + rows[1500:3500], "still"),
        (lambda rows: ["\0\1\2"], "bad.csv"),
    ],
)
def test_a_bad_log_changes_nothing_and_its_message_stays_in_the_panel(log, tmp_path, damage, message):
    (tmp_path / "bad.csv").write_text("\n".join(damage(log.read_text().splitlines())))
    bpy.ops.pnp.add_armature()
    with pytest.raises(RuntimeError, match=message) as raised:
        bpy.ops.pnp.bake(filepath=str(tmp_path / "bad.csv"))
    shown = bpy.context.window_manager.pnp_status.messages[0]
    assert shown.is_error and shown.text in str(raised.value)
    assert not bpy.data.actions


def test_what_is_missing_is_named(tmp_path):
    with pytest.raises(RuntimeError, match="No armature"):
        bpy.ops.pnp.bake(filepath="walk.csv")
    bpy.ops.pnp.add_armature()
    with pytest.raises(RuntimeError, match="No log is chosen"):
        bpy.ops.pnp.bake()
    with pytest.raises(RuntimeError, match=r"nowhere\.csv"):
        bpy.ops.pnp.bake(filepath=str(tmp_path / "nowhere.csv"))


@pytest.mark.parametrize("fps", [(24, 1), (30, 1.001), (60, 1), (120, 1)])
def test_ten_seconds_last_ten_seconds_from_the_scenes_start(tmp_path, fps):
    motion = stroll(9.5, still_s=0.5, wave_s=0)
    bpy.ops.pnp.add_armature()
    scene = bpy.context.scene
    scene.frame_start, rate = 101, fps[0] / fps[1]
    first, last = bake(motion, tmp_path, fps=fps, lock_feet=False).frame_range
    assert (first, scene.frame_end) == (101, last)
    assert (last - first) / rate == pytest.approx(10, abs=0.5 / rate)
    assert (scene.render.fps, scene.render.fps_base) == pytest.approx(fps)
    halfway = places(bpy.context.object, {"pelvis": "pelvis"}, [101 + 5 * rate])["pelvis"][0]
    np.testing.assert_allclose(halfway, motion.translation[300], atol=1e-3)


@pytest.mark.parametrize("mode", ROTATION_MODES)
def test_three_full_turns_bake_without_a_flip_in_the_bones_own_mode(tmp_path, mode):
    spin = stroll(0, still_s=4, wave_s=0)
    spin.rotations[:, 0] = quaternions.about("z", np.linspace(0, 6 * np.pi, len(spin)))
    armature, joints = humanoid(arm_drop=0)
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    action = bake(spin, tmp_path, lock_feet=False)
    assert {bone.rotation_mode for bone in armature.pose.bones} == {mode}
    for curve in curves(action):
        assert curve.data_path.startswith(f'pose.bones["{curve.group.name}"]')
        assert np.abs(np.diff(keys(curve)[:, 1])).max() < 0.1
    between_keys = places(armature, joints, np.arange(1.5, len(spin), 3))
    across = between_keys["left_hip"] - between_keys["right_hip"]
    np.testing.assert_allclose(np.diff(np.unwrap(np.arctan2(across[:, 1], across[:, 0]))), 18 * np.pi / 240, atol=1e-3)


def test_other_actions_and_constraints_survive_a_bake_and_a_save(tmp_path):
    armature, joints = humanoid()
    head = armature.pose.bones[joints["head"]]
    head.constraints.new("DAMPED_TRACK")
    head.keyframe_insert("rotation_quaternion", frame=5)
    earlier = armature.animation_data.action
    earlier.name, before = "take", all_keys(earlier)
    assert bake(WALK, tmp_path) != earlier
    assert any("Constraints on mixamorig7:Head" in m.text for m in bpy.context.window_manager.pnp_status.messages)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert all_keys(bpy.data.actions["take"]) == before
    assert bpy.data.objects["mixamo"].pose.bones[joints["head"]].constraints[0].enabled


def test_a_library_override_takes_a_bake_and_a_plain_link_is_refused(tmp_path):
    armature, joints = humanoid(awkward=True)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {armature})
    library = (tmp_path / "library.blend").read_bytes()
    empty_file()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["mixamo"]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.collection.objects.link(linked.objects[0])
    with pytest.raises(RuntimeError, match="Library Override"):
        bake(WALK, tmp_path)
    layer.objects.active = linked.objects[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    bpy.ops.pnp.edit_bone_map()
    bake(WALK, tmp_path, lock_feet=False)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert bpy.context.object.override_library
    assert bpy.context.object.pnp_bone_map["head"].bone == joints["head"]
    assert limb_errors(bpy.context.object, joints, WALK).max() < 0.1
    assert (tmp_path / "library.blend").read_bytes() == library


def test_travel_goes_on_the_hips_or_the_root_or_nowhere(tmp_path):
    armature, joints = humanoid(root=True)
    results = {}
    for mode in ("root", "hips", "in-place"):
        bake(WALK, tmp_path, root_motion=mode)
        results[mode] = places(armature, joints | {"root": "root"}, FRAMES)
    root = results["root"].pop("root")
    assert not results["hips"]["root"].any() and not root[:, 2].any() and root[-1, 1] < -2
    for joint, path in results["root"].items():
        np.testing.assert_allclose(path, results["hips"][joint], atol=1e-4)
        np.testing.assert_allclose(path - root, results["in-place"][joint], atol=1e-4)
    assert np.abs(results["in-place"]["pelvis"][:, :2]).max() < 0.1


def test_root_motion_needs_a_root(tmp_path):
    humanoid()
    with pytest.raises(RuntimeError, match="no root bone"):
        bake(WALK, tmp_path, root_motion="root")


def test_chosen_frames_and_parts_get_the_same_keys_and_the_rest_get_none(tmp_path):
    _, joints = humanoid()
    whole = {(path, index): values for path, index, values in all_keys(bake(WALK, tmp_path))}
    action = bake(WALK, tmp_path, parts={"left_arm"}, use_frames=True, first_frame=50, last_frame=80)
    assert keyed_bones(action) == {joints[f"left_{joint}"] for joint in ("collar", "shoulder", "elbow", "wrist")}
    for path, index, values in all_keys(action):
        np.testing.assert_allclose(values, whole[path, index][49:80], atol=1e-6)
    with pytest.raises(RuntimeError, match="not in the take"):
        bake(WALK, tmp_path, first_frame=900, last_frame=950)


def test_smoothing_removes_jitter_and_keeps_the_walk(tmp_path):
    noise = quaternions.from_rotvec(np.random.default_rng(0).normal(0, 0.04, (len(WALK), 22, 3)))
    shaky = replace(WALK, rotations=quaternions.multiply(WALK.rotations, noise))
    armature, joints = humanoid()
    errors = []
    for seconds in (0, 0.03):
        bake(shaky, tmp_path, smoothing=seconds, lock_feet=False)
        errors.append(limb_errors(armature, joints, WALK).mean())
    assert errors[1] < errors[0] / 2


def test_reduced_keys_stay_within_the_stated_errors(tmp_path):
    armature, _ = humanoid(awkward=True)
    counts, poses = [], []
    for reduce in (False, True):
        action = bake(WALK, tmp_path, reduce_keys=reduce, max_angle_error=radians(1), max_distance_error=0.003)
        counts.append(sum(len(curve.keyframe_points) for curve in curves(action)))
        poses.append([])
        for frame in range(1, len(WALK) + 1):
            bpy.context.scene.frame_set(frame)
            poses[-1].append([bone.matrix_basis.copy() for bone in armature.pose.bones])
    poses = np.array(poses)
    assert counts[1] < counts[0] / 5
    assert np.degrees(quaternions.angle_between(*quaternions.from_matrix(poses[..., :3, :3]))).max() <= 1
    assert np.linalg.norm(np.subtract(*poses[..., :3, 3]), axis=-1).max() <= 0.003


def test_contact_markers_fall_where_each_foot_lands(tmp_path):
    humanoid()
    markers = bake(WALK, tmp_path, contact_markers=True).pose_markers
    assert not bpy.context.scene.timeline_markers
    toes = WALK.world()[1][:, [JOINT["left_foot"], JOINT["right_foot"]], 2]
    for side, heights in zip(("left", "right"), toes.T, strict=True):
        landings = np.flatnonzero(np.diff((heights > heights[0] + 0.02).astype(int)) < 0) + 1
        marked = np.array([marker.frame for marker in markers if marker.name == f"{side} foot"])
        assert len(marked) == len(landings) >= 2
        assert np.abs(marked[:, None] - landings).min(1).max() <= 10


def test_push_to_nla_plays_the_take_from_a_new_track(tmp_path):
    armature, joints = humanoid()
    assert bake(WALK, tmp_path, push_to_nla=True, lock_feet=False) is None
    assert [track.strips[0].action.name for track in armature.animation_data.nla_tracks] == ["take"]
    assert limb_errors(armature, joints, WALK).max() < 0.1


def test_an_action_can_be_baked_again_after_its_project_has_moved(tmp_path):
    (project := tmp_path / "project").mkdir()
    humanoid()
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "shot.blend"))
    bpy.ops.pnp.add_heading(site="head")
    bpy.context.scene.pnp.headings["head"].angle = 0.5
    first = all_keys(bake(WALK, project, smoothing=0.05, parts={"spine", "hips"}, reduce_keys=True))
    bpy.ops.pnp.remove_heading(site="head")
    for name in ("smoothing", "parts", "reduce_keys"):
        bpy.context.scene.pnp_bake.property_unset(name)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(project.rename(tmp_path / "moved") / "shot.blend"))

    bpy.ops.pnp.bake_again()
    bpy.ops.pnp.recall_settings()
    assert bpy.context.scene.pnp.headings["head"].angle == pytest.approx(0.5)
    bpy.ops.pnp.bake()
    assert [all_keys(action) for action in bpy.data.actions] == [first] * 3


def test_settings_from_a_later_release_are_refused(tmp_path):
    humanoid()
    action = bake(WALK, tmp_path)
    action["pnp_mocap"] = json.dumps(json.loads(action["pnp_mocap"]) | {"version": 2})
    with pytest.raises(RuntimeError, match="version 2"):
        bpy.ops.pnp.bake_again()


def test_a_real_recording_bakes_into_a_walk_that_goes_the_way_it_faces(reference_data):
    bpy.ops.pnp.add_armature()
    bpy.ops.pnp.bake(filepath=str(reference_data / "real" / "palermo.raw.csv"))
    baked = places(bpy.context.object, {name: name for name in JOINTS[:3]}, range(1, bpy.context.scene.frame_end, 12))
    steps = np.diff(baked["pelvis"], axis=0)[:, :2]
    forward = quaternions.normalize(np.cross(baked["left_hip"] - baked["right_hip"], (0, 0, 1)))[1:, :2]
    assert (steps * forward).sum() > 0.8 * np.linalg.norm(steps, axis=1).sum() > 2
