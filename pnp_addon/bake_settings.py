"""The scene's choices about keys, and each armature's own bone map."""

import math

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, Scene

from ..core.retarget.bake_options import MAX_SMOOTHING_S, PARTS, BakeOptions

_SAME_NAME = ("lock_feet", "root_motion", "use_rig_facing", "rigify", "smoothing", "contact_markers", "push_to_nla")


class PNP_BakeSettings(bpy.types.PropertyGroup):
    lock_feet: BoolProperty(name="Lock Feet", description="Bend the legs so that planted feet stay put", default=True)
    root_motion: EnumProperty(
        name="Travel",
        description="What carries the character over the floor",
        items=[
            ("hips", "On the Hips", "The hips move through the scene"),
            ("root", "On the Root", "The root bone moves over the floor, under the hips, as game engines expect"),
            ("in-place", "In Place", "The character stays where it is"),
        ],
    )
    use_rig_facing: BoolProperty(
        name="Follow Rig's Facing", description="Start out the way that the rig faces in the scene, not towards -Y"
    )
    parts: EnumProperty(
        name="Body Parts",
        description="The parts that get keys. Shift-click to choose several",
        items=[(part, part.replace("_", " ").title(), f"Key the {part.replace('_', ' ')}") for part in PARTS],
        options={"ENUM_FLAG"},
        default=set(PARTS),
    )
    rigify: EnumProperty(
        name="Rigify",
        description="Which of Rigify's limb controls get keys",
        items=[
            ("both", "FK and IK", "Key both, and leave each limb's IK-FK switch as it is"),
            ("fk", "FK", "Key the FK controls, and the switches"),
            ("ik", "IK", "Key the IK controls, and the switches"),
        ],
    )
    use_frames: BoolProperty(name="Limit Frames", description="Key only some of the frames that the take covers")
    first_frame: IntProperty(name="First", description="The first frame to key", default=1)
    last_frame: IntProperty(name="Last", description="The last frame to key", default=250)
    smoothing: FloatProperty(
        name="Smoothing (s)",
        description="The width of a blur in time. 0.02 calms jitter, and 0.1 softens the whole performance",
        min=0,
        max=MAX_SMOOTHING_S,
        soft_max=0.2,
        step=1,
    )
    reduce_keys: BoolProperty(name="Reduce Keys", description="Drop keys as long as no bone strays past these errors")
    max_angle_error: FloatProperty(
        name="Angle",
        description="The most that a bone's rotation may change, relative to its parent",
        subtype="ANGLE",
        default=math.radians(0.5),
        min=math.radians(0.01),
        max=math.radians(45),
        precision=2,
    )
    max_distance_error: FloatProperty(
        name="Distance",
        description="The most that a bone's location may change",
        subtype="DISTANCE",
        default=BakeOptions.max_distance_error,
        min=0,
        precision=4,
        step=0.1,
    )
    contact_markers: BoolProperty(name="Contact Markers", description="Give the action a pose marker at each footfall")
    push_to_nla: BoolProperty(
        name="Push to NLA", description="Put the action on a new NLA track, and leave the active action as it is"
    )
    extend_scene: BoolProperty(
        name="Extend Scene", description="Move the scene's end frame later if the take runs past it", default=True
    )


class PNP_MappedBone(bpy.types.PropertyGroup):
    """Its name is a joint's."""

    bone: StringProperty(name="Bone", description="The bone that this part of the body drives. Empty for none")


def bake_options(scene: Scene) -> BakeOptions:
    settings = scene.pnp_bake
    return BakeOptions(
        **{name: getattr(settings, name) for name in _SAME_NAME},
        parts=tuple(part for part in PARTS if part in settings.parts),
        frames=(settings.first_frame, settings.last_frame) if settings.use_frames else None,
        max_angle_error=math.degrees(settings.max_angle_error) if settings.reduce_keys else 0.0,
        max_distance_error=settings.max_distance_error,
    )


def show_bake_options(scene: Scene, options: BakeOptions) -> None:
    """The reverse of `bake_options`."""
    settings = scene.pnp_bake
    for name in (*_SAME_NAME, "max_distance_error"):
        setattr(settings, name, getattr(options, name))
    settings.parts = set(options.parts)
    settings.use_frames, settings.reduce_keys = options.frames is not None, options.max_angle_error > 0
    if options.frames:
        settings.first_frame, settings.last_frame = options.frames
    if options.max_angle_error:
        settings.max_angle_error = math.radians(options.max_angle_error)


classes = (PNP_BakeSettings, PNP_MappedBone)


def register() -> None:
    Scene.pnp_bake = PointerProperty(type=PNP_BakeSettings)
    Object.pnp_bone_map = CollectionProperty(
        type=PNP_MappedBone,
        description="An edited bone map. While it is empty, the map is detected",
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
    )


def unregister() -> None:
    del Scene.pnp_bake, Object.pnp_bone_map
