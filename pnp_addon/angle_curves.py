"""Joint angles as curves for the Graph Editor. They go on an empty of their own, so no rig or action changes."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Context, Object

from ..core.arrays import Array
from . import actions

_GROUPS = {"hip": "leg", "knee": "leg", "ankle": "leg", "arm": "arm", "elbow": "arm", "pro": "arm", "pelvis": "pelvis"}
_SIDES = {"_r": "right ", "_l": "left "}


def add_angle_curves(context: Context, name: str, degrees: Mapping[str, Array]) -> Object:
    """A new, selected empty with an animated custom property for each (T,) angle, from the scene's start frame."""
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_size = 0.1
    action = bpy.data.actions.new(name)
    new_curve = actions.curve_maker(action, empty)
    for angle, values in degrees.items():
        empty[angle] = float(values[0])
        group = _SIDES.get(angle[-2:], "") + _GROUPS.get(angle.partition("_")[0], "back and neck")
        curve = new_curve(f'["{angle}"]', 0, group.capitalize())
        actions.set_keys(curve, context.scene.frame_start + np.arange(len(values)), values)
    actions.assign(empty, action)
    context.scene.collection.objects.link(empty)
    empty.select_set(True)
    return empty
