"""Correcting sensors' headings, and saving a log's calibration."""

from functools import cache
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ..pnp_addon.settings import absolute_path, chosen_log, solve_options
from .background import WorkerOperator
from .base import FileOperator

if TYPE_CHECKING:
    from ..pnp_addon.worker import Worker


@cache  # Blender does not keep the strings alive
def _site_items() -> list[tuple[str, str, str]]:
    from ..core.body.sites import ALL_SITES

    return [(site, site.replace("_", " ").title(), "Correct the sensor worn here") for site in ALL_SITES]


class PNP_OT_add_heading(bpy.types.Operator):
    """Turn one sensor about the vertical, if its limb swings the wrong way"""

    bl_idname = "pnp.add_heading"
    bl_label = "Correct a Heading"
    bl_options = {"UNDO", "INTERNAL"}

    site: EnumProperty(name="Sensor", description="Where the sensor is worn", items=lambda self, context: _site_items())

    def execute(self, context: Context) -> set[str]:
        if self.site not in context.scene.pnp.headings:
            context.scene.pnp.headings.add().name = self.site
        return {"FINISHED"}


class PNP_OT_remove_heading(bpy.types.Operator):
    """Remove this correction"""

    bl_idname = "pnp.remove_heading"
    bl_label = "Remove Correction"
    bl_options = {"UNDO", "INTERNAL"}

    site: StringProperty(description="Where the sensor is worn")

    def execute(self, context: Context) -> set[str]:
        context.scene.pnp.headings.remove(context.scene.pnp.headings.find(self.site))
        return {"FINISHED"}


class PNP_OT_save_calibration(FileOperator, WorkerOperator, bpy.types.Operator):
    """Save this log's calibration, for later logs that have no still pose"""

    bl_idname = "pnp.save_calibration"
    bl_label = "Save Calibration"

    filepath: StringProperty(description="The calibration's file", subtype="FILE_PATH")
    filter_glob: StringProperty(description="The files to list", default="*.json", options={"HIDDEN"})
    check_existing: BoolProperty(description="Warn before replacing a file", default=True, options={"HIDDEN"})

    def suggested_path(self, context: Context) -> str:
        return "calibration.json"

    def start(self, context: Context, worker: "Worker") -> None:
        log, output = str(chosen_log(context.scene)), str(absolute_path(self.filepath))
        worker.start(
            "retarget.job.save_calibration", path=log, options=vars(solve_options(context.scene)), output=output
        )

    def finish(self, context: Context, worker: "Worker") -> None:
        worker.result()


classes = (PNP_OT_add_heading, PNP_OT_remove_heading, PNP_OT_save_calibration)
