"""A log's joint angles, as curves and as files."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import bpy
from bpy.types import Context

from ..pnp_addon.settings import absolute_path, chosen_log, solve_options
from .background import WorkerOperator

if TYPE_CHECKING:
    from ..pnp_addon.worker import Worker

_ANGLES_FILE = "angles.npz"


class PNP_OT_angle_curves(WorkerOperator, bpy.types.Operator):
    """Solve the log, and key its joint angles in degrees on a new empty, to be seen in the Graph Editor"""

    bl_idname = "pnp.angle_curves"
    bl_label = "Add Angle Curves"
    bl_options = {"UNDO"}

    def start(self, context: Context, worker: "Worker") -> None:
        from ..pnp_addon.baking import frame_rate

        self._log = chosen_log(context.scene)
        worker.start(
            "biomechanics.job.save_angles",
            path=str(self._log),
            options=asdict(solve_options(context.scene)),
            fps=frame_rate(context.scene),
            output=str(worker.folder / _ANGLES_FILE),
        )

    def finish(self, context: Context, worker: "Worker") -> None:
        import numpy as np

        from ..pnp_addon.angle_curves import add_angle_curves

        worker.result()
        with np.load(worker.folder / _ANGLES_FILE) as degrees:
            empty = add_angle_curves(context, f"{self._log.stem} angles", degrees)
        worker.notes.insert(0, f"The curves are on '{empty.name}'. Open the Graph Editor to see them.")


class PNP_OT_export_angles(WorkerOperator, bpy.types.Operator):
    """Solve the log, and write its joint angles as OpenSim files, a CSV table and a one-page report"""

    bl_idname = "pnp.export_angles"
    bl_label = "Export Angles"

    def start(self, context: Context, worker: "Worker") -> None:
        log, folder = chosen_log(context.scene), context.scene.pnp_angles.folder
        worker.start(
            "biomechanics.job.export_angles",
            path=str(log),
            options=asdict(solve_options(context.scene)),
            folder=str(absolute_path(folder) if folder else log.parent),
        )

    def finish(self, context: Context, worker: "Worker") -> None:
        folder = worker.result()
        worker.notes.insert(0, f"Wrote {folder}.")


classes = (PNP_OT_angle_curves, PNP_OT_export_angles)
