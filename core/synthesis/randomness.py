"""Random signals that wander slowly."""

import numpy as np
from scipy.interpolate import CubicSpline

from ..arrays import Array


def random_walk(rng: np.random.Generator, shape: tuple[int, ...], rate: float, pull: float = 0.0) -> Array:
    """(T, ...) float32 walks from zero that move by 1 in a second, and lose `pull` of their value in that time.

    They are smooth between whole seconds: steps in every sample would be large accelerations.
    """
    knots = np.zeros((int(shape[0] / rate) + 2, *shape[1:]))
    for second in range(1, len(knots)):
        knots[second] = (1 - pull) * knots[second - 1] + rng.standard_normal(shape[1:])
    return CubicSpline(np.arange(len(knots)), knots)(np.arange(shape[0]) / rate).astype(np.float32)


def normal(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return rng.standard_normal(shape, np.float32)
