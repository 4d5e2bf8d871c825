"""The panel that simulates sensors on an animated rig."""

import bpy
from bpy.types import Context

from .layout import SidebarPanel, form, job_button


class PNP_PT_virtual_sensors(SidebarPanel, bpy.types.Panel):
    bl_label = "Virtual Sensors"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 60

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("pnp.add_sensors", text="Add Six", icon="ADD")
        row.operator("pnp.add_sensors", text="Add All 17").dense = True
        column = form(self.layout)
        for name in ("profile", "rate", "seed"):
            column.prop(context.scene.pnp_virtual, name)
        job_button(self.layout, context, "pnp.export_log", "EXPORT")
        job_button(self.layout, context, "pnp.solve_back", "LOOP_BACK")


classes = (PNP_PT_virtual_sensors,)
