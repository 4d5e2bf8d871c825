"""What a network says about the body, before physics has grounded it."""

from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import OPPOSITE_SUPPORTS, SUPPORT_POINTS
from ..body.skeleton import OPPOSITE, n_pose

_STILL_M_S, _SOFTNESS_M_S = 0.22, 0.1
_UNSURE, _SURE = 0.3, 0.85
_SHARPNESS = 30
_AIRBORNE_M = 0.06


class Estimate(NamedTuple):
    """One frame, or many along a leading axis."""

    rotations: Array
    """(22, 4) relative to the parent; the pelvis relative to the world."""
    velocities: Array
    """(9, 3) of the SUPPORT_POINTS, world frame, m/s."""
    stillness: Array
    """(9,) probability that each of them stands still."""
    clearance: Array
    """(1,) height of the body's lowest support point over the ground, metres: about zero except in a jump."""
    climb: Array
    """(1,) how fast the ground under the body rises, m/s: zero except on stairs and the like."""

    @classmethod
    def at_rest(cls, rotations: Array | None = None) -> "Estimate":
        points = len(SUPPORT_POINTS)
        rotations = n_pose() if rotations is None else rotations
        return cls(rotations, np.zeros((points, 3)), np.ones(points), np.zeros(1), np.zeros(1))

    @property
    def airborne(self) -> Array:
        """(1,) from 0 on the ground to 1 in a jump."""
        return np.minimum(np.maximum(self.clearance / _AIRBORNE_M - 1, 0), 1)

    def without_apexes(self) -> "Estimate":
        """Feet also stand still for a moment at the top of a jump, which is no contact."""
        return self._replace(stillness=self.stillness * (1 - self.airborne))

    def mirrored(self) -> "Estimate":
        """With left and right exchanged."""
        rotations = quaternions.mirrored(self.rotations[..., OPPOSITE, :])
        velocities = self.velocities[..., OPPOSITE_SUPPORTS, :] * (-1, 1, 1)
        return Estimate(rotations, velocities, self.stillness[..., OPPOSITE_SUPPORTS], self.clearance, self.climb)

    def scaled(self, size: float) -> "Estimate":
        """For a body `size` times as large."""
        return Estimate(
            self.rotations, self.velocities * size, self.stillness, self.clearance * size, self.climb * size
        )


def stillness_at(velocities: Array) -> Array:
    """The stillness of points whose (..., 3) velocities are known: what the networks are taught."""
    return (1 + np.tanh((_STILL_M_S - quaternions.length(velocities)) / _SOFTNESS_M_S)) / 2


def planted(stillness: Array) -> Array:
    """How strictly to hold a point with this probability of standing still, from 0 to 1."""
    return np.minimum(np.maximum(stillness - _UNSURE, 0) / (_SURE - _UNSURE), 1)


def leading_contact(stillness: Array) -> Array:
    """Shares along the last axis that go mostly to the stillest point. Holding all would freeze the pose."""
    sharpened = (stillness / (stillness.max(-1, keepdims=True) + 1e-9)) ** _SHARPNESS + 1e-12
    return sharpened / sharpened.sum(-1, keepdims=True)
