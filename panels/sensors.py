"""The panels that list a log's sensors and faults, and edit its column map."""

import bpy
from bpy.types import Context, UILayout

from ..pnp_addon.sensor_settings import QUANTITIES, PNP_SensorSettings
from .layout import SidebarPanel, form, job_button, paragraph

_ICONS = {"note": "INFO", "corrected": "CHECKMARK", "warning": "ERROR", "stop": "CANCEL"}
_QUANTITY_LABELS = {quantity: label for quantity, label, _ in QUANTITIES}


class PNP_PT_sensors(SidebarPanel, bpy.types.Panel):
    bl_label = "Sensors"
    bl_parent_id = "PNP_PT_log"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 0

    def draw(self, context: Context) -> None:
        settings, layout = context.scene.pnp_sensors, self.layout
        job_button(layout, context, "pnp.check_sensors", "VIEWZOOM")
        is_current = settings.checked_path == context.scene.pnp.log_path
        if is_current and settings.findings:
            box = layout.box()
            for finding in settings.findings:
                paragraph(box, context, finding.text, _ICONS[finding.severity], alert=finding.severity == "stop")
        for sensor in (sensor for sensor in settings.sensors if sensor.summary):
            column = layout.column(align=True)
            row = column.row()
            row.label(text=sensor.name, translate=False)
            row.prop(sensor, "site", text="")
            if is_current:
                _hint(column, sensor.summary)
        column = form(layout)
        column.prop(settings, "rate")
        column.prop(settings, "skip_checks")


class PNP_PT_column_map(SidebarPanel, bpy.types.Panel):
    bl_label = "Column Map"
    bl_parent_id = "PNP_PT_sensors"

    def draw_header(self, context: Context) -> None:
        self.layout.prop(context.scene.pnp_sensors, "use_column_map", text="")

    def draw(self, context: Context) -> None:
        settings, layout = context.scene.pnp_sensors, self.layout
        if not settings.use_column_map and not settings.table:
            return
        job_button(layout, context, "pnp.guess_columns", "SHADERFX")
        row = layout.row(align=True)
        row.operator("pnp.load_column_map", text="Load", icon="FILE_FOLDER")
        row.operator("pnp.save_column_map", text="Save", icon="FILE_TICK")
        column = form(layout)
        column.active = settings.use_column_map
        _column_field(column, settings, settings, "time_column", "Time")
        column.prop(settings, "time_unit")
        _column_field(column, settings, settings, "sensor_column", "Sensor")
        column.prop(settings, "world")
        for channel in settings.channels:
            box = column.box().column()
            row = box.row()
            row.label(text=_QUANTITY_LABELS[channel.name])
            row.operator("pnp.remove_channel", text="", icon="X", emboss=False).quantity = channel.name
            for component in channel.components:
                _column_field(box, settings, component, "column", component.name.title())
            if channel.unit != "any":
                box.prop(channel, "unit")
        column.operator_menu_enum("pnp.add_channel", "quantity")


def _column_field(layout: UILayout, settings: PNP_SensorSettings, owner: object, name: str, label: str) -> None:
    """The choice of a column, over that column's first cells."""
    layout.prop(owner, name, text=label)
    if previewed := settings.table.get(getattr(owner, name)):
        _hint(layout, previewed.values)


def _hint(layout: UILayout, text: str) -> None:
    row = layout.row()
    row.active, row.alignment, row.scale_y = False, "RIGHT", 0.7
    row.label(text=text, translate=False)


classes = (PNP_PT_sensors, PNP_PT_column_map)
