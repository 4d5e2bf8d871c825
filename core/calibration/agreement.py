"""Leaving good headings alone.

Sensors with magnetometers share a heading more exactly than motion can tell it. So where the headings found from the
motion agree as closely as their errors allow, they are made equal, and only those that stand out keep their own.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .mounting import wrapped

_SOUND_SHARE = 0.8  # of sensors that are meant to share a heading
_SHARED_BEFOREHAND = 1.0  # log odds
_TAILS = 8


class Agreement(NamedTuple):
    headings: Array
    """(K, S) radians, to be applied."""
    strays: Array
    """(S,) radians by which each sensor was, on average, turned apart from a heading that the others share."""
    log_odds: float
    """That the sensors are meant to share a heading."""


def reconcile(headings: Array, covariances: Array, lasting_error: Array) -> Agreement:
    """From (K, S) headings found for K moments, the first of which is the pose, and their (K, S, S) covariances.

    `lasting_error` is (S,) radians that those covariances leave out.
    """
    spread = np.sqrt(relative_variance(covariances) + lasting_error**2)
    between = wrapped(headings[:, None, :] - headings[:, :, None])
    best = np.log1p(_odds(between, spread[:, None])).sum(-1).argmax(-1)
    common = np.take_along_axis(headings, best[:, None], 1)
    for _ in range(3):
        odds = _odds(wrapped(headings - common), spread)
        weights = odds / (1 + odds) / spread**2 + 1e-9
        common = common + np.average(wrapped(headings - common), 1, weights)[:, None]

    apart = wrapped(headings - common)
    odds = _odds(np.maximum(np.abs(apart), np.abs(apart).mean(0)), spread)
    cost_of_common = 0.5 * np.log(2 * np.pi * weights.sum(1))
    log_odds = np.mean(np.log((1 + odds) * (1 - _SOUND_SHARE)).sum(1) - cost_of_common) + _SHARED_BEFOREHAND
    shared = _trust(log_odds)
    undone = _trust(np.log(odds)) * apart + np.unwrap(common - common[0], axis=0)
    strays = ((1 - _trust(np.log(odds))) * apart).mean(0) * (shared == 1)
    return Agreement(headings - shared * undone, strays, log_odds)


def relative_variance(covariance: Array) -> Array:
    """(..., S) of each heading, less what all of (..., S, S) have in common, which has no bearing on agreement."""
    together = 1 / np.linalg.inv(covariance).sum((-2, -1))
    return (np.diagonal(covariance, axis1=-2, axis2=-1) - together[..., None]).clip(0)


def _odds(apart: Array, spread: Array) -> Array:
    """That a heading this far from the common one is sound, and not anywhere on the circle."""
    density = 0.39 / spread * (1 + (apart / spread) ** 2 / _TAILS) ** (-(_TAILS + 1) / 2)
    return 2 * np.pi * density * _SOUND_SHARE / (1 - _SOUND_SHARE)


def _trust(log_odds: Array) -> Array:
    """Like a probability, but it reaches 0 and 1, so that sound headings are left exactly as they are."""
    return np.clip(0.5 + log_odds / 4, 0, 1)
