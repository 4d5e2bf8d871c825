"""Our BVH, read by Blender's own importer with its default axes."""

from dataclasses import replace
from importlib import import_module

import bpy
import numpy as np
import pytest
from installation import PACKAGE


@pytest.mark.parametrize(("unit", "scale"), [("m", 1), ("cm", 0.01)])
def test_bvh_reimports_within_a_millimetre(unit, scale, tmp_path):
    formats, quaternions, choreography, skeleton = (
        import_module(f"{PACKAGE}.core.{name}")
        for name in ("export.formats", "quaternions", "body.choreography", "body.skeleton")
    )
    walk = choreography.stroll(6, still_s=1).resampled(30)
    contorted = quaternions.normalize(np.random.default_rng(0).normal(size=walk.rotations[200:].shape))
    motion = replace(walk, rotations=np.concatenate([walk.rotations[:200], contorted]))
    formats.export(motion, tmp_path / "walk.bvh", formats.ExportSettings(unit))

    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "walk.bvh"), global_scale=scale, update_scene_fps=True)
    rig, scene = bpy.context.object, bpy.context.scene
    imported = []
    for frame in range(len(motion)):
        scene.frame_set(1 + frame)
        imported.append([rig.matrix_world @ rig.pose.bones[name].head for name in skeleton.JOINTS])
    error = np.linalg.norm(imported - motion.world()[1], axis=-1).max()
    print(f"largest error: {1000 * error:.3f} mm")
    assert error < 0.001
    assert scene.render.fps / scene.render.fps_base == pytest.approx(30)
