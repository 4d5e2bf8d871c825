"""The base of operators whose work runs in a worker process, and the button that cancels them."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Event

from ..core.errors import InputError
from ..core.failures import describe

if TYPE_CHECKING:
    from ..pnp_addon.worker import Worker

_POLL_S = 0.1


class WorkerOperator:
    """A mix-in. From a button it runs in the background, with progress and cancel; from a script it blocks."""

    bl_idname: str
    report: Any
    active: "WorkerOperator | None" = None

    def start(self, context: Context, worker: "Worker") -> None:
        """Call `worker.start`, or raise InputError."""
        raise NotImplementedError

    def finish(self, context: Context, worker: "Worker") -> None:
        """Use `worker.result()`, or raise InputError. Blender's data may have changed since `start`."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        return self._end(context) if self._begin(context) else {"CANCELLED"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        if WorkerOperator.active:
            self.report({"ERROR"}, "Another job is running. Wait for it, or cancel it.")
            return {"CANCELLED"}
        if not self._begin(context):
            return {"CANCELLED"}
        WorkerOperator.active = self
        self._timer = context.window_manager.event_timer_add(_POLL_S, window=context.window)
        context.window_manager.pnp_status.running = True
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        status = context.window_manager.pnp_status
        if not status.running:
            self.cancel(context)
            outcome = {"CANCELLED"}
        elif self._worker.poll():
            self._stop_polling(context)
            outcome = self._end(context)
        elif (status.stage, round(status.fraction, 2)) != (self._worker.stage, self._worker.fraction):
            status.stage, status.fraction = self._worker.stage, self._worker.fraction
            outcome = {"PASS_THROUGH"}
        else:
            return {"PASS_THROUGH"}
        for area in context.screen.areas:
            for region in area.regions:
                if region.type == "UI" or "FINISHED" in outcome:
                    region.tag_redraw()
        return outcome

    def cancel(self, context: Context) -> None:
        """Blender calls this too, when it loads another file or quits."""
        if WorkerOperator.active is self:
            self._stop_polling(context)
            self._worker.close()

    def _stop_polling(self, context: Context) -> None:
        WorkerOperator.active = None
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.pnp_status.running = False

    def _begin(self, context: Context) -> bool:
        from ..pnp_addon.worker import Worker

        self._name = type(self).bl_idname
        self._worker = Worker()
        try:
            self.start(context, self._worker)
        except (InputError, OSError) as error:
            self._worker.close()
            self._tell(context, describe(error))
            return False
        context.window_manager.pnp_status.show(self._name)
        return True

    def _end(self, context: Context) -> set[str]:
        try:
            self.finish(context, self._worker)
        except (InputError, OSError) as error:
            self._tell(context, describe(error))
            return {"CANCELLED"}
        finally:
            self._worker.close()
        self._tell(context)
        return {"FINISHED"}

    def _tell(self, context: Context, error: str = "") -> None:
        context.window_manager.pnp_status.show(self._name, self._worker.notes, error)
        for note in self._worker.notes:
            self.report({"INFO"}, note)
        if error:
            self.report({"ERROR"}, error)


class PNP_OT_cancel(bpy.types.Operator):
    """Stop the job. Nothing in the file is changed"""

    bl_idname = "pnp.cancel"
    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        context.window_manager.pnp_status.running = False
        return {"FINISHED"}


classes = (PNP_OT_cancel,)


def unregister() -> None:
    if WorkerOperator.active:
        WorkerOperator.active.cancel(bpy.context)
