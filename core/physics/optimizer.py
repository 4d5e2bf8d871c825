"""Frame by frame, the motion nearest to a network's estimate that ground forces and joint torques can make."""

import numpy as np

from ..arrays import Array
from ..body.motion import SUPPORT_POINTS
from ..body.skeleton import FOOT_POINTS, FPS, JOINTS, standing_height
from .contact_problem import Wishes, solve_frame, tracking_acceleration
from .estimate import Estimate, leading_contact, planted
from .ground import Ground
from .levels import resting_heights
from .pose import Pose
from .rigid_body import TURNING_JOINTS, RigidBody

_FEET, _SEAT = len(FOOT_POINTS), len(SUPPORT_POINTS) - 1
_VELOCITY_WEIGHTS = np.array([0.2] * _SEAT + [4.0])
_PLANTED_WEIGHT, _LEADING_WEIGHT = 1.0, 150.0
_BEARING_STILLNESS, _STANDING_STILLNESS = 0.2, 0.5
_NEAR_M, _STAIR_M = 0.04, 0.3
_DESCENDING_M_S = 0.05
_SETTLING = 1.0  # a second
_SEATED_SHARE = 0.7  # of the pelvis's standing height
_MAX_SPEED = 100.0  # m/s and rad/s


class PhysicsOptimizer:
    def __init__(self, offsets: Array, flat_floor: bool = False) -> None:
        self.failures = 0
        """Frames on which the program had no solution, and the pose was followed without forces."""
        self._body = RigidBody(offsets)
        self._ground, self._flat_floor = Ground(flat_floor), flat_floor
        self._resting = resting_heights(offsets)
        self._seat_height = _SEATED_SHARE * standing_height(offsets) - self._resting[_SEAT]
        self._estimate: Estimate | None = None

    def step(self, estimate: Estimate) -> Pose:
        body = self._body
        estimate = self._usable(estimate).without_apexes()
        body.update()
        wishes = self._wishes(estimate)
        forces, torques = np.zeros((len(SUPPORT_POINTS), 3)), np.zeros((len(JOINTS), 3))
        solution = solve_frame(body, wishes)
        if solution is not None and np.abs(body.velocity + solution[0] / FPS).max() < _MAX_SPEED:
            acceleration, forces[wishes.touching], generalized = solution
            torques[TURNING_JOINTS[1:]] = generalized[6:].reshape(-1, 3)
        else:
            self.failures += 1
            travel = FPS * (wishes.velocities[_SEAT].clip(-10, 10) - body.velocity[:3])
            acceleration = np.concatenate([travel, tracking_acceleration(body, wishes.turns)])
        body.advance(acceleration)
        rotations = estimate.rotations.astype(float)
        rotations[TURNING_JOINTS] = body.rotations
        return Pose(rotations, body.translation.copy(), estimate.stillness[:_FEET], forces, torques)

    def _usable(self, estimate: Estimate) -> Estimate:
        """The estimate, or the last pose at rest if it is not finite. The first one stands the body on the floor."""
        if not np.isfinite(np.concatenate(estimate, None).sum()):
            estimate = Estimate.at_rest(None if self._estimate is None else self._estimate.rotations)
        if self._estimate is None:
            self._body.rotations[:] = estimate.rotations[TURNING_JOINTS]
            self._body.update()
            self._body.translation[2] -= (self._body.points[:, 2] - self._resting).min()
        self._estimate = estimate
        return estimate

    def _wishes(self, estimate: Estimate) -> Wishes:
        heights, stillness = (self._body.points[:, 2] - self._resting).tolist(), estimate.stillness.tolist()
        pull = self._ground.pull(heights, estimate)
        sure = planted(estimate.stillness[:_FEET])
        weights = _VELOCITY_WEIGHTS.copy()
        weights[:_FEET] += sure**2 * (_PLANTED_WEIGHT + _LEADING_WEIGHT * leading_contact(estimate.stillness[:_FEET]))
        velocities = estimate.velocities.astype(float)
        velocities[:_FEET] *= 1 - sure[:, None]
        velocities[:, 2] += pull
        lowest = min(heights)
        # A heel or a foot that is planted a little over the others would stay there.
        velocities[:_FEET, 2] -= _SETTLING * sure * [h - lowest if h < lowest + _NEAR_M else 0 for h in heights[:_FEET]]

        touching, gaps, descending = [], {}, estimate.climb.item() < -_DESCENDING_M_S and not self._flat_floor
        for point, (height, still) in enumerate(zip(heights, stillness, strict=True)):
            gap = height - self._ground.level
            standing = point < _FEET and still > _BEARING_STILLNESS and height < lowest + _STAIR_M
            seated = point == _SEAT and still > _STANDING_STILLNESS and height < lowest + self._seat_height
            if standing or seated or gap < _NEAR_M:
                touching.append(point)
            # A moving foot may be on its way down a stair, whose level is not known yet.
            if gap < _NEAR_M and (point >= _FEET or still > _STANDING_STILLNESS or not descending):
                gaps[point] = max(gap, 0)
        turns = self._body.turns_to(estimate.rotations)
        return Wishes(turns, velocities, weights, touching, gaps)
