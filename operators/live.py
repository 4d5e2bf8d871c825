"""Connecting, calibrating and recording."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context

from ..pnp_addon import live
from ..pnp_addon.bake_settings import bake_options
from ..pnp_addon.live import Connection
from ..pnp_addon.live_settings import KINDS
from ..pnp_addon.settings import solve_options
from .background import WorkerOperator
from .base import ArmatureOperator, reports_errors

if TYPE_CHECKING:
    from ..pnp_addon.worker import Worker


class LiveOperator:
    """A mix-in for what needs a connection."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return Connection.active is not None

    def act(self, context: Context, connection: Connection) -> None:
        raise NotImplementedError

    @reports_errors
    def execute(self, context: Context) -> None:
        assert Connection.active
        self.act(context, Connection.active)


class BetweenTakesOperator(LiveOperator):
    """A mix-in for what would make a take disagree with the calibration that is saved beside it."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return Connection.active is not None and Connection.active.take is None


class PNP_OT_live_add_source(bpy.types.Operator):
    """Add a kind of device to listen to. Nothing listens until you connect"""

    bl_idname = "pnp.live_add_source"
    bl_label = "Add Source"
    bl_options = {"UNDO"}

    kind: EnumProperty(
        name="Device",
        description="The kind of device",
        items=[(key, kind.label, kind.description) for key, kind in KINDS.items()],
    )

    def execute(self, context: Context) -> set[str]:
        source = context.scene.pnp_live.sources.add()
        source.kind, source.address = self.kind, KINDS[self.kind].address
        return {"FINISHED"}


class PNP_OT_live_remove_source(bpy.types.Operator):
    """Remove this source"""

    bl_idname = "pnp.live_remove_source"
    bl_label = "Remove Source"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(description="Its place in the list")

    def execute(self, context: Context) -> set[str]:
        context.scene.pnp_live.sources.remove(self.index)
        return {"FINISHED"}


class PNP_OT_live_connect(bpy.types.Operator):
    """Open the sources, and drive the active armature once the performer has calibrated"""

    bl_idname = "pnp.live_connect"
    bl_label = "Connect"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Add a source first")
        return len(context.scene.pnp_live.sources) > 0

    @reports_errors
    def execute(self, context: Context) -> None:
        from ..pnp_addon.rigs import active_armature

        live.connect(context.scene, active_armature(context))


class PNP_OT_live_disconnect(LiveOperator, bpy.types.Operator):
    """Finish the take, free the ports, and give the rig its own pose back"""

    bl_idname = "pnp.live_disconnect"
    bl_label = "Disconnect"

    def act(self, context: Context, connection: Connection) -> None:
        try:
            if connection.take:
                bpy.ops.pnp.live_stop_recording()
        finally:
            live.disconnect()


class PNP_OT_live_calibrate(BetweenTakesOperator, bpy.types.Operator):
    """Count down in the viewport, wait until the performer holds the pose still, and ask for a step forward"""

    bl_idname = "pnp.live_calibrate"
    bl_label = "Calibrate"

    def act(self, context: Context, connection: Connection) -> None:
        connection.calibrate(context.scene)


class PNP_OT_live_reset_heading(LiveOperator, bpy.types.Operator):
    """Stand straight, then press this to undo drift about the vertical"""

    bl_idname = "pnp.live_reset_heading"
    bl_label = "Reset Heading"

    site: StringProperty(description="The one sensor to line up with the rest; empty for all", options={"SKIP_SAVE"})

    def act(self, context: Context, connection: Connection) -> None:
        connection.worker.send("reset_heading", self.site or None)


class PNP_OT_live_record(BetweenTakesOperator, bpy.types.Operator):
    """Write the raw sensors to a new file as they come. The timeline may play meanwhile"""

    bl_idname = "pnp.live_record"
    bl_label = "Record"

    def act(self, context: Context, connection: Connection) -> None:
        connection.start_recording(context.scene)


class PNP_OT_live_stop_recording(LiveOperator, bpy.types.Operator):
    """Close the take, and bake it from the frame at which it began"""

    bl_idname = "pnp.live_stop_recording"
    bl_label = "Stop Recording"

    def act(self, context: Context, connection: Connection) -> None:
        take = connection.stop_recording()
        if take:
            self.report({"INFO"}, f"Saved {take}")
            if connection.armature() and context.scene.pnp_live.bake:
                bpy.ops.pnp.live_bake("INVOKE_DEFAULT")


class PNP_OT_live_bake(WorkerOperator, ArmatureOperator, bpy.types.Operator):
    """Solve the last take with the offline solver, and key it from the frame at which it began"""

    bl_idname = "pnp.live_bake"
    bl_label = "Bake Last Take"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.pnp_live.last_take) and not (Connection.active and Connection.active.take)

    def start(self, context: Context, worker: "Worker") -> None:
        from ..core.options import Options
        from ..pnp_addon.baking import LogBake
        from ..pnp_addon.recipes import Recipe

        # The Log panel's sensors and calibration are for some other log.
        scene, chosen = context.scene, solve_options(context.scene)
        options = Options(**{name: getattr(chosen, name) for name in ("model", "height", "flat_floor", "joint_limits")})
        recipe = Recipe(Path(scene.pnp_live.last_take), options, bake_options(scene), scene.pnp_live.last_take_frame)
        armature = (Connection.active and Connection.active.armature()) or self.armature(context)
        self._bake = LogBake(armature, scene, recipe, worker)

    def finish(self, context: Context, worker: "Worker") -> None:
        if Connection.active:
            Connection.active.restore_pose()
        action = self._bake.finish()
        worker.notes.insert(0, f"Baked '{action.name}'.{' Disconnect to watch it.' * bool(Connection.active)}")


classes = (
    PNP_OT_live_add_source,
    PNP_OT_live_remove_source,
    PNP_OT_live_connect,
    PNP_OT_live_disconnect,
    PNP_OT_live_calibrate,
    PNP_OT_live_reset_heading,
    PNP_OT_live_record,
    PNP_OT_live_stop_recording,
    PNP_OT_live_bake,
)


def unregister() -> None:
    live.disconnect()
