"""Placing simulated sensors on a rig, exporting their log, and solving it back."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..pnp_addon.settings import absolute_path, solve_options
from .background import WorkerOperator
from .base import ArmatureOperator, FileOperator, reports_errors

if TYPE_CHECKING:
    from ..pnp_addon.worker import Worker


class PNP_OT_add_sensors(ArmatureOperator, bpy.types.Operator):
    """Put simulated sensors on the armature's bones. Move them to where they would be worn, or delete some"""

    bl_idname = "pnp.add_sensors"
    bl_label = "Add Sensors"

    dense: BoolProperty(name="Dense", description="All 17 sites, not the usual six", options={"SKIP_SAVE"})

    @reports_errors
    def execute(self, context: Context) -> None:
        from ..core.body.sites import ALL_SITES, SITES
        from ..pnp_addon.virtual_sensors import place_sensors

        place_sensors(self.armature(context), context.scene, ALL_SITES if self.dense else SITES)


class PNP_OT_export_log(FileOperator, WorkerOperator, ArmatureOperator, bpy.types.Operator):
    """Save what the sensors would record during the armature's action, after a still pose for calibration"""

    bl_idname = "pnp.export_log"
    bl_label = "Export Log"
    bl_options: set[str] = set()

    filepath: StringProperty(description="The log's file", subtype="FILE_PATH")
    filter_glob: StringProperty(description="The files to list", default="*.csv", options={"HIDDEN"})
    check_existing: BoolProperty(description="Warn before replacing a file", default=True, options={"HIDDEN"})

    def suggested_path(self, context: Context) -> str:
        return "simulated.csv"

    def start(self, context: Context, worker: "Worker") -> None:
        from ..pnp_addon.virtual_sensors import simulation

        arguments = simulation(self.armature(context), context.scene, worker.folder)
        worker.start("retarget.trial.write_log", **arguments, log=str(absolute_path(self.filepath)))

    def finish(self, context: Context, worker: "Worker") -> None:
        worker.result()
        worker.notes.append(f"Wrote {absolute_path(self.filepath).name}.")


class PNP_OT_solve_back(WorkerOperator, ArmatureOperator, bpy.types.Operator):
    """Solve the sensors' log onto a new mannequin beside the armature, and say how far off it is"""

    bl_idname = "pnp.solve_back"
    bl_label = "Solve Back"

    def start(self, context: Context, worker: "Worker") -> None:
        from ..pnp_addon.virtual_sensors import frames_of, simulation

        armature, options = self.armature(context), solve_options(context.scene)
        self._start_frame, self._place = (
            frames_of(armature, context.scene).start,
            armature.matrix_world.to_translation(),
        )
        worker.start(
            "retarget.trial.solve_back",
            **simulation(armature, context.scene, worker.folder),
            log=str(worker.folder / "simulated.csv"),
            solving={name: getattr(options, name) for name in ("solver", "model", "flat_floor", "joint_limits")},
            output=str(worker.folder / "solved.npz"),
        )

    def finish(self, context: Context, worker: "Worker") -> None:
        from ..core.body.motion import Motion
        from ..core.retarget.bake_options import BakeOptions
        from ..pnp_addon.baking import bake_motion
        from ..pnp_addon.builtin_rig import add_armature

        errors = worker.result()
        motion, active = Motion.load(worker.folder / "solved.npz"), context.view_layer.objects.active
        twin = add_armature(context, motion.offsets)
        twin.name, twin.location = "Solved Back", (self._place.x + 1, self._place.y, 0)
        bake_motion(twin, motion, context.scene, twin.name, self._start_frame, BakeOptions())["errors_m"] = errors
        context.view_layer.objects.active = active  # ready for another try
        worker.notes.insert(
            0,
            f"The joints are {100 * errors['joints']:.1f} cm off on average, about the pelvis. "
            f"It ends {errors['drift']:.2f} m off, after {errors['path']:.1f} m.",
        )


classes = (PNP_OT_add_sensors, PNP_OT_export_log, PNP_OT_solve_back)
