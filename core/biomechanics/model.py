"""The constrained body: 26 anatomical angles in 13 joints, with OpenSim's names, axes and signs.

With every angle at zero the body is in the anatomical position: arms hanging, palms forward. A joint turns about its
axes in the order listed, and each turn carries the later axes with it. The skeleton's other joints stay at rest.
"""

from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import JOINT, JOINTS, n_pose

# OpenSim's X, Y and Z in the skeleton's frame.
FORWARD, UP, RIGHT = OPENSIM_AXES = np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])
PELVIS_NAMES = ("pelvis_tilt", "pelvis_list", "pelvis_rotation")
PELVIS_AXES = np.array([RIGHT, FORWARD, UP])


@dataclass(frozen=True, eq=False)
class Coordinate:
    name: str
    joint: int
    axis: Array
    """(3,) in the frame of the parent bone at rest."""
    degrees: tuple[int, int]
    """The lowest and the highest value."""
    positive: str
    """The movement that raises it."""
    at_rest: float = 0
    """Degrees in the N-pose."""


def _leg(side: str, sign: int) -> list[Coordinate]:
    hip, knee, ankle = (JOINT[f"{side}_{joint}"] for joint in ("hip", "knee", "ankle"))
    return [
        Coordinate(f"hip_flexion_{side[0]}", hip, RIGHT, (-40, 135), "flexion"),
        Coordinate(f"hip_adduction_{side[0]}", hip, sign * FORWARD, (-60, 35), "adduction"),
        Coordinate(f"hip_rotation_{side[0]}", hip, sign * UP, (-55, 45), "internal rotation"),
        Coordinate(f"knee_angle_{side[0]}", knee, -RIGHT, (0, 150), "flexion"),
        Coordinate(f"ankle_angle_{side[0]}", ankle, RIGHT, (-55, 45), "dorsiflexion"),
    ]


def _arm(side: str, sign: int) -> list[Coordinate]:
    shoulder, elbow = JOINT[f"{side}_shoulder"], JOINT[f"{side}_elbow"]
    return [
        Coordinate(f"arm_flex_{side[0]}", shoulder, RIGHT, (-100, 200), "flexion"),
        Coordinate(f"arm_add_{side[0]}", shoulder, sign * FORWARD, (-200, 70), "adduction"),
        Coordinate(f"arm_rot_{side[0]}", shoulder, sign * UP, (-180, 200), "internal rotation"),
        # The upper arm's rest frame is that of the T-pose.
        Coordinate(f"elbow_flex_{side[0]}", elbow, sign * UP, (0, 150), "flexion"),
        Coordinate(f"pro_sup_{side[0]}", elbow, -RIGHT, (0, 180), "pronation", at_rest=90),
    ]


COORDINATES = (
    *_leg("right", 1),
    *_leg("left", -1),
    Coordinate("lumbar_extension", JOINT["spine1"], RIGHT, (-75, 40), "extension"),
    Coordinate("lumbar_bending", JOINT["spine1"], FORWARD, (-45, 45), "bending to the right"),
    Coordinate("lumbar_rotation", JOINT["spine1"], UP, (-60, 60), "turning to the left"),
    Coordinate("thoracic_extension", JOINT["spine3"], RIGHT, (-45, 30), "extension"),
    Coordinate("neck_rotation", JOINT["neck"], UP, (-80, 80), "turning to the left"),
    Coordinate("neck_extension", JOINT["neck"], RIGHT, (-65, 70), "extension"),
    *_arm("right", 1),
    *_arm("left", -1),
)
NAMES = tuple(coordinate.name for coordinate in COORDINATES)
ANGLE = {name: index for index, name in enumerate(NAMES)}
AXES = np.array([coordinate.axis for coordinate in COORDINATES])
LOWER, UPPER = np.radians([coordinate.degrees for coordinate in COORDINATES]).T
AT_REST = np.radians([coordinate.at_rest for coordinate in COORDINATES])
# The angles of each joint that moves; parents come before their children.
JOINT_ANGLES = {
    joint: [index for index, coordinate in enumerate(COORDINATES) if coordinate.joint == joint]
    for joint in dict.fromkeys(coordinate.joint for coordinate in COORDINATES)
}
REST_POSE = n_pose()
_OPPOSITE = [ANGLE[name[:-2] + {"_r": "_l", "_l": "_r"}.get(name[-2:], name[-2:])] for name in NAMES]
_MIRROR_SIGNS = np.einsum("ij,ij->i", AXES[_OPPOSITE], AXES * (1, -1, -1))


def mirrored_angles(angles: Array) -> Array:
    """The (..., 26) angles of the same pose with left and right exchanged."""
    return angles[..., _OPPOSITE] * _MIRROR_SIGNS


def turn(axis: Array, radians: Array) -> Array:
    """(..., 4) turns by (...) `radians` about one unit `axis`."""
    turned = np.empty((*radians.shape, 4), radians.dtype)
    turned[..., 0] = np.cos(radians / 2)
    turned[..., 1:] = np.sin(radians / 2)[..., None] * axis.astype(radians.dtype)
    return turned


def joint_rotation(joint: int, angles: Array) -> Array:
    """(..., 4) local rotation of one joint, from all (..., 26) angles."""
    rotation = REST_POSE[joint].astype(angles.dtype)
    for index in reversed(JOINT_ANGLES[joint]):
        rotation = quaternions.multiply(turn(AXES[index], angles[..., index] - float(AT_REST[index])), rotation)
    return rotation


def pose(pelvis: Array, angles: Array) -> Array:
    """(..., 22, 4) local rotations from the pelvis's (..., 4) world rotation and (..., 26) angles in radians."""
    rotations = np.empty((*angles.shape[:-1], len(JOINTS), 4), angles.dtype)
    rotations[...] = REST_POSE
    rotations[..., 0, :] = pelvis
    for joint in JOINT_ANGLES:
        rotations[..., joint, :] = joint_rotation(joint, angles)
    return rotations
