"""Writing curves into a new action, and giving it to an armature."""

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.retarget.curves import Curves

_LINEAR = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value


def check_can_animate(armature: Object) -> None:
    if armature.library or (armature.override_library and armature.override_library.is_system_override):
        raise InputError(
            f"'{armature.name}' is linked from another file and cannot be edited. "
            "Select it and use Object > Library Override > Make."
        )
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise InputError(f"'{armature.name}' has an NLA strip in Tweak Mode. Leave Tweak Mode first.")


def new_action(name: str, curves: Curves, armature: Object) -> Action:
    action = bpy.data.actions.new(name)
    new_curve = curve_maker(action, armature)
    for bone, property_name, frames, values in curves.channels:
        dot = "" if property_name.startswith("[") else "."
        path = f'pose.bones["{bpy.utils.escape_identifier(bone)}"]{dot}{property_name}'
        for index, column in enumerate(values.T):
            set_keys(new_curve(path, index, bone), frames, column)
    for marker, frame in curves.markers:
        action.pose_markers.new(marker).frame = frame
    return action


def set_keys(curve: FCurve, frames: Array, values: Array) -> None:
    """Fill an empty curve with (K,) keys, joined by straight lines."""
    keys = curve.keyframe_points
    keys.add(len(frames))
    keys.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    keys.foreach_set("interpolation", np.full(len(frames), _LINEAR, np.int32))
    keys.handles_recalc()


def curve_maker(action: Action, owner: Object) -> Callable[[str, int, str], FCurve]:
    """A function that adds a curve to a new action, given its data path, index and group."""
    if bpy.app.version < (4, 4):
        action.id_root = "OBJECT"
        return lambda path, index, group: action.fcurves.new(path, index=index, action_group=group)
    slot = action.slots.new("OBJECT", owner.name)
    bag = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)

    def new_curve(path: str, index: int, group: str) -> FCurve:
        curve = bag.fcurves.new(path, index=index)
        curve.group = bag.groups.get(group) or bag.groups.new(group)
        return curve

    return new_curve


def assign(armature: Object, action: Action) -> None:
    animation = armature.animation_data_create()
    replaced, animation.action = animation.action, action
    if replaced and not replaced.users:
        replaced.use_fake_user = True  # or Blender would leave it out of the next save
    if bpy.app.version >= (4, 4):
        animation.action_slot = action.slots[0]


def push_to_nla(armature: Object, action: Action, start_frame: int) -> None:
    track = armature.animation_data_create().nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, start_frame, action)
    strip.extrapolation = "NOTHING"  # the tracks below still play outside it
    if bpy.app.version >= (4, 4):
        strip.action_slot = action.slots[0]
