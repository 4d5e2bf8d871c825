"""The scene's choices about joint angles."""

import bpy
from bpy.props import PointerProperty, StringProperty
from bpy.types import Scene

from .settings import PATH_OPTIONS


class PNP_AngleSettings(bpy.types.PropertyGroup):
    folder: StringProperty(
        name="Export To",
        description="Where each export gets a new folder. Leave it empty to export beside the log",
        subtype="DIR_PATH",
        options=PATH_OPTIONS,
    )


classes = (PNP_AngleSettings,)


def register() -> None:
    Scene.pnp_angles = PointerProperty(type=PNP_AngleSettings)


def unregister() -> None:
    del Scene.pnp_angles
