"""The built-in character's mesh: rounded shapes on the skeleton, like an artist's wooden figure."""

from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import (
    DEFAULT_HEIGHT,
    JOINT,
    JOINTS,
    PARENTS,
    forward_kinematics,
    standing_height,
    stature,
    t_pose,
    tip_offsets,
)

_AROUND = 16
_ALONG = 14
_SPINE = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3")]
_CONTINUED_BY = {JOINT["pelvis"]: JOINT["spine1"], JOINT["spine3"]: JOINT["neck"]}

# Each shape runs along its bone, as rings of (share of the bone, half width, half depth), in metres at 1.75 m.
# Width is sideways on upright bones, and vertical on the others.
_SHAPES = {
    "neck": [(-0.4, 0.05, 0.05), (0.4, 0.042, 0.044), (1.3, 0.042, 0.044)],
    "head": [(-0.28, 0.06, 0.068), (0.2, 0.074, 0.088), (0.6, 0.086, 0.102), (1.0, 0.09, 0.105)],
    "shoulder": [(0.04, 0.046, 0.044), (0.4, 0.047, 0.044), (0.97, 0.036, 0.036)],
    "elbow": [(0.04, 0.038, 0.04), (0.3, 0.038, 0.042), (0.97, 0.022, 0.028)],
    "wrist": [(0.03, 0.02, 0.034), (0.45, 0.018, 0.045), (1.0, 0.011, 0.036)],
    "hip": [(-0.06, 0.078, 0.082), (0.3, 0.076, 0.08), (0.97, 0.05, 0.052)],
    "knee": [(0.03, 0.048, 0.05), (0.3, 0.054, 0.058), (0.75, 0.035, 0.037), (0.98, 0.031, 0.033)],
    "ankle": [(-0.45, 0.05, 0.036), (0.2, 0.042, 0.042), (1.1, 0.024, 0.048)],
    "foot": [(-0.3, 0.024, 0.046), (1.0, 0.018, 0.04)],
}
# The trunk's shares run from the pelvis to the neck.
_TRUNK = [(-0.36, 0.15, 0.1), (-0.1, 0.158, 0.106), (0.22, 0.122, 0.088), (0.66, 0.158, 0.108), (1.02, 0.19, 0.09)]
_BALLS = {"shoulder": 0.05, "elbow": 0.034, "wrist": 0.023, "knee": 0.047, "ankle": 0.033}
_FOOT_HEIGHTS = {"ankle": (0.048, 0.026), "foot": (0.024, 0.02)}  # of the shape's axis, so that the sole lies flat


class Mesh(NamedTuple):
    vertices: Array
    """(V, 3)"""
    faces: Array
    """(F, 4) vertex indices."""
    is_accent: Array
    """(F,) the joints' balls and the visor."""
    weights: Array
    """(V, 22)"""


def bones(offsets: Array) -> tuple[Array, Array]:
    """Heads and tails (22, 3) of the skeleton's bones, standing on the floor."""
    heads = forward_kinematics(t_pose(), offsets)[1] + (0, 0, standing_height(offsets))
    tails = heads + tip_offsets(stature(offsets))
    for child, parent in enumerate(PARENTS[1:], 1):
        if _CONTINUED_BY.get(parent, child) == child:
            tails[parent] = heads[child]
    # Blender drops a bone of no length, which other people's skeletons may have.
    tails[quaternions.length(tails - heads) < 1e-3] += (0, 0, 0.02)
    return heads, tails


def mesh(offsets: Array) -> Mesh:
    heads, tails = bones(offsets)
    size = stature(offsets) / DEFAULT_HEIGHT
    trunk = _loft(heads[0], heads[JOINT["neck"]], _TRUNK, size, bluntness=6)
    middles = (heads[_SPINE, 2] + tails[_SPINE, 2]) / 2
    bending = np.zeros((len(trunk), len(JOINTS)))
    bending[:, _SPINE] = np.stack([np.interp(trunk[:, 2], middles, share) for share in np.eye(len(_SPINE))], 1)
    shapes = [(trunk, bending, False)]

    for joint, name in enumerate(JOINTS):
        kind = name.rpartition("_")[2]
        rigid = np.tile(np.eye(len(JOINTS))[joint], (len(trunk), 1))
        start, end = heads[joint].copy(), tails[joint].copy()
        if kind in _BALLS:
            shapes.append((_ellipsoid(start, np.full(3, _BALLS[kind] * size)), rigid, True))
        if kind in _FOOT_HEIGHTS:
            start[2], end[2] = np.multiply(_FOOT_HEIGHTS[kind], size)
        if kind in _SHAPES:
            shapes.append(
                (_loft(start, end, _SHAPES[kind], size, bluntness=2.3 if kind == "head" else 6), rigid, False)
            )
        if kind == "head":
            visor = start + np.array([0, -0.046, 0.078]) * size
            shapes.append((_ellipsoid(visor, np.array([0.066, 0.056, 0.028]) * size), rigid, True))

    ring, spoke = np.mgrid[:_ALONG, :_AROUND].reshape(2, -1)
    beside = (spoke + 1) % _AROUND
    quads = np.stack([ring, ring, ring + 1, ring + 1], 1) * _AROUND + np.stack([spoke, beside, beside, spoke], 1)
    vertices, weights, accents = zip(*shapes, strict=True)
    faces = np.concatenate([quads + index * len(trunk) for index in range(len(shapes))])
    return Mesh(np.concatenate(vertices), faces, np.repeat(accents, len(quads)), np.concatenate(weights))


def _ellipsoid(centre: Array, radii: Array) -> Array:
    return centre + _loft(np.zeros(3), np.array([0, 0, 1.0]), [(-1, 1, 1), (1, 1, 1)], 1, bluntness=2) * radii


def _loft(start: Array, end: Array, rings: list, size: float, bluntness: float) -> Array:
    """Vertices of a closed tube through the rings. Its ends are rounded: 2 is an ellipse, and more is blunter."""
    shares, widths, depths = np.array(rings, float).T
    position = -np.cos(np.linspace(0.02, np.pi - 0.02, _ALONG + 1))
    along = shares[0] + (position + 1) / 2 * (shares[-1] - shares[0])
    rounding = (1 - np.abs(position) ** bluntness) ** (1 / 2) * size
    axis = quaternions.normalize(end - start)
    wide = np.array([1.0, 0, 0] if abs(axis[2]) > 0.7 else [0, 0, 1.0])
    deep = quaternions.normalize(np.cross(axis, wide))
    angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)
    across = np.outer(np.interp(along, shares, widths) * rounding, np.cos(angles))[..., None] * np.cross(deep, axis)
    through = np.outer(np.interp(along, shares, depths) * rounding, np.sin(angles))[..., None] * deep
    return (start + along[:, None, None] * (end - start) + across + through).reshape(-1, 3)
