"""What the sidebar's panels share."""

import textwrap

from bpy.types import Context, UILayout


class SidebarPanel:
    """A mix-in that puts a panel in the add-on's tab of the 3D viewport."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "PNP Mocap"


def form(layout: UILayout) -> UILayout:
    """A column with the labels on the left."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout.column()


def paragraph(layout: UILayout, context: Context, text: str, icon: str = "INFO", *, alert: bool = False) -> None:
    """`text` wrapped to the sidebar's width."""
    pixels = context.region.width / context.preferences.system.ui_scale
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.8
    for index, line in enumerate(textwrap.wrap(text, max(int((pixels - 85) / 6), 12))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def job_button(layout: UILayout, context: Context, operator: str, icon: str = "PLAY") -> None:
    """The button of a WorkerOperator; its progress and Cancel while it runs; its notes and error afterwards."""
    status = context.window_manager.pnp_status
    row = layout.row(align=True)
    row.scale_y = 1.4
    if status.running and status.operator == operator:
        row.progress(factor=status.fraction, text=status.stage)
        row.operator("pnp.cancel", text="", icon="CANCEL")
    else:
        row.enabled = not status.running
        row.operator(operator, icon=icon)
    if status.messages and status.operator == operator:
        box = layout.box()
        for message in status.messages:
            paragraph(box, context, message.text, "ERROR" if message.is_error else "INFO", alert=message.is_error)
