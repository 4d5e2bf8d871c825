"""The 22-joint skeleton.

The world is Blender's: Z up, metres, floor at z = 0. At rest the body is in a T-pose facing -Y with its left hand
towards +X, and every bone's world rotation is the identity. A joint turns the bone below it.
"""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..errors import InputError
from ..limits import MAX_HEIGHT_M, MIN_HEIGHT_M

JOINTS = (
    "pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2", "left_ankle", "right_ankle",
    "spine3", "left_foot", "right_foot", "neck", "left_collar", "right_collar", "head", "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
)  # fmt: skip
PARENTS = (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19)
JOINT = {name: index for index, name in enumerate(JOINTS)}
OPPOSITE = [
    JOINT[name.replace("left", "right") if "left" in name else name.replace("right", "left")] for name in JOINTS
]
FOOT_POINTS = [JOINT[name] for name in ("left_ankle", "right_ankle", "left_foot", "right_foot")]

FPS = 60
GRAVITY = np.array([0.0, 0.0, -9.81])
DEFAULT_HEIGHT = 1.75
LEG_SHARE = 0.475  # thigh plus lower leg, of stature

# Metres at the default height; the right side mirrors the left.
_OFFSETS = {
    "pelvis": (0, 0, 0),
    "left_hip": (0.09, -0.025, -0.09),
    "left_knee": (0, 0, -0.41),
    "left_ankle": (0, 0, 0.41 - LEG_SHARE * DEFAULT_HEIGHT),
    "left_foot": (0, -0.125, -0.045),
    "spine1": (0, 0, 0.06),
    "spine2": (0, 0, 0.11),
    "spine3": (0, 0, 0.12),
    "neck": (0, 0, 0.19),
    "head": (0, 0, 0.1),
    "left_collar": (0.04, 0, 0.12),
    "left_shoulder": (0.14, 0.005, 0.02),
    "left_elbow": (0.29, 0, 0),
    "left_wrist": (0.26, 0, 0),
}
_TIPS = {"head": (0, 0, 0.18), "left_wrist": (0.18, 0, 0), "left_foot": (0, -0.06, 0)}
_ANKLE_HEIGHT = 0.07

# Matrices from each joint to its parent and to its whole chain; and its ancestors 1, 2 and 4 up, as no chain passes 8.
_TO_PARENT = np.eye(len(JOINTS) + 1, dtype=np.float32)[list(PARENTS), :-1]
_TO_CHAIN = np.linalg.inv(np.eye(len(JOINTS), dtype=np.float32) - _TO_PARENT)[:, 1:]
_ANCESTORS = [np.nonzero(np.linalg.matrix_power(_TO_PARENT, steps)) for steps in (1, 2, 4)]


def _both_sides(table: dict[str, tuple]) -> Array:
    left = np.array([table.get(name, (0, 0, 0)) for name in JOINTS], float)
    is_right = np.array([name.startswith("right") for name in JOINTS])
    return np.where(is_right[:, None], left[OPPOSITE] * (-1, 1, 1), left)


def check_height(height: float) -> float:
    """`height` itself, if it is a person's stature in metres."""
    if not MIN_HEIGHT_M <= height <= MAX_HEIGHT_M:
        raise InputError(f"A height of {height:g} is not between {MIN_HEIGHT_M} and {MAX_HEIGHT_M}. Give it in metres.")
    return height


def rest_offsets(height: float = DEFAULT_HEIGHT) -> Array:
    """(22, 3) rest position of each joint relative to its parent, for a stature in metres."""
    return _both_sides(_OFFSETS) * height / DEFAULT_HEIGHT


def tip_offsets(height: float = DEFAULT_HEIGHT) -> Array:
    """(22, 3) from the head, wrist and foot joints to the crown, fingertips and toe tips; zero for other joints."""
    return _both_sides(_TIPS) * height / DEFAULT_HEIGHT


def stature(offsets: Array) -> float:
    """The height in metres of a person with the legs of these (22, 3) offsets."""
    return float(quaternions.length(offsets[[JOINT["left_knee"], JOINT["left_ankle"]]]).sum() / LEG_SHARE)


def sole_heights(offsets: Array) -> Array:
    """(4,) height of the FOOT_POINTS when the feet are flat on the floor."""
    ankle = _ANKLE_HEIGHT * stature(offsets) / DEFAULT_HEIGHT
    return ankle + np.array([0, 0, *offsets[FOOT_POINTS[2:], 2]])


def standing_height(offsets: Array) -> float:
    """Height of the pelvis over the floor in the rest pose."""
    leg = offsets[[JOINT["left_hip"], JOINT["left_knee"], JOINT["left_ankle"]], 2].sum()
    return float(sole_heights(offsets)[0] - leg)


def t_pose() -> Array:
    """(22, 4) local rotations of the rest pose."""
    return np.tile(quaternions.IDENTITY, (len(JOINTS), 1))


def n_pose() -> Array:
    """(22, 4) local rotations with the arms hanging, palms to the thighs."""
    pose = t_pose()
    pose[[JOINT["left_shoulder"], JOINT["right_shoulder"]]] = quaternions.about("y", [np.pi / 2, -np.pi / 2])
    return pose


def forward_kinematics(rotations: Array, offsets: Array) -> tuple[Array, Array]:
    """World rotations (..., 22, 4) and joint positions (..., 22, 3) about the pelvis, from local rotations."""
    offsets = offsets.astype(rotations.dtype)
    if rotations.size == 4 * len(JOINTS):
        return _all_joints_at_once(rotations, offsets)
    local = np.moveaxis(rotations, -2, 0)
    world = np.empty(local.shape, local.dtype)
    places = np.zeros((*local.shape[:-1], 3), local.dtype)
    world[0] = local[0]
    for joint, parent in enumerate(PARENTS[1:], 1):
        world[joint] = quaternions.multiply(world[parent], local[joint])
        places[joint] = places[parent] + quaternions.rotate(world[parent], offsets[..., joint, :])
    return np.moveaxis(world, 0, -2), np.moveaxis(places, 0, -2)


def _all_joints_at_once(rotations: Array, offsets: Array) -> tuple[Array, Array]:
    """Forward kinematics of one pose in few calls: each round doubles how far up its chain a joint's turn reaches."""
    world = rotations.copy()
    for joints, ancestors in _ANCESTORS:
        world[..., joints, :] = quaternions.multiply(world.take(ancestors, -2), world.take(joints, -2))
    bones = quaternions.rotate(world.take(PARENTS[1:], -2), offsets[..., 1:, :])
    return world, _TO_CHAIN @ bones


def local_rotations(world: Array) -> Array:
    """(..., 22, 4) rotations relative to the parents, from world rotations."""
    local = quaternions.multiply(quaternions.inverse(world[..., PARENTS, :]), world)
    local[..., 0, :] = world[..., 0, :]
    return local
