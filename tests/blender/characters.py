"""Rigs as other programs make them, and ways to measure what a bake does to one."""

import random
from math import radians

import addon_utils
import bpy
import numpy as np
from bl_ext.user_default.pnp_mocap.core.body.skeleton import JOINT
from mathutils import Matrix, Vector

LIMB_JOINTS = [("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist")]
ROTATION_MODES = ["QUATERNION", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE"]

# The trunk from the hips to the head; then one side's leg and arm, where {} stands for the side.
NAMINGS = {
    "mixamo": (
        "mixamorig7:", ("Left", "Right"), "Hips Spine Spine1 Spine2 Neck Head",
        "{}UpLeg {}Leg {}Foot {}ToeBase", "{}Shoulder {}Arm {}ForeArm {}Hand",
    ),
    "vroid": (
        "J_Bip_", ("L_", "R_"), "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head",
        "{}UpperLeg {}LowerLeg {}Foot {}ToeBase", "{}Shoulder {}UpperArm {}LowerArm {}Hand",
    ),
    "vrm": (
        "", (".L", ".R"), "hips spine chest neck head",
        "upper_leg{} lower_leg{} foot{} toes{}", "shoulder{} upper_arm{} lower_arm{} hand{}",
    ),
    "unreal": (
        "", ("_l", "_r"), "pelvis spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 neck_02 head",
        "thigh{} calf{} foot{} ball{}", "clavicle{} upperarm{} lowerarm{} hand{}",
    ),
    "smplx": (
        "", ("left_", "right_"), "pelvis spine1 spine2 spine3 neck head",
        "{}hip {}knee {}ankle {}foot", "{}collar {}shoulder {}elbow {}wrist",
    ),
    "cmu": (
        "", ("Left", "Right"), "Hips LowerBack Spine Spine1 Neck Neck1 Head",
        "{}UpLeg {}Leg {}Foot {}ToeBase", "{}Shoulder {}Arm {}ForeArm {}Hand",
    ),
    "biped": (
        "Bip01 ", ("L ", "R "), "Pelvis Spine Spine1 Neck Head",
        "{}Thigh {}Calf {}Foot {}Toe0", "{}Clavicle {}UpperArm {}Forearm {}Hand",
    ),
    "unknown": ("", ("a", "b"), "n0 n1 n2 n3 neck_ n5", "{}0 {}1 {}2 {}3", '{}4 {}5 "{}6] 骨{}7'),
}  # fmt: skip


def humanoid(naming="mixamo", *, arm_drop=45, legs=1.0, root=False, extras=False, awkward=False, matrix=None):
    """An upright armature facing -Y, and the bone of each joint.

    `extras` adds fingers, twist bones, hip helpers, a face, a tail and loose IK targets. `awkward` gives random rolls
    and rotation modes. `matrix` is the object's transform, which the bones are drawn to undo.
    """
    prefix, sides, trunk, leg, arm = NAMINGS[naming]
    matrix = matrix or Matrix()
    armature = bpy.data.objects.new(naming, bpy.data.armatures.new(naming))
    armature.matrix_world = matrix
    bpy.context.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    chance = random.Random(1)

    def chain(names, points, parent):
        for name, head, tail in zip(names, points, points[1:], strict=False):
            bone = armature.data.edit_bones.new(name)
            bone.head, bone.tail = (matrix.inverted() @ Vector(point) for point in (head, tail))
            bone.roll = chance.uniform(-3, 3) * awkward
            bone.parent = parent and armature.data.edit_bones[parent]
            parent = name
        return names

    hip = 0.08 + 0.84 * legs
    trunk = [prefix + name for name in trunk.split()]
    necks = sum("neck" in name.lower() for name in trunk)
    heights = [
        *np.linspace(0.06, 0.56, len(trunk) - necks, endpoint=True)[:-1],
        *np.linspace(0.56, 0.66, necks + 1),
        0.86,
    ]
    if root:
        chain(["root"], [(0, 0, 0), (0, 0.3, 0)], None)
    chain(trunk, [(0, 0.01, hip + height) for height in heights], "root" if root else None)
    chest = trunk[-2 - necks]
    joints = {"pelvis": trunk[0], "spine1": trunk[1], "spine3": chest, "neck": trunk[-1 - necks], "head": trunk[-1]}
    for side, word, x in zip(("left", "right"), sides, (1, -1), strict=True):
        leg_names, arm_names = ([prefix + name.format(word) for name in limb.split()] for limb in (leg, arm))
        points = [
            (0.11, 0, hip),
            (0.12, -0.01, 0.08 + 0.39 * legs),
            (0.13, 0.02, 0.08),
            (0.13, -0.12, 0.02),
            (0.13, -0.2, 0.02),
        ]
        points = [(x * across, y, z) for across, y, z in points]
        helper = chain([f"helper{x}"], [(0, 0.01, hip + 0.06), points[0]], trunk[0]) if extras else trunk
        chain(leg_names, points, helper[0])
        shoulder = Vector((x * 0.19, 0.02, hip + 0.5))
        out = Matrix.Rotation(radians(x * arm_drop), 3, "Y") @ Vector((x, 0, 0))
        chain(arm_names, [(x * 0.04, 0, hip + 0.48), *(shoulder + out * d for d in (0, 0.27, 0.53, 0.62))], chest)
        kinds = ["hip", "knee", "ankle", "foot", "collar", "shoulder", "elbow", "wrist"]
        joints |= {f"{side}_{kind}": name for kind, name in zip(kinds, leg_names + arm_names, strict=True)}
        if extras:
            chain([f"lowerarm_twist_01_{side[0]}"], [shoulder + out * 0.4, shoulder + out * 0.45], arm_names[2])
            chain([f"ik_foot_{side[0]}"], points[2:4], "root" if root else None)
            chain([f"eye{x}"], [(x * 0.03, -0.06, hip + 0.76), (x * 0.03, -0.08, hip + 0.76)], trunk[-1])
            for finger in range(5):
                knuckles = [shoulder + out * (0.62 + 0.03 * n) + Vector((0, 0.02 * finger - 0.04, 0)) for n in range(4)]
                chain([f"digit{x}_{finger}_{n}" for n in range(3)], knuckles, arm_names[3])
    if extras:
        chain(["tail1", "tail2", "tail3"], [(0, 0.1 + 0.1 * n, hip - 0.05 * n) for n in range(4)], trunk[0])
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(armature.pose.bones if awkward else ()):
        bone.rotation_mode = ROTATION_MODES[index % len(ROTATION_MODES)]
    return armature, joints


def imported_matrix():
    """What an FBX import leaves on an armature."""
    return Matrix.Rotation(radians(90), 4, "X") @ Matrix.Scale(0.01, 4)


def rigify(metarig="basic_human"):
    """A generated rig, and the bones that show where its joints end up."""
    addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_{metarig}_metarig_add")()
    meta = bpy.context.object
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(meta)
    armature = bpy.context.view_layer.objects.active = bpy.data.objects["rig"]
    names = {"hip": "thigh", "knee": "shin", "ankle": "foot", "foot": "toe"}
    names |= {"shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand"}
    joints = {f"{side}_{j}": f"DEF-{name}.{side[0].upper()}" for side in ("left", "right") for j, name in names.items()}
    return armature, joints | {"head": "DEF-spine.006", "pelvis": "DEF-spine"}


def bake(motion, folder, **settings):
    """Bake onto the active armature with the sidebar's settings changed, at 60 fps unless the scene says otherwise."""
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = settings.pop("fps", (60, 1))
    for name, value in settings.items():
        setattr(scene.pnp_bake, name, value)
    motion.save(folder / "take.npz")
    assert bpy.ops.pnp.bake(filepath=str(folder / "take.npz")) == {"FINISHED"}
    return bpy.context.object.animation_data.action


def play(armature, joints, frames):
    """Each joint's (T, 4, 4) world matrices, as Blender evaluates them."""
    played = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=float(frame % 1))
        played.append([armature.matrix_world @ armature.pose.bones[name].matrix for name in joints.values()])
    return dict(zip(joints, np.array(played).swapaxes(0, 1), strict=True))


def places(armature, joints, frames):
    return {joint: matrices[:, :3, 3] for joint, matrices in play(armature, joints, frames).items()}


def limb_errors(armature, joints, motion, step=7):
    """(8, T) degrees between each limb bone of the baked rig and of a 60 fps motion."""
    rows = np.arange(0, len(motion), step)
    baked, true = places(armature, joints, rows + 1), motion.world()[1][rows]
    errors = []
    for start, end in ((f"{side}_{a}", f"{side}_{b}") for side in ("left", "right") for a, b in LIMB_JOINTS):
        a, b = baked[end] - baked[start], true[:, JOINT[end]] - true[:, JOINT[start]]
        errors.append(np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(1)))
    return np.degrees(errors)


def slide(armature, joints, motion, still=0.05):
    """Mean speed in cm/s of the rig's ankles and toes, while those of a 60 fps motion are planted."""
    feet = [f"{side}_{joint}" for side in ("left", "right") for joint in ("ankle", "foot")]
    baked = np.stack(list(places(armature, {j: joints[j] for j in feet}, range(1, len(motion) + 1)).values()), 1)
    true = motion.world()[1][:, [JOINT[joint] for joint in feet]]
    speeds, true_speeds = (60 * np.linalg.norm(np.diff(points, axis=0), axis=-1) for points in (baked, true))
    return 100 * speeds[(true_speeds < still) & (true[1:, :, 2] < 0.12)].mean()


def curves(action):
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    return list(action.layers[0].strips[0].channelbags[0].fcurves)


def keys(curve):
    """(K, 2) frames and values."""
    return np.array([key.co[:] for key in curve.keyframe_points])


def keyed_bones(action):
    return {curve.group.name for curve in curves(action)}
