import hashlib

import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.motion import Motion
from bl_ext.user_default.pnp_mocap.core.body.skeleton import JOINTS
from bl_ext.user_default.pnp_mocap.pnp_addon.command_line import main
from characters import bake, humanoid, imported_matrix, limb_errors, places, rigify
from installation import empty_file

WALK = stroll(2, still_s=0, wave_s=0, height=1.6)
BUILT_IN = dict(zip(JOINTS, JOINTS, strict=True))


@pytest.fixture
def take(tmp_path):
    (tmp_path / "takes").mkdir()
    WALK.save(tmp_path / "takes" / "walk.npz")
    return tmp_path / "takes" / "walk.npz"


def convert(*arguments):
    return main(["convert", *map(str, arguments)])


def reimported(path, joints, seconds):
    """(J, T, 3) places of the joints in a file, at times from its start."""
    empty_file()
    scene = bpy.context.scene
    scene.render.fps = 60
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        importers = {
            ".fbx": bpy.ops.import_scene.fbx,
            ".glb": bpy.ops.import_scene.gltf,
            ".bvh": bpy.ops.import_anim.bvh,
        }
        importers[path.suffix](filepath=str(path), **{"update_scene_fps": True} if path.suffix == ".bvh" else {})
    scene = bpy.context.scene
    (armature,) = (
        obj for obj in scene.objects if obj.type == "ARMATURE" and obj.animation_data and obj.animation_data.action
    )
    first, last = armature.animation_data.action.frame_range
    # The FBX importer counts its frames at the whole part of the rate.
    rate = scene.render.fps / (1 if path.suffix == ".fbx" else scene.render.fps_base)
    assert (last - first) / rate == pytest.approx(WALK.duration, abs=1 / 29)
    return np.array(list(places(armature, joints, first + seconds * rate).values()))


@pytest.mark.parametrize("fps", [60, 29.97])
def test_every_export_reimports_within_a_millimetre(take, tmp_path, fps):
    assert convert(take, "-o", tmp_path, "--format", "blend,fbx,glb,bvh", "--no-lock-feet", "--fps", fps) == 0
    seconds = np.arange(0, 59, 4) / fps
    expected = WALK.sampled(seconds, fps).world()[1].swapaxes(0, 1)
    for extension in ("blend", "fbx", "glb", "bvh"):
        found = reimported(tmp_path / f"walk.{extension}", BUILT_IN, seconds)
        assert np.linalg.norm(found - expected, axis=-1).max() < 1e-3, extension
        for mesh in (obj for obj in bpy.context.scene.objects if obj.type == "MESH" and extension != "bvh"):
            if mesh.find_armature():
                skinned = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
                surface = np.array([mesh.matrix_world @ vertex.co for vertex in skinned.data.vertices])
                assert np.linalg.norm(surface - expected[:, None, -1], axis=-1).min(1).max() < 0.15, extension
                break
        else:
            assert extension == "bvh", f"the {extension} has no skinned mesh"


@pytest.mark.parametrize("make", [rigify, humanoid, lambda: humanoid(awkward=True, matrix=imported_matrix())])
def test_a_users_rig_reimports_within_a_millimetre(take, tmp_path, make):
    armature, joints = make()
    seconds = np.arange(0, 120, 12) / 60
    bake(WALK, tmp_path, rigify="fk")
    expected = np.array(list(places(armature, joints, 1 + 60 * seconds).values()))
    bake(stroll(1), tmp_path, rigify="both")  # an action of the user's, which must not be exported
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    assert convert(take, "-o", tmp_path / "out", "--format", "fbx,glb") == 0
    for extension in ("fbx", "glb"):
        found = reimported(tmp_path / "out" / f"walk.{extension}", joints, seconds)
        assert np.linalg.norm(found - expected, axis=-1).max() < 1e-3, extension
        assert len(bpy.data.actions) == 1


def test_a_batch_bakes_each_log_alone_onto_the_named_rig_and_resumes(take, tmp_path, capfd):
    humanoid("vroid")
    _, joints = humanoid()
    bpy.context.scene.render.fps = 60
    rig_file = tmp_path / "rig.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(rig_file))
    digest = hashlib.sha256(rig_file.read_bytes()).digest()
    stroll(1).save(take.with_name("other.npz"))
    take.with_name("broken.csv").write_text("not a log")
    arguments = take.parent, "-o", tmp_path / "out", "--no-lock-feet"

    assert convert(*arguments) == 1
    assert "--armature one of: vroid, mixamo" in capfd.readouterr().err
    assert convert(*arguments, "--armature", "mixamo", "--jobs", 2) == 1
    assert "2 converted, 0 already done, 1 failed" in capfd.readouterr().out
    assert convert(*arguments, "--armature", "mixamo") == 1
    assert "0 converted, 2 already done, 1 failed" in capfd.readouterr().out
    assert convert(take, "-o", rig_file, "--armature", "mixamo", "--overwrite") == 1
    assert hashlib.sha256(rig_file.read_bytes()).digest() == digest

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "walk.blend"))
    assert bpy.data.actions.keys() == ["walk"]
    assert limb_errors(bpy.data.objects["mixamo"], joints, WALK).max() < 0.1


def test_a_rigs_relative_paths_still_hold_in_the_output(take, tmp_path):
    humanoid()
    image = bpy.data.images.new("skin", 4, 4)
    image.source, image.filepath, image.use_fake_user = "FILE", "//skin.png", True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"), relative_remap=False)
    assert convert(take, "-o", tmp_path / "deep" / "walk.blend") == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "deep" / "walk.blend"))
    assert bpy.path.abspath(bpy.data.images["skin"].filepath) == str(tmp_path / "skin.png")


def test_the_plain_formats_and_exit_statuses_are_the_same_as_outside(take, tmp_path):
    assert convert(take, "-o", tmp_path / "copy.npz") == 0
    assert len(Motion.load(tmp_path / "copy.npz")) == len(WALK)
    assert convert(take, "-o", tmp_path / "a.blend", "--armature", "Nobody") == 1
    assert convert(take, "-o", tmp_path / "a.blend", "--parts", "wings") == 2
    assert main(["dance"]) == 2
    assert not (tmp_path / "a.blend").exists()


def test_the_demo_writes_a_blend_and_renders_it(tmp_path):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    pixels = np.array(bpy.data.images.load(str(tmp_path / "walk.render.png")).pixels).reshape(-1, 4)
    is_wood = pixels[:, 0] > 1.15 * pixels[:, 2]
    assert 0.02 < is_wood.mean() < 0.5
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "walk.blend"))
    assert bpy.data.objects["PNP Rig"].animation_data.action.name == "walk"
