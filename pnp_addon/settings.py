"""The scene's choices about a log and how to solve it, and the add-on's preferences."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Scene

from ..core.errors import InputError
from ..core.limits import MAX_HEIGHT_M, MIN_HEIGHT_M
from . import sensor_settings
from .registration import PACKAGE

if TYPE_CHECKING:
    from ..core.options import Options

# From 4.5 Blender marks a path that starts with // as an error, unless its property says that it copes.
PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def absolute_path(path: str) -> Path:
    """A path as typed in Blender, where // is the folder of the .blend file."""
    return Path(bpy.path.abspath(path)).expanduser().absolute()


class PNP_Heading(bpy.types.PropertyGroup):
    """Its name is a sensor's site."""

    angle: FloatProperty(
        name="Heading",
        description="Turn this sensor about the vertical, anticlockwise seen from above",
        subtype="ANGLE",
        soft_min=-math.pi,
        soft_max=math.pi,
        step=100,
    )


class PNP_Settings(bpy.types.PropertyGroup):
    log_path: StringProperty(
        name="Log",
        description="A sensor log, a folder with one log for each sensor, or a motion file",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )
    height: FloatProperty(
        name="Height (m)",
        description="The performer's height, which sets the stride. Until it is set, a calibrated take uses its own",
        default=1.75,
        min=MIN_HEIGHT_M,
        max=MAX_HEIGHT_M,
        step=1,
    )
    solver: EnumProperty(
        name="Solver",
        description="How the body is worked out from the sensors",
        items=[
            ("auto", "Automatic", "Offline, or Orientation for a log with no acceleration"),
            ("offline", "Offline", "Look both ways in time. The most accurate with six sensors"),
            ("live", "Live", "Look only at the past, exactly as live capture does"),
            ("orientation", "Orientation", "Use the sensors' orientations alone"),
            ("dense", "Dense", "Fit the body to more than six sensors"),
        ],
    )
    flat_floor: BoolProperty(name="Flat Floor", description="Keep every step on the floor. Leave it off for stairs")
    joint_limits: BoolProperty(name="Joint Limits", description="Keep every joint within a human's range")
    calibration: EnumProperty(
        name="Pose",
        description="The pose that the performer held still",
        items=[
            ("auto", "Automatic", "Tell from the motion that follows"),
            ("t-pose", "T-Pose", "Arms out to the sides, palms down"),
            ("n-pose", "N-Pose", "Arms hanging, palms to the thighs"),
        ],
    )
    use_calibration_time: BoolProperty(name="Set Time", description="Say when the pose was held, instead of finding it")
    calibration_time: FloatVectorProperty(
        name="Seconds", description="When the pose began and ended, by the log's own clock", size=2, default=(0, 3)
    )
    calibration_file: StringProperty(
        name="Saved",
        description="A saved calibration, for a log with no still pose. The sensors must not have moved on the body",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )
    headings: CollectionProperty(type=PNP_Heading, description="Corrections of single sensors' headings")


class PNP_Preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    model: StringProperty(
        name="Bake Model", description="A model of your own training, to solve logs with", subtype="FILE_PATH"
    )
    live_model: StringProperty(
        name="Live Model", description="One that you trained with --solver live, for live capture", subtype="FILE_PATH"
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "model")
        self.layout.prop(self, "live_model")


def preferred_model(name: str = "model") -> str | None:
    addon = bpy.context.preferences.addons.get(PACKAGE)
    return _optional_path(getattr(addon.preferences, name) if addon else "")


def chosen_log(scene: Scene) -> Path:
    if not scene.pnp.log_path:
        raise InputError("No log is chosen. Pick one in the Log panel.")
    return absolute_path(scene.pnp.log_path)


def solve_options(scene: Scene) -> "Options":
    """All that the sidebar and the preferences say about solving a log."""
    from ..core.options import Options

    settings = scene.pnp
    return Options(
        calibration=settings.calibration,
        calibration_time=tuple(settings.calibration_time) if settings.use_calibration_time else None,
        calibration_file=_optional_path(settings.calibration_file),
        heading_corrections={heading.name: math.degrees(heading.angle) for heading in settings.headings},
        solver=settings.solver,
        model=preferred_model(),
        height=round(settings.height, 4) if settings.is_property_set("height") else None,
        flat_floor=settings.flat_floor,
        joint_limits=settings.joint_limits,
        **sensor_settings.option_fields(scene),
    )


def show_solve_options(scene: Scene, options: "Options") -> None:
    """The reverse of `solve_options`, but for the model, which is a preference."""

    settings = scene.pnp
    for name in (
        "calibration",
        "solver",
        "flat_floor",
        "joint_limits",
        "height",
        "calibration_time",
        "calibration_file",
    ):
        if getattr(options, name) is None:
            settings.property_unset(name)
        else:
            setattr(settings, name, getattr(options, name))
    settings.use_calibration_time = options.calibration_time is not None
    sensor_settings.restore(scene, options)
    settings.headings.clear()
    for site, degrees in options.heading_corrections.items():
        heading = settings.headings.add()
        heading.name, heading.angle = site, math.radians(degrees)


def _optional_path(path: str) -> str | None:
    return str(absolute_path(path)) if path else None


classes = (PNP_Heading, PNP_Settings, PNP_Preferences)


def register() -> None:
    Scene.pnp = PointerProperty(type=PNP_Settings)


def unregister() -> None:
    del Scene.pnp
