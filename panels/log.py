"""The panel that picks a log and says how to solve it."""

import bpy
from bpy.types import Context

from .layout import SidebarPanel, form


class PNP_PT_log(SidebarPanel, bpy.types.Panel):
    bl_label = "Log"
    bl_order = 20

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.pnp, "log_path", text="")
        form(self.layout).prop(context.scene.pnp, "height")


classes = (PNP_PT_log,)
