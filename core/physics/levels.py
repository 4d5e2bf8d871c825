"""The ground under a whole motion: the floor, and the stairs and platforms that it steps onto.

A network tells well when the level changes, but hedges on how much. The ankles' own rise tells that.
"""

from collections import deque
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ..arrays import Array
from ..body.skeleton import DEFAULT_HEIGHT, FOOT_POINTS, FPS, sole_heights, stature
from .estimate import Estimate

_CLIMBING_M_S, _LEAPING_M_S, _FIRM_FOOTING = 0.14, 0.9, 0.4
STEP_FRAMES = 20
"""How long before and after a network sees a climb the level may be changing."""
ON_FEET_M = 0.15
"""How far over the ground knees, hands and seat are, at least, for the feet to be a footing."""
_LEAST_STEP_M = 0.07
_SAME_LEVEL_M, _CLIMB_ERROR, _MAX_ERROR_M = 0.09, 0.08, 1.0
_REMEMBERED_FLIGHTS, _SEEN_FRAMES = 32, FPS
_KNEE_WRIST_PELVIS_M = np.array([0.05, 0.05, 0.03, 0.03, 0.13])
_LONGEST_FLIGHT_FRAMES, _DIP_FRAMES = FPS + 1, FPS // 2 + 1
_UNEVEN_M, _UNEVEN_FRAMES = 0.09, 3 * FPS // 2 + 1


def resting_heights(offsets: Array) -> Array:
    """(9,) height of each of the SUPPORT_POINTS when it rests on the ground."""
    return np.concatenate([sole_heights(offsets), _KNEE_WRIST_PELVIS_M * stature(offsets) / DEFAULT_HEIGHT])


def clearance_and_climb(lowest: Array) -> tuple[Array, Array]:
    """What the networks are taught, (T, ..., 1) each, from the true (T, ...) height of the lowest underside."""
    level = _underneath(lowest)
    top, bottom = (limit(level, _UNEVEN_FRAMES, 0) for limit in (ndimage.maximum_filter1d, ndimage.minimum_filter1d))
    rises = np.diff(level, axis=0, prepend=level[:1]) * (top - bottom > _UNEVEN_M)
    return (lowest - level).clip(0)[..., None], FPS * ndimage.gaussian_filter1d(rises, 2, axis=0)[..., None]


def is_climbing(seen: Array | float, rise: Array | float, footing: Array | float) -> Array:
    """Whether the ankles' `rise` over this step, in metres, is a stair.

    `seen` is the fastest climb, up or down, that the network has seen within a second or so: it can miss a step.
    `footing` is the feet's mean stillness over a second. It is poor in hops, which can look like stairs.
    """
    is_seen = (seen > _CLIMBING_M_S) & (footing > _FIRM_FOOTING) | (seen > _LEAPING_M_S)
    return is_seen & (np.abs(rise) > _LEAST_STEP_M)


def is_same_level(difference: float, path: float) -> bool:
    """Whether two levels differ by no more than the error of the `path` metres up and down between them."""
    return abs(difference) < min(_SAME_LEVEL_M + _CLIMB_ERROR * (path - abs(difference)), _MAX_ERROR_M)


def estimate_levels(estimate: Estimate, heights: Array) -> Array:
    """(T,) the ground's height over its lowest landing. `heights` (T, 9) are the undersides', from any origin."""
    by_ankles = (estimate.velocities[:, :2, 2].cumsum(0) / FPS - heights[:, :2]).mean(1)
    reckoned = _underneath(heights.min(1) + by_ankles)
    on_feet = heights[:, len(FOOT_POINTS) :].min(1) > heights.min(1) + ON_FEET_M
    footing = ndimage.uniform_filter1d(estimate.stillness[:, : len(FOOT_POINTS)].max(1) * on_feet, FPS)
    padded = np.pad(reckoned, STEP_FRAMES, "edge")
    seen = ndimage.maximum_filter1d(np.abs(estimate.climb[:, 0]), 2 * _SEEN_FRAMES + 1)
    climbing = is_climbing(seen, padded[2 * STEP_FRAMES :] - padded[: len(reckoned)], footing)
    climbing = ndimage.maximum_filter1d(climbing, 2 * STEP_FRAMES + 1)
    spans = [span for (span,) in ndimage.find_objects(ndimage.label(climbing)[0])]
    rises = np.zeros(len(heights))
    for span in spans:
        rises[span][1:] = np.diff(reckoned[span])
    _close_loops([rises[span] for span in spans])
    levels = rises.cumsum()
    return np.maximum(levels - levels[[0, *(span.stop - 1 for span in spans)]].min(), 0)


def _underneath(lowest: Array) -> Array:
    """A (T, ...) height without its jumps and brief dips."""
    level = ndimage.grey_opening(lowest, _LONGEST_FLIGHT_FRAMES, axes=0, mode="nearest")
    return ndimage.grey_closing(level, _DIP_FRAMES, axes=0, mode="nearest")


def _close_loops(flights: list[Array]) -> None:
    """Stretch the flights' rises, in place, so that a landing nearly as high as an earlier one is that one again."""
    unmatched: deque[Array] = deque(maxlen=_REMEMBERED_FLIGHTS)
    for flight, coming in pairwise([*flights, np.zeros(1)]):
        unmatched.appendleft(flight)
        miss = path = 0.0
        for count, earlier in enumerate(unmatched, 1):
            miss, path = miss + earlier.sum(), path + np.abs(earlier).sum()
            if is_same_level(miss, path) and abs(miss) <= abs(miss + coming.sum()):
                for rises in [unmatched.popleft() for _ in range(count)]:
                    rises -= miss * np.abs(rises) / path
                break
