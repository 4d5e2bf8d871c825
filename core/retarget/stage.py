"""A rig's rest pose, seen from a motion's world: the same axes, the same floor, and legs of the same length."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.legs import ANKLES, KNEES
from ..body.skeleton import sole_heights
from ..errors import InputError
from .bone_map import LIMBS, SIDES
from .rig import Rig

_SNAP_COSINE = np.cos(np.radians(15))
_ANKLE_SHARES = (0.02, 0.5)  # of the leg: between these, an ankle's height over the rig's origin is plausible


class Stage:
    """The motion's origin is on the floor under the armature's origin."""

    def __init__(self, rig: Rig, offsets: Array, use_rig_facing: bool = False) -> None:
        self._rig = rig
        matrix = np.array(rig.matrix, float)
        if np.linalg.det(matrix[:3, :3]) <= 0:
            raise InputError("The armature's scale is negative or zero. Apply its scale, or make it positive.")
        outer, scales, inner = np.linalg.svd(matrix[:3, :3])
        self.metres_per_unit = float(scales.mean())

        heads = {joint: np.array(rig.bones[name].head, float) for joint, name in rig.bone_map.items()}
        limbs = np.array([[heads[joint] for joint in joints] for joints in LIMBS.values()])
        lengths = quaternions.length(np.diff(limbs, axis=1))
        if lengths.min() <= 1e-3 * lengths.max():
            raise InputError("Two joints of a mapped limb are at the same place. Correct the bone map.")
        self.scale = float(quaternions.length(offsets[KNEES + ANKLES]).sum() / lengths[:2].sum())
        """The motion's metres in one unit of the armature."""

        body = _body_axes(limbs)
        turn = outer @ inner
        if use_rig_facing:
            heading = quaternions.heading(quaternions.from_matrix(turn @ body))
            turn = quaternions.to_matrix(quaternions.about("z", -heading)) @ turn
        self.turn = quaternions.from_matrix(turn)
        """From the armature's axes to the motion's."""
        self.facing = quaternions.from_matrix(turn @ body)
        """The turn from the skeleton's rest pose, upright and facing -Y, to the way the rig rests."""

        up = body[:, 2]
        ankle = float(limbs[:2, 2].mean(0) @ up)
        self.ankle_height = ankle * self.scale
        """Over the soles, in the motion's metres."""
        self._floor = 0.0
        if not _ANKLE_SHARES[0] < ankle / lengths[0].sum() < _ANKLE_SHARES[1]:
            # The origin is not at the soles, so they are judged from the toes.
            toes = [heads[f"{side}_foot"] @ up for side in SIDES if f"{side}_foot" in heads]
            usual_ankle, _, usual_toe, _ = sole_heights(offsets)
            self.ankle_height = (ankle - np.mean(toes)) * self.scale + usual_toe if toes else usual_ankle
            origin_height = matrix[2, 3] / self.metres_per_unit * self.scale
            if (turn @ up)[2] > _SNAP_COSINE:  # a rig that rests sunk in the world's floor is lifted onto it
                self._floor = max(ankle * self.scale - self.ankle_height, -origin_height)

    def heads(self, names: list[str]) -> Array:
        """(N, 3) rest positions."""
        return self.points(np.array([self._rig.bones[name].head for name in names], float).reshape(-1, 3))

    def points(self, in_armature: Array) -> Array:
        return quaternions.rotate(self.turn, in_armature * self.scale) - (0, 0, self._floor)

    def rotations(self, names: list[str], *, of_location: bool = False) -> Array:
        """(N, 4) rest rotations of the bones, or of the axes along which their locations count."""
        bones = (self._rig.bones[name] for name in names)
        own = np.array([(of_location and bone.location_axes) or bone.rotation for bone in bones], float)
        return quaternions.multiply(self.turn, quaternions.normalize(own.reshape(-1, 4)))


def _body_axes(limbs: Array) -> Array:
    """(3, 3) columns left, back and up in the armature's space, from the (4, 3, 3) joints of LIMBS."""
    left = _snapped(limbs[0, 0] - limbs[1, 0] + limbs[2, 0] - limbs[3, 0])
    up = limbs[2:, 0].mean(0) - limbs[:2, 2].mean(0)
    up = _snapped(up - left * (up @ left))
    left = quaternions.normalize(left - up * (up @ left))
    return np.stack([left, np.cross(up, left), up], 1)


def _snapped(vector: Array) -> Array:
    """The direction, or the axis that it is close to: a slight lean is the character's posture."""
    if not vector.any():
        raise InputError("The mapped limbs do not form a body with a left, a right and a top. Correct the bone map.")
    direction = quaternions.normalize(vector)
    return direction.round() if np.abs(direction).max() > _SNAP_COSINE else direction
