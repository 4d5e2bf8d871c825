"""The acceleration that appears in a frame which itself accelerates and spins."""

import numpy as np

from ..arrays import Array


def fictitious_acceleration(
    acceleration: Array, spin: Array, spin_rate: Array, position: Array, velocity: Array
) -> Array:
    """What to add to a point's inertial acceleration to get its acceleration as the moving frame sees it.

    `acceleration`, `spin` and `spin_rate` are the frame's own; `position` and `velocity` are the point's, as the frame
    sees them. All are (..., 3) along the frame's axes.
    """
    centrifugal = np.cross(spin, np.cross(spin, position))
    coriolis = 2 * np.cross(spin, velocity)
    euler = np.cross(spin_rate, position)
    return -(acceleration + centrifugal + coriolis + euler)
