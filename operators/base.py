"""What the operators share."""

from collections.abc import Callable
from typing import Any

from bpy.types import Context, Event, Object

from ..core.errors import InputError
from ..core.failures import describe


def reports_errors(action: Callable[[Any, Context], None]) -> Callable[[Any, Context], set[str]]:
    """Makes an operator's `execute` of a function that may raise InputError."""

    def execute(self: Any, context: Context) -> set[str]:
        try:
            action(self, context)
        except (InputError, OSError) as error:
            self.report({"ERROR"}, describe(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    return execute


class ArmatureOperator:
    """A mix-in for operators that change the active armature, in one undo step."""

    bl_options = {"UNDO"}

    @staticmethod
    def armature(context: Context) -> Object:
        from ..pnp_addon.rigs import active_armature

        armature = active_armature(context)
        if armature is None:
            raise InputError("No armature is active. Select one, or press Add Mannequin.")
        return armature


class FileOperator:
    """A mix-in that first asks for the operator's `filepath` in the file browser."""

    def suggested_path(self, context: Context) -> str:
        return ""

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.filepath: str = self.filepath or self.suggested_path(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}
