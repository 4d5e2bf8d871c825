import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core.biomechanics.projection import named_angles
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.sites import ALL_SITES
from bl_ext.user_default.pnp_mocap.core.synthesis.take import synthesize_take

WALK = stroll(3, still_s=0.5, wave_s=0.5)


def test_the_curves_play_the_angles_at_the_scenes_rate(tmp_path):
    WALK.save(tmp_path / "walk.npz")
    scene = bpy.context.scene
    scene.pnp.log_path, scene.render.fps, scene.frame_start = str(tmp_path / "walk.npz"), 30, 11
    assert bpy.ops.pnp.angle_curves() == {"FINISHED"}
    empty = scene.objects["walk angles"]
    assert empty.select_get() and tuple(empty.animation_data.action.frame_range) == (11, 131)
    scene.frame_set(71)
    for name, radians in named_angles(WALK).items():
        assert empty[name] == pytest.approx(np.degrees(radians[120]), abs=0.01)


def test_each_export_of_a_suit_gets_a_folder_of_its_own(tmp_path):
    synthesize_take(WALK, sites=ALL_SITES).save(tmp_path / "suit.npz")
    bpy.context.scene.pnp.log_path, bpy.context.scene.pnp.solver = str(tmp_path / "suit.npz"), "dense"
    for folder in ("suit-angles", "suit-angles-2"):
        assert bpy.ops.pnp.export_angles() == {"FINISHED"}
        assert {file.suffix for file in (tmp_path / folder).iterdir()} == {".mot", ".osim", ".sto", ".csv", ".html"}
    assert "chest_residual_deg" in (tmp_path / folder / "suit.csv").read_text()


def test_a_missing_log_is_named_and_adds_nothing(tmp_path):
    bpy.context.scene.pnp.log_path = str(tmp_path / "gone.csv")
    before = len(bpy.data.objects)
    with pytest.raises(RuntimeError, match=r"gone\.csv"):
        bpy.ops.pnp.angle_curves()
    assert len(bpy.data.objects) == before and not bpy.data.actions
