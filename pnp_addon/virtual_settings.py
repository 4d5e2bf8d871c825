"""The scene's choices about simulated sensors."""

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Scene

from ..core.limits import MAX_FPS


class PNP_VirtualSettings(bpy.types.PropertyGroup):
    profile: EnumProperty(
        name="Hardware",
        description="How good the sensors are, and what they report",
        items=[
            ("xsens", "Professional", "Low noise, with a magnetometer"),
            ("consumer", "Consumer", "Cheap nine-axis sensors"),
            ("disturbed", "Consumer, Near Metal", "The same in a bent magnetic field"),
            ("six-axis", "Six-Axis", "No magnetometer, so each sensor's heading drifts"),
            ("six-axis-raw", "Six-Axis, Raw", "Accelerometer and gyroscope alone, with no orientation"),
            ("six-axis-no-gyro", "Six-Axis Tracker", "Orientation and acceleration alone, with uneven timing"),
            ("orientation-only", "Orientation Only", "No acceleration"),
        ],
    )
    rate: FloatProperty(
        name="Rate (Hz)", description="Samples a second", default=60, min=10, max=MAX_FPS, precision=0, step=100
    )
    seed: IntProperty(
        name="Seed", description="Each gives other noise, and other angles at which the sensors sit", min=0
    )


classes = (PNP_VirtualSettings,)


def register() -> None:
    Scene.pnp_virtual = PointerProperty(type=PNP_VirtualSettings)


def unregister() -> None:
    del Scene.pnp_virtual
