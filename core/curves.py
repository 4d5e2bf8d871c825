"""Curves: an ease, straight lines, and the one that best meets many wishes about its values and differences."""

import numpy as np
from scipy.linalg import solveh_banded

from .arrays import Array

_DIFFERENCES = ((1,), (-1, 1), (1, -2, 1), (-1, 3, -3, 1))


def ease(fraction: Array) -> Array:
    """Rises from 0 to 1 as `fraction` does, with no jump in speed or acceleration, and is flat outside."""
    x = np.clip(fraction, 0, 1)
    return x**3 * (10 - 15 * x + 6 * x**2)


def interpolated(knots: Array, values: Array, at: Array) -> Array:
    """(T, ...) on straight lines between the (K, ...) `values` at rising (K,) `knots`, and constant outside them."""
    place = np.interp(at, knots, np.arange(len(knots)))
    before = place.astype(int)
    earlier, later = values[before], values[np.minimum(before + 1, len(knots) - 1)]
    return earlier + ((later - earlier).T * (place - before)).T


class CurveFit:
    """A curve of T samples, each any number of columns that share their weights. Time and memory are linear in T."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._bands = np.zeros((len(_DIFFERENCES), shape[0]))
        self._right = np.zeros((shape[0], int(np.prod(shape[1:]))), order="F")

    def wish(self, order: int, weight: Array | float, target: Array | None = None) -> "CurveFit":
        """Penalise the squared miss of the `order`-th differences, from (T - order, ...) `target` or from zero."""
        stencil, count = _DIFFERENCES[order], max(self._shape[0] - order, 0)
        for first, factor in enumerate(stencil):
            for gap, other in enumerate(stencil[first:]):
                self._bands[gap, first : first + count] += weight * (factor * other)
            if target is not None and count:
                self._right[first : first + count] += np.reshape(factor * weight, (-1, 1)) * target.reshape(count, -1)
        return self

    def solve(self) -> Array:
        if self._shape[0] == 1:
            return (self._right / self._bands[0]).reshape(self._shape)
        curve = solveh_banded(self._bands[: self._shape[0]], self._right, lower=True, check_finite=False)
        return np.ascontiguousarray(curve).reshape(self._shape)
