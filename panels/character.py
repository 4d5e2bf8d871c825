"""The panel that shows the rig and its bone map."""

import bpy
from bpy.types import Context

from .layout import SidebarPanel, form, paragraph


class PNP_PT_character(SidebarPanel, bpy.types.Panel):
    bl_label = "Character"
    bl_order = 10

    def draw(self, context: Context) -> None:
        from ..core.retarget.bone_map import LABELS, REQUIRED
        from ..pnp_addon import rigs

        layout, armature = self.layout, rigs.active_armature(context)
        if armature is None:
            paragraph(layout, context, "Select any humanoid armature, or add the built-in one.")
        else:
            layout.label(text=armature.name, icon="OUTLINER_OB_ARMATURE", translate=False)
            mapped = rigs.shown_map(armature)
            if missing := [LABELS[joint] for joint in REQUIRED if joint not in mapped]:
                paragraph(layout, context, f"Set these in the bone map: {', '.join(missing)}.", "ERROR", alert=True)
        layout.operator("pnp.add_armature", icon="ADD")


class PNP_PT_bone_map(SidebarPanel, bpy.types.Panel):
    bl_label = "Bone Map"
    bl_parent_id = "PNP_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        from ..pnp_addon.rigs import active_armature

        return active_armature(context) is not None

    def draw(self, context: Context) -> None:
        from ..core.retarget.bone_map import LABELS
        from ..pnp_addon import rigs

        armature = rigs.active_armature(context)
        assert armature
        mapped = rigs.shown_map(armature)
        row = self.layout.row(align=True)
        row.operator("pnp.detect_bone_map" if armature.pnp_bone_map else "pnp.edit_bone_map")
        row.operator("pnp.load_bone_map", text="", icon="FILEBROWSER")
        row.operator("pnp.save_bone_map", text="", icon="FILE_TICK")
        if unmapped := [label for joint, label in LABELS.items() if joint not in mapped]:
            paragraph(self.layout, context, f"Unmapped: {', '.join(unmapped)}.")
        column = form(self.layout)
        for joint, label in LABELS.items():
            if entry := armature.pnp_bone_map.get(joint):
                column.prop_search(entry, "bone", armature.data, "bones", text=label)
            elif joint in mapped:
                row = column.split(factor=0.45)
                row.label(text=label)
                row.label(text=mapped[joint], icon="BONE_DATA", translate=False)


classes = (PNP_PT_character, PNP_PT_bone_map)
