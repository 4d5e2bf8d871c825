"""The panel with the Bake button and its options."""

import bpy
from bpy.types import Context

from .layout import SidebarPanel, form, job_button


class PNP_PT_bake(SidebarPanel, bpy.types.Panel):
    bl_label = "Bake"
    bl_order = 30

    def draw(self, context: Context) -> None:
        column = form(self.layout)
        column.prop(context.scene.pnp_bake, "root_motion")
        column.prop(context.scene.pnp_bake, "lock_feet")
        job_button(self.layout, context, "pnp.bake", "ACTION")


class _BakeSubPanel(SidebarPanel):
    bl_parent_id = "PNP_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}


class PNP_PT_keys(_BakeSubPanel, bpy.types.Panel):
    bl_label = "Keys"

    def draw(self, context: Context) -> None:
        from ..pnp_addon.rigs import active_armature, is_rigify

        settings, column = context.scene.pnp_bake, form(self.layout)
        if (armature := active_armature(context)) and is_rigify(armature):
            column.prop(settings, "rigify")
        column.prop(settings, "smoothing")
        for switch, details in {
            "reduce_keys": ("max_angle_error", "max_distance_error"),
            "use_frames": ("first_frame", "last_frame"),
        }.items():
            column.prop(settings, switch)
            for name in details if getattr(settings, switch) else ():
                column.prop(settings, name)
        for name in ("use_rig_facing", "contact_markers", "push_to_nla", "extend_scene"):
            column.prop(settings, name)


class PNP_PT_body_parts(_BakeSubPanel, bpy.types.Panel):
    bl_label = "Body Parts"

    def draw(self, context: Context) -> None:
        self.layout.column(align=True).prop(context.scene.pnp_bake, "parts")


class PNP_PT_baked_action(_BakeSubPanel, bpy.types.Panel):
    bl_label = "Baked Action"

    @classmethod
    def poll(cls, context: Context) -> bool:
        from ..pnp_addon.recipes import KEY
        from ..pnp_addon.rigs import active_armature

        animation = (armature := active_armature(context)) and armature.animation_data
        return bool(animation and animation.action and KEY in animation.action)

    def draw(self, context: Context) -> None:
        self.layout.operator("pnp.recall_settings", icon="RECOVER_LAST")
        job_button(self.layout, context, "pnp.bake_again", "FILE_REFRESH")


classes = (PNP_PT_bake, PNP_PT_keys, PNP_PT_body_parts, PNP_PT_baked_action)
