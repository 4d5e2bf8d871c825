"""Writing a baked character through Blender. These change the open scene, so they are for headless use."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import addon_utils
import bpy
from bpy.types import Action, Object

from . import actions
from .rigs import is_rigify


def write_blend(path: Path, armature: Object, action: Action) -> None:
    with quiet():
        if bpy.data.filepath:
            bpy.ops.file.make_paths_absolute()  # the file is moved after it is written
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, relative_remap=False, compress=True)


def write_fbx(path: Path, armature: Object, action: Action) -> None:
    with _exporting("io_scene_fbx", armature, action):
        bpy.context.scene.name = action.name  # it names the take
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            add_leaf_bones=False,
            use_armature_deform_only=is_rigify(armature),
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
        )


def write_glb(path: Path, armature: Object, action: Action) -> None:
    with _exporting("io_scene_gltf2", armature, action):
        # The exporter multiplies by the base where it should divide, which would play 29.97 fps at 30.03.
        bpy.context.scene.render.fps_base = 1 / bpy.context.scene.render.fps_base
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            export_format="GLB",
            use_selection=True,
            use_active_scene=True,
            export_def_bones=is_rigify(armature),
            export_animation_mode="ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=action.name,
            export_anim_slide_to_zero=True,
            export_frame_range=True,
            export_force_sampling=not _keys_tell_all(armature),
        )


def _keys_tell_all(armature: Object) -> bool:
    """Whether the curves mean the same in glTF. Copying them is three times as fast as playing them."""
    animation = armature.animation_data
    return not (armature.constraints or animation.drivers or animation.nla_tracks) and all(
        bone.rotation_mode == "QUATERNION"
        and not bone.constraints
        and bone.bone.use_inherit_rotation
        and bone.bone.use_local_location
        and bone.bone.inherit_scale == "FULL"
        for bone in armature.pose.bones
    )


@contextmanager
def _exporting(exporter: str, armature: Object, action: Action) -> Iterator[None]:
    """Select the character alone, and make the scene as long as the action."""
    context = bpy.context
    addon_utils.enable(exporter, default_set=True)
    actions.assign(armature, action)
    context.scene.frame_start, context.scene.frame_end = map(round, action.frame_range)
    armature.hide_viewport = armature.hide_select = False
    armature.hide_set(False)
    context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="OBJECT")
    character = {armature, *armature.children_recursive}
    for obj in context.view_layer.objects:
        obj.select_set(obj in character or obj.find_armature() == armature)
    _stop_deforming(armature)
    with quiet():
        yield


def _stop_deforming(armature: Object) -> None:
    """The exporters step through every frame for the bones alone. Skinning there would be half of their time."""
    followed = {getattr(constraint, "target", None) for bone in armature.pose.bones for constraint in bone.constraints}
    for obj in set(bpy.context.selected_objects) - followed:
        for modifier in obj.modifiers:
            if modifier.type == "ARMATURE":
                modifier.show_viewport = False


@contextmanager
def quiet() -> Iterator[None]:
    """Drop what Blender and its exporters print on standard output, from C as well."""
    sys.stdout.flush()
    saved = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
