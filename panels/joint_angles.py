"""The panel that turns the chosen log into joint angles."""

import bpy
from bpy.types import Context

from .layout import SidebarPanel, form, job_button


class PNP_PT_joint_angles(SidebarPanel, bpy.types.Panel):
    bl_label = "Joint Angles"
    bl_order = 50
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        job_button(self.layout, context, "pnp.angle_curves", "GRAPH")
        form(self.layout).prop(context.scene.pnp_angles, "folder")
        job_button(self.layout, context, "pnp.export_angles", "EXPORT")


classes = (PNP_PT_joint_angles,)
