"""Saying which live sensor is worn where."""

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ..pnp_addon.live import Connection
from ..pnp_addon.placement_picture import SITE_LABELS
from .live import BetweenTakesOperator

_SITES = [(site, label, "The sensor is worn here") for site, label in SITE_LABELS.items()]


class PNP_OT_live_assign(BetweenTakesOperator, bpy.types.Operator):
    """Say where this sensor is worn. That is remembered"""

    bl_idname = "pnp.live_assign"
    bl_label = "Assign Sensor"

    sensor: StringProperty(description="The sensor's id")
    site: EnumProperty(
        name="Site", description="Where it is worn", items=[*_SITES, ("none", "Not Used", "Leave it out")]
    )

    def act(self, context: Context, connection: Connection) -> None:
        connection.worker.send("assign", self.sensor, self.site)


class PNP_OT_live_shake(BetweenTakesOperator, bpy.types.Operator):
    """Shake a sensor to give it this site, and then one for each site that is still free. Press again to stop"""

    bl_idname = "pnp.live_shake"
    bl_label = "Assign by Shaking"

    site: EnumProperty(name="Site", description="The first site to assign", items=_SITES)

    def act(self, context: Context, connection: Connection) -> None:
        is_waiting = connection.worker.status.get("awaiting_shake") == self.site
        connection.worker.send("await_shake", None if is_waiting else self.site)


class PNP_OT_live_forget_sensors(BetweenTakesOperator, bpy.types.Operator):
    """Clear every assignment, and let new devices connect"""

    bl_idname = "pnp.live_forget_sensors"
    bl_label = "Forget Sensors"

    def act(self, context: Context, connection: Connection) -> None:
        connection.worker.send("forget_sensors")


classes = (PNP_OT_live_assign, PNP_OT_live_shake, PNP_OT_live_forget_sensors)
