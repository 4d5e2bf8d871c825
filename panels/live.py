"""The Live panel: sources, calibration and recording, with the sensors and the output below it."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..pnp_addon.live import Connection
from ..pnp_addon.live_overlay import elapsed
from ..pnp_addon.live_settings import KINDS
from ..pnp_addon.placement_picture import SITE_LABELS, picture, release_pictures
from .layout import SidebarPanel, form, job_button, paragraph


class PNP_PT_live(SidebarPanel, bpy.types.Panel):
    bl_label = "Live"
    bl_order = 40
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if Connection.active:
            _draw_session(self.layout, context, Connection.active)
        else:
            _draw_sources(self.layout, context)
        if context.scene.pnp_live.last_take:
            job_button(self.layout, context, "pnp.live_bake", "ACTION")


class PNP_PT_live_sensors(SidebarPanel, bpy.types.Panel):
    bl_label = "Sensors"
    bl_parent_id = "PNP_PT_live"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_status())

    def draw(self, context: Context) -> None:
        layout, status = self.layout, _status()
        worn = _worn(status)
        column = layout.column(align=True)
        for site, label in SITE_LABELS.items():
            sensor, row = worn.get(site), column.row(align=True)
            row.label(text=label, icon="BLANK1" if not sensor else "ERROR" if sensor["health"] else "CHECKMARK")
            _draw_readings(row, sensor)
            is_wanted = status["awaiting_shake"] == site
            row.operator("pnp.live_shake", text="", icon="FORCE_TURBULENCE", depress=is_wanted).site = site
            reset = row.row(align=True)
            reset.enabled = bool(sensor) and status["calibration"]["phase"] == "ready"
            reset.operator("pnp.live_reset_heading", text="", icon="ORIENTATION_GIMBAL").site = site
            if sensor and sensor["health"]:
                paragraph(column, context, sensor["health"], "BLANK1", alert=True)
        for sensor in status["sensors"]:
            if sensor not in worn.values():
                row = layout.row(align=True)
                row.operator_menu_enum("pnp.live_assign", "site", text=sensor["id"], translate=False).sensor = sensor[
                    "id"
                ]
                _draw_readings(row, sensor)
        if status["malformed"]:
            layout.label(text=f"{status['malformed']} malformed packets dropped")
        if status["strays"]:
            paragraph(layout, context, f"{status['strays']} packets from unpaired devices were ignored.")
        layout.operator("pnp.live_forget_sensors", icon="X")


class PNP_PT_live_placement(SidebarPanel, bpy.types.Panel):
    bl_label = "Placement"
    bl_parent_id = "PNP_PT_live"

    def draw(self, context: Context) -> None:
        self.layout.template_icon(picture(tuple(_state(_status(), site) for site in SITE_LABELS)), scale=8)
        advice = (
            "Above the wrists, below the knees, on the head and on the lower back. Strap them tight, any way round."
        )
        paragraph(self.layout, context, advice)


class PNP_PT_live_settings(SidebarPanel, bpy.types.Panel):
    bl_label = "Settings"
    bl_parent_id = "PNP_PT_live"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        live = context.scene.pnp_live
        column = form(self.layout)
        for name in ("pose", "countdown", "folder", "bake"):
            column.prop(live, name)
        column = form(self.layout)
        column.enabled = Connection.active is None
        column.prop(context.scene.pnp, "height")
        column.prop(live, "send_vmc")
        if live.send_vmc:
            column.prop(live, "vmc_address")


def _draw_sources(layout: UILayout, context: Context) -> None:
    for index, source in enumerate(context.scene.pnp_live.sources):
        _draw_source(layout.box(), source, index)
    layout.operator_menu_enum("pnp.live_add_source", "kind", icon="ADD")
    _tall_row(layout).operator("pnp.live_connect", icon="LINKED")
    if Connection.farewell:
        paragraph(layout.box(), context, Connection.farewell, "ERROR", alert=True)


def _draw_source(layout: UILayout, source: Any, index: int) -> None:
    kind = KINDS.get(source.kind)
    row = layout.row()
    row.label(text=kind.label if kind else source.kind)
    row.operator("pnp.live_remove_source", text="", icon="X", emboss=False).index = index
    if kind:
        names = ["log_path"] if source.kind == "REPLAY" else ["address"] if kind.address else ["port", "baud"]
        column = form(layout)
        for name in names + ["configure"] * kind.configurable:
            column.prop(source, name)


def _draw_session(layout: UILayout, context: Context, connection: Connection) -> None:
    status = connection.worker.status
    layout.operator("pnp.live_disconnect", icon="UNLINKED")
    if not status:
        layout.label(text="Starting…", icon="TIME")
        return
    for problem in status["problems"]:
        paragraph(layout.box(), context, problem, "ERROR", alert=True)
    row = _tall_row(layout)
    row.operator("pnp.live_calibrate", icon="ARMATURE_DATA")
    reset = row.row(align=True)
    reset.enabled = status["calibration"]["phase"] == "ready"
    reset.operator("pnp.live_reset_heading", text="", icon="ORIENTATION_GIMBAL")
    row = _tall_row(layout)
    if connection.take:
        row.alert = True
        row.operator(
            "pnp.live_stop_recording",
            text=f"Stop  {elapsed(status['take']) if status['take'] else ''}",
            icon="SNAP_FACE",
        )
    else:
        row.operator("pnp.live_record", icon="REC")
    live = context.scene.pnp_live
    notes = [
        "The replay has ended. Calibrate plays it again." * status["finished"],
        "" if connection.is_replay else status["calibration"]["message"],
        *status["notes"],
        "" if connection.armature_uid else "No rig is driven. Select an armature, and connect again.",
        f"Sending VMC to {live.vmc_address}." if live.send_vmc else "",
    ]
    for note in filter(None, dict.fromkeys(notes)):
        paragraph(layout, context, note)


def _draw_readings(row: UILayout, sensor: dict[str, Any] | None) -> None:
    cell = row.row()
    cell.alignment = "RIGHT"
    if sensor:
        battery = "" if sensor["battery"] is None else f"  {sensor['battery']:.0%}"
        cell.label(text=f"{sensor['rate']} Hz{battery}")


def _tall_row(layout: UILayout) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def _status() -> dict[str, Any]:
    return Connection.active.worker.status if Connection.active else {}


def _worn(status: dict[str, Any]) -> dict[str, dict[str, Any]]:
    sites = status["sites"]
    return {sites[each["id"]]: each for each in status["sensors"] if sites.get(each["id"]) in SITE_LABELS}


def _state(status: dict[str, Any], site: str) -> str:
    if status.get("awaiting_shake") == site:
        return "wanted"
    sensor = status and _worn(status).get(site)
    return "free" if not sensor else "bad" if sensor["health"] else "good"


classes = (PNP_PT_live, PNP_PT_live_sensors, PNP_PT_live_placement, PNP_PT_live_settings)


def unregister() -> None:
    release_pictures()
