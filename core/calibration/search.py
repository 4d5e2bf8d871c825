"""Finding every sensor's heading from a stretch of motion, with nothing to start from."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from .. import quaternions
from ..arrays import Array
from .agreement import reconcile, relative_variance
from .features import SAMPLES_A_SECOND, VECTORS, with_axes
from .mounting import is_arm, posed_bones
from .prior import CIRCULAR_AXES, TWIST_HARMONICS, Evidence, weigh

SEARCH_SAMPLES = 30 * SAMPLES_A_SECOND
"""Enough to settle every heading, and over too soon for much drift."""

_GRID = np.linspace(-np.pi, np.pi, 48, endpoint=False)
_SHARING_BONUS = 0.5
_FIRST_STEPS = 5 * SAMPLES_A_SECOND  # count extra: they are plainer motion than the performance that follows
_HABIT_FACTOR, _HABIT_RANGE = 2.3, np.radians([5, 60])
_LOOSE_PRECISION = 0.3
_FRONT_SITES = ("pelvis", "chest", "head", "left_upper_leg", "right_upper_leg", "left_lower_leg", "right_lower_leg")
# How far a limb may be twisted about the vertical from the pose that the performer means to hold.
_ARM_TWIST = np.radians(8)
_TWIST = np.radians(4)


@dataclass(frozen=True, eq=False)
class Stance:
    """One reading of the still pose. It leaves one angle open for each sensor: the heading that it had then."""

    sites: tuple[str, ...]
    """Where each sensor is taken to be."""
    pose: str
    held: Array
    """(S, 4) each sensor's orientation in the pose."""
    posed: bool = True
    """False where the mountings are known, so that `held` is their inverse and no heading changes them."""

    @classmethod
    def mounted(cls, sites: tuple[str, ...], mounting: Array) -> "Stance":
        return cls(sites, "t-pose", quaternions.inverse(mounting), posed=False)

    @property
    def twist_spread(self) -> Array:
        return np.array([_ARM_TWIST if arm else _TWIST for arm in is_arm(self.sites)])

    @property
    def front_sensor(self) -> int:
        """The one that best shows which way the body faces."""
        return next((self.sites.index(site) for site in _FRONT_SITES if site in self.sites), 0)

    def facings(self, orientation: Array, headings: Array) -> Array:
        """(..., S) radians that each bone has turned about Z from the pose, given (2, ..., S) headings."""
        turn = quaternions.heading(quaternions.multiply(orientation, quaternions.inverse(self.held)))
        return turn + headings[1] - self.posed * headings[0]

    def mounting(self, heading: Array) -> Array:
        """(..., S, 4) bone to sensor, if (..., S) `heading` turned each sensor's world to face -Y in the pose."""
        posed = quaternions.multiply(quaternions.about("z", self.posed * heading), self.held)
        return quaternions.multiply(quaternions.inverse(posed), posed_bones(self.sites, self.pose))

    def aligned(self, features: Array) -> Array:
        """The sensors' features, in the form that `evidence` takes."""
        return with_axes(features, quaternions.to_matrix(quaternions.inverse(self.held)) @ CIRCULAR_AXES)

    def evidence(self, aligned: Array, phases: Array | None) -> Evidence:
        return weigh(self.sites, self.pose, aligned, phases)

    def phase_maps(self) -> tuple[Array, Array, Array]:
        """(4 S, S) to the vectors' phases from the headings in the pose, the drifts since, and the limbs' twists."""
        drift, twist = (np.kron(np.eye(len(self.sites)), np.c_[each]) for each in (np.ones(VECTORS), TWIST_HARMONICS))
        return drift + self.posed * twist, drift, twist


@dataclass(frozen=True, eq=False)
class Fit:
    stance: Stance
    heading: Array
    """(S,) radians."""
    covariance: Array
    """(S, S)"""
    evidence: Evidence

    @cached_property
    def lasting_error(self) -> Array:
        """(S,) radians of error from the performer's own habits, which no length of take averages out.

        It is largest for the sensors about which each sample says least.
        """
        variance = relative_variance(self.covariance) * len(self.evidence.log_likelihood) / SEARCH_SAMPLES
        return np.clip(_HABIT_FACTOR * np.sqrt(variance), *_HABIT_RANGE)

    @cached_property
    def score(self) -> float:
        """For comparing stances: log likelihood a sample, and more if the headings come out alike."""
        shared = reconcile(self.heading[None], self.covariance[None], self.lasting_error).log_odds
        samples = self.evidence.log_likelihood
        return (samples.mean() + samples[:_FIRST_STEPS].mean()) / 2 + _SHARING_BONUS * np.logaddexp(0, shared)


def slope_and_curvature(coupling: Array, phases: Array, phase_map: Array) -> tuple[Array, Array]:
    """Of the cost at `phases`, for the (4 S, M) map's parameters. Curvature is never negative."""
    turns = np.exp(1j * phases)
    terms = 2 * turns.conj()[:, None] * coupling * turns
    sums = terms.sum(1)
    values, directions = np.linalg.eigh(phase_map.T @ (terms.real - np.diag(sums.real)) @ phase_map)
    return phase_map.T @ sums.imag, (directions * values.clip(0)) @ directions.T


def search(stance: Stance, features: Array, start: Array | None = None) -> Fit:
    """The constant headings that make these features likeliest; near `start` or its reverse, if that is given."""
    aligned, count = stance.aligned(features), len(stance.sites)
    heading_map, _, twist_map = stance.phase_maps()
    if start is None:
        pooled = stance.evidence(aligned, None).coupling
        starts = (step * np.arange(count) for step in (0.0, 2.4, 4.0))
        start = min((_sweep(pooled, heading_map, each, 3) for each in starts), key=lambda found: found[1])[0]

    # Hinges look much the same from behind, so try both ways round.
    trials = [(each, stance.evidence(aligned, heading_map @ each)) for each in (start, start + np.pi)]
    heading, evidence = max(trials, key=lambda trial: trial[1].log_likelihood.sum())
    angles = np.append(_sweep(evidence.coupling, heading_map, heading, 2)[0], np.zeros(count))

    phase_map = np.hstack([heading_map, twist_map])
    stiffness = np.append(np.zeros(count), stance.twist_spread**-2)
    for _ in range(3):
        evidence = stance.evidence(aligned, phase_map @ angles)
        for _ in range(2):
            slope, curvature = slope_and_curvature(evidence.coupling, phase_map @ angles, phase_map)
            covariance = np.linalg.inv(curvature + np.diag(stiffness + _LOOSE_PRECISION))
            angles = angles - (covariance @ (slope + stiffness * angles)).clip(-0.5, 0.5)
    return Fit(stance, angles[:count], covariance[:count, :count], evidence)


def best_turn(coupling: Array, phases: Array, direction: Array) -> tuple[float, float]:
    """The angle, anywhere on the circle, by which to move `phases` along (4 S,) `direction`; and the cost there."""
    turns = np.exp(1j * phases) * _grid_turns(direction.tobytes())
    costs = np.einsum("gi,gi->g", turns.conj() @ coupling, turns).real
    best = costs.argmin()
    return (_GRID[best], costs[best]) if costs[best] < costs[len(_GRID) // 2] - 1e-6 else (0.0, costs[best])


@cache
def _grid_turns(direction: bytes) -> Array:
    return np.exp(1j * np.outer(_GRID, np.frombuffer(direction)))


def _sweep(coupling: Array, heading_map: Array, heading: Array, rounds: int) -> tuple[Array, float]:
    """Turn all the sensors together and then each alone, to wherever costs least."""
    for move in [np.ones(len(heading)), *np.eye(len(heading))] * rounds:
        turn, cost = best_turn(coupling, heading_map @ heading, heading_map @ move)
        heading = heading + turn * move
    return heading, cost
