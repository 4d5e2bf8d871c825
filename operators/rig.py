"""Adding the built-in rig, and editing a rig's bone map."""

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..pnp_addon.settings import absolute_path
from .base import ArmatureOperator, FileOperator, reports_errors


class PNP_OT_add_armature(bpy.types.Operator):
    """Add the built-in rig and its mannequin, as tall as the performer"""

    bl_idname = "pnp.add_armature"
    bl_label = "Add Mannequin"
    bl_options = {"REGISTER", "UNDO"}

    @reports_errors
    def execute(self, context: Context) -> None:
        from ..core.body.skeleton import rest_offsets
        from ..pnp_addon.builtin_rig import add_armature

        add_armature(context, rest_offsets(context.scene.pnp.height))


class PNP_OT_edit_bone_map(ArmatureOperator, bpy.types.Operator):
    """Choose the bones yourself, starting from those detected"""

    bl_idname = "pnp.edit_bone_map"
    bl_label = "Edit"

    @reports_errors
    def execute(self, context: Context) -> None:
        from ..pnp_addon import rigs

        armature = self.armature(context)
        rigs.set_edited_map(armature, rigs.shown_map(armature))


class PNP_OT_detect_bone_map(ArmatureOperator, bpy.types.Operator):
    """Forget the edited map, and find the bones by their names and the rig's shape"""

    bl_idname = "pnp.detect_bone_map"
    bl_label = "Detect"

    @reports_errors
    def execute(self, context: Context) -> None:
        self.armature(context).pnp_bone_map.clear()


class _PresetOperator(FileOperator, ArmatureOperator):
    filepath: StringProperty(description="The bone map's file", subtype="FILE_PATH")
    filter_glob: StringProperty(description="The files to list", default="*.json", options={"HIDDEN"})


class PNP_OT_save_bone_map(_PresetOperator, bpy.types.Operator):
    """Save the map as a preset for other rigs with the same bone names"""

    bl_idname = "pnp.save_bone_map"
    bl_label = "Save Preset"

    check_existing: BoolProperty(description="Warn before replacing a file", default=True, options={"HIDDEN"})

    def suggested_path(self, context: Context) -> str:
        return "bone_map.json"

    @reports_errors
    def execute(self, context: Context) -> None:
        from ..core.retarget.bone_map import save_preset
        from ..pnp_addon.rigs import shown_map

        save_preset(shown_map(self.armature(context)), absolute_path(self.filepath))


class PNP_OT_load_bone_map(_PresetOperator, bpy.types.Operator):
    """Use a saved bone map"""

    bl_idname = "pnp.load_bone_map"
    bl_label = "Load Preset"

    @reports_errors
    def execute(self, context: Context) -> None:
        from ..core.retarget.bone_map import load_preset
        from ..pnp_addon.rigs import set_edited_map

        set_edited_map(self.armature(context), load_preset(absolute_path(self.filepath)))


classes = (
    PNP_OT_add_armature,
    PNP_OT_edit_bone_map,
    PNP_OT_detect_bone_map,
    PNP_OT_save_bone_map,
    PNP_OT_load_bone_map,
)
