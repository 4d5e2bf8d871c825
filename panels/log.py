"""The panel that picks a log and says how to solve it."""

import bpy
from bpy.types import Context

from .layout import SidebarPanel, form


class PNP_PT_log(SidebarPanel, bpy.types.Panel):
    bl_label = "Log"
    bl_order = 20

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.pnp, "log_path", text="", placeholder="Sensor log or motion")
        form(self.layout).prop(context.scene.pnp, "height")


class PNP_PT_calibration(SidebarPanel, bpy.types.Panel):
    bl_label = "Calibration"
    bl_parent_id = "PNP_PT_log"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    def draw(self, context: Context) -> None:
        settings, column = context.scene.pnp, form(self.layout)
        still_pose = column.column()
        still_pose.active = not settings.calibration_file
        still_pose.prop(settings, "calibration")
        still_pose.prop(settings, "use_calibration_time")
        if settings.use_calibration_time:
            still_pose.row().prop(settings, "calibration_time")
        column.prop(settings, "calibration_file")
        column.operator("pnp.save_calibration", icon="FILE_TICK")
        column.separator()
        for heading in settings.headings:
            row = column.row(align=True)
            row.prop(heading, "angle", text=heading.name.replace("_", " ").title())
            row.operator("pnp.remove_heading", text="", icon="X").site = heading.name
        column.operator_menu_enum("pnp.add_heading", "site")


class PNP_PT_solver(SidebarPanel, bpy.types.Panel):
    bl_label = "Solver"
    bl_parent_id = "PNP_PT_log"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 2

    def draw(self, context: Context) -> None:
        column = form(self.layout)
        for name in ("solver", "flat_floor", "joint_limits"):
            column.prop(context.scene.pnp, name)


classes = (PNP_PT_log, PNP_PT_calibration, PNP_PT_solver)
