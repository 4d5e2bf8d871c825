"""Reading an armature and its bone map."""

from dataclasses import replace
from functools import lru_cache

import bpy
from bpy.types import Constraint, Context, Object, PoseBone

from ..core.errors import InputError
from ..core.retarget import bone_map
from ..core.retarget.rig import Bone, Rig

_OVERRIDING = {"IK", "COPY_ROTATION", "COPY_TRANSFORMS", "DAMPED_TRACK", "TRACK_TO", "STRETCH_TO", "CHILD_OF", "ACTION"}


def active_armature(context: Context) -> Object | None:
    """The active armature, or the one that carries the active object, or else the scene's only one."""
    if active := context.view_layer.objects.active:
        for obj in (active, active.find_armature(), active.parent):
            if obj and obj.type == "ARMATURE":
                return obj
    armatures = [obj for obj in context.scene.objects if obj.type == "ARMATURE"]
    return armatures[0] if len(armatures) == 1 else None


def is_rigify(armature: Object) -> bool:
    return "rig_id" in armature.data


def read_rig(armature: Object, mapped: dict[str, str] | None = None) -> Rig:
    """The armature with the given bone map, or else its own, checked."""
    if armature.mode == "EDIT":
        raise InputError(f"'{armature.name}' is in Edit Mode. Leave it first.")
    bpy.context.view_layer.update()  # a script may just have moved it
    rig = _describe(armature)
    return bone_map.check(replace(rig, bone_map=mapped or edited_map(armature) or bone_map.detect(rig)))


def edited_map(armature: Object) -> dict[str, str]:
    return {entry.name: entry.bone for entry in armature.pnp_bone_map if entry.bone and entry.name in bone_map.LABELS}


def set_edited_map(armature: Object, mapped: dict[str, str]) -> None:
    for joint in bone_map.LABELS:
        entry = armature.pnp_bone_map.get(joint) or armature.pnp_bone_map.add()
        entry.name, entry.bone = joint, mapped.get(joint, "")


def shown_map(armature: Object) -> dict[str, str]:
    """The map in use, cheaply enough for every redraw."""
    if armature.pnp_bone_map:
        return edited_map(armature)
    return _detected(armature, (armature.session_uid, *armature.data.bones.keys()))


@lru_cache(maxsize=1)
def _detected(armature: Object, _state: tuple) -> dict[str, str]:
    return bone_map.detect(_describe(armature))


def _describe(armature: Object) -> Rig:
    bones = {bone.name: _describe_bone(bone) for bone in armature.pose.bones}
    return Rig(bones, tuple(map(tuple, armature.matrix_world)), is_rigify(armature))


def _describe_bone(pose_bone: PoseBone) -> Bone:
    bone = pose_bone.bone
    constraints = [constraint for constraint in pose_bone.constraints if constraint.enabled and constraint.influence]
    parent = bone.parent.name if bone.parent else None
    follows = None if bone.use_inherit_rotation else (None, 1.0)
    for constraint in reversed(constraints):
        if constraint.type == "ARMATURE":  # Rigify's switchable parents
            targets = (target for target in constraint.targets if target.weight > 0.5)
            parent = next((target.subtarget for target in targets if _aims_within(pose_bone, target)), parent)
        elif constraint.type == "COPY_ROTATION" and _copies_in_world(pose_bone, constraint):
            follows = (constraint.subtarget, constraint.influence)
    # Rigify's original bones copy the FK controls first and the IK ones over them. Both get the same pose.
    copies = (constraint for constraint in constraints if constraint.type == "COPY_TRANSFORMS")
    parent = next((c.subtarget for c in copies if c.influence == 1 and _copies_in_world(pose_bone, c)), parent)

    parent_axes = tuple(bone.parent.matrix_local.to_quaternion()) if bone.parent else (1, 0, 0, 0)
    return Bone(
        parent,
        tuple(bone.head_local),
        tuple(bone.tail_local),
        tuple(bone.matrix_local.to_quaternion()),
        location_axes=None if bone.use_local_location else parent_axes,
        rotation_mode=pose_bone.rotation_mode,
        connected=bone.use_connect,
        follows=follows,
        constrained=any(constraint.type in _OVERRIDING for constraint in constraints),
    )


def _aims_within(pose_bone: PoseBone, constraint: Constraint) -> bool:
    armature = pose_bone.id_data
    return constraint.target == armature and constraint.subtarget in armature.data.bones


def _copies_in_world(pose_bone: PoseBone, constraint: Constraint) -> bool:
    return _aims_within(pose_bone, constraint) and constraint.owner_space in {"WORLD", "POSE"}
