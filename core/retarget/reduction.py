"""Dropping the keys that linear interpolation can do without."""

import numpy as np

from .. import quaternions
from ..arrays import Array

_LONGEST_GAP = 512  # frames; it bounds the depth of the splitting, and so the time


def needed_keys(values: Array, tolerance: float) -> Array:
    """Indices of (T, N) `values` such that the lines between them stay within `tolerance` of every frame.

    Each pass splits every span that errs too much at its worst frame (Ramer, Douglas and Peucker).
    """
    keep = np.zeros(len(values), bool)
    if not np.ptp(values, axis=0).sum() > tolerance:
        return np.unique([0, len(values) - 1])
    keep[::_LONGEST_GAP] = keep[-1] = True
    open_frames = np.flatnonzero(~keep)
    while open_frames.size:
        keys = np.flatnonzero(keep)
        span = np.searchsorted(keys, open_frames)
        before, after = keys[span - 1], keys[span]
        fraction = ((open_frames - before) / (after - before))[:, None]
        errors = quaternions.length(values[before] * (1 - fraction) + values[after] * fraction - values[open_frames])
        starts = np.flatnonzero(np.diff(span, prepend=-1))
        worst = np.repeat(np.maximum.reduceat(errors, starts), np.diff(starts, append=len(span)))
        keep[open_frames[(errors == worst) & (worst > tolerance)]] = True
        open_frames = open_frames[(errors < worst) & (worst > tolerance)]
    return np.flatnonzero(keep)
