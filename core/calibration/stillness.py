"""When the performer holds still."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS

HOLD_FRAMES = FPS
"""A pose must be held this long."""
LONGEST_HOLD_FRAMES = 3 * FPS
"""No more than this is averaged, so that a drifting heading cannot blur the pose."""
TOLERANCES = (np.radians(4), np.radians(8))
"""The most that a still sensor turns in SWAY_FRAMES; the second is for performers who cannot meet the first."""
SWAY_FRAMES = FPS // 3


def sway(earlier: Array, later: Array) -> Array:
    """Radians between (..., 4) orientations SWAY_FRAMES apart; infinite in a gap."""
    cosine = np.abs(np.einsum("...i,...i->...", earlier, later))
    return np.nan_to_num(2 * np.arccos(np.minimum(cosine, 1)), nan=np.inf)


def still_spells(orientation: Array, tolerance: float) -> list[slice]:
    """Every run of at least HOLD_FRAMES in which all of (T, S, 4) sensors are still, in order."""
    still = _sways(orientation).max(1) < tolerance
    edges = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2)
    return [
        slice(start, end + SWAY_FRAMES) for start, end in edges.tolist() if end + SWAY_FRAMES - start >= HOLD_FRAMES
    ]


def calmest_second(orientation: Array) -> tuple[int, Array]:
    """The frame at which the stillest hold of (T, S, 4) sensors starts, and each one's (S,) sway during it."""
    span = HOLD_FRAMES - SWAY_FRAMES
    worst = maximum_filter1d(_sways(orientation), span, axis=0, mode="constant", cval=np.inf, origin=-(span // 2))
    start = int(worst.max(1).argmin())
    return start, worst[start]


def held_orientation(orientation: Array) -> Array:
    """(S, 4) the typical one of (T, S, 4) nearly equal orientations, unmoved by the edges of a hold or by gaps."""
    filled = np.nan_to_num(orientation)
    axis = np.linalg.eigh(np.einsum("tsi,tsj->sij", filled, filled))[1][..., -1]
    return quaternions.normalize(np.nanmedian(orientation * np.sign((filled * axis).sum(-1, keepdims=True)), 0))


def _sways(orientation: Array) -> Array:
    return sway(orientation[:-SWAY_FRAMES], orientation[SWAY_FRAMES:])
