"""What the sidebar shows of the job that runs or ran last. It lives on the window manager, so it is never saved."""

from collections.abc import Iterable

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, PointerProperty, StringProperty


class PNP_Message(bpy.types.PropertyGroup):
    text: StringProperty(description="What the job reported")
    is_error: BoolProperty(description="It ended the job")


class PNP_Status(bpy.types.PropertyGroup):
    operator: StringProperty(description="The operator that runs or ran last")
    running: BoolProperty(description="A worker process is busy")
    stage: StringProperty(description="What the worker is doing")
    fraction: FloatProperty(description="How much of the stage is done")
    messages: CollectionProperty(type=PNP_Message, description="Notes and errors of the last job")

    def show(self, operator: str, notes: Iterable[str] = (), error: str = "") -> None:
        self.operator = operator
        self.messages.clear()
        for text in filter(None, [error, *notes]):
            message = self.messages.add()
            message.text, message.is_error = text, text is error


classes = (PNP_Message, PNP_Status)


def register() -> None:
    bpy.types.WindowManager.pnp_status = PointerProperty(type=PNP_Status)


def unregister() -> None:
    del bpy.types.WindowManager.pnp_status
