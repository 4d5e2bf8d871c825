"""Checking a log's sensors, and editing its column map."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ..core.errors import InputError
from ..core.logs.column_map import ColumnMap
from ..pnp_addon.sensor_findings import show_findings
from ..pnp_addon.sensor_settings import QUANTITIES
from ..pnp_addon.settings import absolute_path, chosen_log, solve_options
from .background import WorkerOperator
from .base import FileOperator, reports_errors

if TYPE_CHECKING:
    from ..pnp_addon.worker import Worker


class PNP_OT_check_sensors(WorkerOperator, bpy.types.Operator):
    """List the log's sensors and look for faults. Every bake runs the same check first"""

    bl_idname = "pnp.check_sensors"
    bl_label = "Check Sensors"
    bl_options = {"UNDO"}

    def start(self, context: Context, worker: "Worker") -> None:
        self._log_path = context.scene.pnp.log_path
        worker.start(
            "checks.job.check", path=str(chosen_log(context.scene)), options=vars(solve_options(context.scene))
        )

    def finish(self, context: Context, worker: "Worker") -> None:
        show_findings(context.scene.pnp_sensors, self._log_path, worker.result())


class PNP_OT_guess_columns(WorkerOperator, bpy.types.Operator):
    """Replace the column map with a guess from the names of the log's columns"""

    bl_idname = "pnp.guess_columns"
    bl_label = "Guess"
    bl_options = {"UNDO"}

    def start(self, context: Context, worker: "Worker") -> None:
        self._log_path = context.scene.pnp.log_path
        worker.start("checks.job.check", path=str(chosen_log(context.scene)), options={})

    def finish(self, context: Context, worker: "Worker") -> None:
        found = worker.result()
        if "proposed" not in found:
            raise InputError(found.get("error", "This log is in a known format, and needs no column map."))
        context.scene.pnp_sensors.channels.clear()
        show_findings(context.scene.pnp_sensors, self._log_path, found)


class PNP_OT_add_channel(bpy.types.Operator):
    """Add a quantity that the table has columns for"""

    bl_idname = "pnp.add_channel"
    bl_label = "Add Quantity"
    bl_options = {"UNDO", "INTERNAL"}

    quantity: EnumProperty(name="Quantity", description="What the columns hold", items=QUANTITIES)

    def execute(self, context: Context) -> set[str]:
        context.scene.pnp_sensors.add_channel(self.quantity)
        return {"FINISHED"}


class PNP_OT_remove_channel(bpy.types.Operator):
    """Do not read this quantity"""

    bl_idname = "pnp.remove_channel"
    bl_label = "Remove Quantity"
    bl_options = {"UNDO", "INTERNAL"}

    quantity: EnumProperty(name="Quantity", description="What the columns hold", items=QUANTITIES)

    def execute(self, context: Context) -> set[str]:
        channels = context.scene.pnp_sensors.channels
        channels.remove(channels.find(self.quantity))
        return {"FINISHED"}


class _ColumnMapFile(FileOperator):
    filepath: StringProperty(description="The column map's file", subtype="FILE_PATH")
    filter_glob: StringProperty(description="The files to list", default="*.json", options={"HIDDEN"})


class PNP_OT_save_column_map(_ColumnMapFile, bpy.types.Operator):
    """Save the column map, for other files and for the command line"""

    bl_idname = "pnp.save_column_map"
    bl_label = "Save Column Map"

    check_existing: BoolProperty(description="Warn before replacing a file", default=True, options={"HIDDEN"})

    def suggested_path(self, context: Context) -> str:
        return "columns.json"

    @reports_errors
    def execute(self, context: Context) -> None:
        path = Path(bpy.path.ensure_ext(str(absolute_path(self.filepath)), ".json"))
        if path.exists():
            try:
                ColumnMap.load(path)
            except InputError as error:
                raise InputError(f"{path.name} is another kind of file. Choose another name.") from error
        context.scene.pnp_sensors.column_map().save(path)


class PNP_OT_load_column_map(_ColumnMapFile, bpy.types.Operator):
    """Replace the column map with a saved one"""

    bl_idname = "pnp.load_column_map"
    bl_label = "Load Column Map"
    bl_options = {"UNDO"}

    @reports_errors
    def execute(self, context: Context) -> None:
        context.scene.pnp_sensors.show_column_map(ColumnMap.load(absolute_path(self.filepath)).to_json())


classes = (
    PNP_OT_check_sensors,
    PNP_OT_guess_columns,
    PNP_OT_add_channel,
    PNP_OT_remove_channel,
    PNP_OT_save_column_map,
    PNP_OT_load_column_map,
)
