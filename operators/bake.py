"""Baking a log, and baking an action's log again."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Action, Context, Object

from ..core.errors import InputError
from ..pnp_addon.bake_settings import bake_options, show_bake_options
from ..pnp_addon.settings import absolute_path, chosen_log, show_solve_options, solve_options
from .background import WorkerOperator
from .base import ArmatureOperator, reports_errors

if TYPE_CHECKING:
    from ..pnp_addon.recipes import Recipe
    from ..pnp_addon.worker import Worker


class _BakeOperator(WorkerOperator, ArmatureOperator):
    def recipe(self, context: Context) -> "Recipe":
        raise NotImplementedError

    def start(self, context: Context, worker: "Worker") -> None:
        from ..pnp_addon.baking import LogBake

        self._bake = LogBake(self.armature(context), context.scene, self.recipe(context), worker)

    def finish(self, context: Context, worker: "Worker") -> None:
        action = self._bake.finish()
        first, last = action.frame_range
        worker.notes.insert(0, f"Baked '{action.name}', frames {first:.0f} to {last:.0f}.")


class PNP_OT_bake(_BakeOperator, bpy.types.Operator):
    """Solve the log and key it onto the armature, in a new action"""

    bl_idname = "pnp.bake"
    bl_label = "Bake"

    filepath: StringProperty(description="A log or a motion, in place of the sidebar's", options={"SKIP_SAVE"})
    start_frame: IntProperty(description="Where the take begins, in place of the scene's start", options={"SKIP_SAVE"})

    def recipe(self, context: Context) -> "Recipe":
        from ..pnp_addon.recipes import Recipe

        scene = context.scene
        log = absolute_path(self.filepath) if self.filepath else chosen_log(scene)
        start_frame = self.start_frame if self.properties.is_property_set("start_frame") else scene.frame_start
        return Recipe(log, solve_options(scene), bake_options(scene), start_frame)


def _remembered(armature: Object) -> "Recipe":
    from ..pnp_addon.recipes import Recipe

    action: Action | None = armature.animation_data and armature.animation_data.action
    if action is None:
        raise InputError(f"'{armature.name}' has no action. Assign a baked one.")
    return Recipe.of(action)


class PNP_OT_bake_again(_BakeOperator, bpy.types.Operator):
    """Bake the active action's log again with the settings that it remembers, in a new action"""

    bl_idname = "pnp.bake_again"
    bl_label = "Bake Again"

    def recipe(self, context: Context) -> "Recipe":
        return _remembered(self.armature(context))


class PNP_OT_recall_settings(ArmatureOperator, bpy.types.Operator):
    """Put the active action's log and settings in the sidebar, to change them and bake again"""

    bl_idname = "pnp.recall_settings"
    bl_label = "Recall Settings"

    @reports_errors
    def execute(self, context: Context) -> None:
        recipe = _remembered(self.armature(context))
        context.scene.pnp.log_path = str(recipe.log)
        show_solve_options(context.scene, recipe.options)
        show_bake_options(context.scene, recipe.bake_options)


classes = (PNP_OT_bake, PNP_OT_bake_again, PNP_OT_recall_settings)
