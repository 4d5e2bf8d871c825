"""The quadratic program of one frame. Its unknowns are the accelerations q'' and the contact forces f.

The torques t = M q'' + h - Jᵀ f are substituted away. Their first six components are a residual push on the pelvis,
which nothing real supplies, and are penalised most.
"""

from dataclasses import dataclass
from functools import cache

import daqp
import numpy as np

from ..arrays import Array
from ..body.skeleton import FPS
from .rigid_body import DEGREES_OF_FREEDOM as N
from .rigid_body import RigidBody

_STIFFNESS, _DAMPING = 2400, 60
_POSE_WEIGHTS = np.array([3.0] * 3 + [1.0] * (N - 6))
_TORQUE_WEIGHTS = np.array([10.0] * 6 + [0.5] * (N - 6))  # on force and torque for each kilogram of body
_FORCE_WEIGHT = 0.003
_FRICTION = 0.6
_PYRAMID = np.array([[1, 0, _FRICTION], [-1, 0, _FRICTION], [0, 1, _FRICTION], [0, -1, _FRICTION]])
_ITERATION_LIMIT = 200


@dataclass(slots=True)
class Wishes:
    turns: Array
    """(N - 3,) from the present pose to the wanted one."""
    velocities: Array
    """(9, 3) wanted for the support points."""
    velocity_weights: Array
    """(9,)."""
    touching: list[int]
    """The support points that may bear force."""
    gaps: dict[int, float]
    """How far a support point may still sink, metres."""


def tracking_acceleration(body: RigidBody, turns: Array) -> Array:
    """(N - 3,) what a PD rule asks of the joints."""
    return _STIFFNESS * turns - _DAMPING * body.velocity[3:]


def solve_frame(body: RigidBody, wishes: Wishes) -> tuple[Array, Array, Array] | None:
    """Accelerations (N,), forces (touching, 3) and torques (N,); or None if the program has no usable solution."""
    size = N + 3 * len(wishes.touching)
    # Forces are solved for each kilogram, so that the same weights serve every body.
    rows = np.zeros((N + wishes.velocities.size, size))
    dynamics = rows[:N]
    dynamics[:, :N] = body.inertia / body.mass
    dynamics[:, N:] = -body.force_jacobians.take(wishes.touching, 0).reshape(-1, N).T
    rows[N:, :N] = body.jacobians.reshape(-1, N)
    point_velocities = body.jacobians @ body.velocity
    goals = np.concatenate([-body.bias / body.mass, FPS * (wishes.velocities - point_velocities).ravel()])
    weighted = rows.T * np.concatenate([_torque_weights(body.size), wishes.velocity_weights.repeat(3) / body.size**2])
    hessian, gradient = weighted @ rows, -(weighted @ goals)
    diagonal = hessian.reshape(-1)[:: size + 1]
    diagonal[3:N] += _POSE_WEIGHTS
    diagonal[N:] += _FORCE_WEIGHT
    gradient[3:N] -= _POSE_WEIGHTS * tracking_acceleration(body, wishes.turns)

    pyramids = _friction_pyramids(len(wishes.touching))
    constraints = np.zeros((len(pyramids) + len(wishes.gaps), size))
    constraints[: len(pyramids), N:] = pyramids
    lower = np.zeros(len(constraints))
    for row, (point, gap) in enumerate(wishes.gaps.items(), len(pyramids)):
        constraints[row, :N] = body.jacobians[point, 2]
        lower[row] = -FPS * (FPS * gap + point_velocities[point, 2])

    upper = np.full(len(lower), 1e30)
    solution, _, status, _ = daqp.solve(hessian, gradient, constraints, upper, lower, iter_limit=_ITERATION_LIMIT)
    if status < 1 or not np.isfinite(solution.sum()):
        return None
    return solution[:N], body.mass * solution[N:].reshape(-1, 3), body.mass * (dynamics @ solution) + body.bias


@cache
def _torque_weights(size: float) -> Array:
    """A taller body's speeds, forces and torques are greater, and must not outweigh its angles for that."""
    return _TORQUE_WEIGHTS / size ** np.array([2] * 3 + [4] * (N - 3))


@cache
def _friction_pyramids(count: int) -> Array:
    return np.kron(np.eye(count), _PYRAMID)
