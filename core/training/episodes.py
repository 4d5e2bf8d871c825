"""An endless, seeded supply of augmented performances with simulated sensors."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Array
from ..body.motion import SUPPORT_POINTS
from ..body.sites import SITE_JOINT, SITES, site_offsets
from ..body.skeleton import FPS, rest_offsets
from ..networks.leaves import sensor_positions
from ..networks.signals import measured_spin
from ..physics.levels import clearance_and_climb, resting_heights
from ..synthesis.placement import sensor_paths
from ..synthesis.profiles import PROFILES
from ..synthesis.take import MOUNTING_ERROR, WORLD_ERROR, BoneSignals, miscalibrated, perfectly_calibrated
from .augmentation import on_other_performers, performance
from .corpus import Corpus

EPISODE_FRAMES = 15 * FPS
GROUP_SIZE = 32
_PROFILE_SHARES = {"xsens": 0.5, "consumer": 0.15, "disturbed": 0.1, "six-axis": 0.15, "six-axis-no-gyro": 0.1}
_PLACEMENT_SPREAD_M = 0.018
# Some people wear a limb's sensor elsewhere along it: metres from its place, at most, towards the elbow or the ankle.
_MOVED_CHANCE = 0.12
_MOVED_M = np.array([(-0.11, 0, 0), (0.11, 0, 0), (0, 0, -0.26), (0, 0, -0.26), (0, 0, 0), (0, 0, 0)])
# Few hold the calibration pose exactly. Above all, their palms face elsewhere.
_SLOPPY_POSE_CHANCE = 0.25
_SLOPPY_POSE_ERROR = np.radians([(20, 6, 9), (20, 6, 9), (4, 2, 7), (4, 2, 7), (7, 2, 4), (5, 1, 3)])
_DRIFTED_CHANCE, _DRIFTED_ERROR = 0.08, np.radians([0, 0, 14])
# Making a group costs more than a step on it, so each is drawn about six times while it is among the newest.
_REUSE, _KEPT_GROUPS, _FIRST_GROUPS = 6, 48, 8


@dataclass(frozen=True, eq=False)
class Episodes:
    """N performances of T frames at 60 Hz, by performers of the default stature. Arrays are float32."""

    rotations: Array
    """(T, N, 22, 4) in the world."""
    positions: Array
    """(T, N, 22, 3) in the world."""
    offsets: Array
    """(N, 22, 3)."""
    signals: BoneSignals
    """(T, N, 6, ...) perfectly calibrated: see `as_worn`."""
    naive: bool = False
    """For an ablation: the sensors are flawless, and stay so."""

    @cached_property
    def ground(self) -> dict[str, Array]:
        """An Estimate's clearance and climb, (T, N, 1) each."""
        lowest = (self.positions[..., SUPPORT_POINTS, 2] - resting_heights(rest_offsets())).min(-1)
        return dict(zip(("clearance", "climb"), clearance_and_climb(lowest), strict=True))


class EpisodeSupply:
    def __init__(self, corpus: Corpus, seed: int, naive: bool = False) -> None:
        self._corpus, self._seed, self._naive = corpus, seed, naive
        self._group = lru_cache(_KEPT_GROUPS + _FIRST_GROUPS)(self._make_group)

    def draw(self, index: int) -> Episodes:
        """The `index`-th group of the supply. It depends on the seed and the index alone, so training can resume."""
        newest = _FIRST_GROUPS + index // _REUSE
        return self._group(
            int(np.random.default_rng([self._seed, 0, index]).integers(max(0, newest - _KEPT_GROUPS), newest))
        )

    def _make_group(self, number: int) -> Episodes:
        rng = np.random.default_rng([self._seed, 1, number])
        motions = [performance(self._corpus, EPISODE_FRAMES, rng) for _ in range(GROUP_SIZE)]
        rotations, positions, offsets = on_other_performers(
            np.stack([motion.rotations for motion in motions], 1),
            np.stack([motion.translation for motion in motions], 1),
            np.stack([motion.offsets for motion in motions]),
            rng,
        )
        if self._naive:
            return Episodes(rotations, positions, offsets, _finite_differences(rotations, positions, offsets), True)
        places = site_offsets(offsets, SITES) + rng.normal(0, _PLACEMENT_SPREAD_M, (GROUP_SIZE, len(SITES), 3))
        places += _MOVED_M * rng.random((GROUP_SIZE, 1, 1)) * (rng.random((GROUP_SIZE, 1, 1)) < _MOVED_CHANCE)
        profile = PROFILES[rng.choice(list(_PROFILE_SHARES), p=list(_PROFILE_SHARES.values()))]
        signals = perfectly_calibrated(sensor_paths(rotations, positions, SITES, places, rng), profile, rng)
        return Episodes(rotations, positions, offsets, signals)


def as_worn(episodes: Episodes, rng: np.random.Generator) -> BoneSignals:
    """The sensors with fresh calibration errors, and at times with a sensor silent, absent or without acceleration."""
    frames, count, sensors, _ = episodes.signals.orientation.shape
    level = rng.uniform(0.3, 1.25, (count, 1, 1))
    sloppy, drifted = rng.random((count, 1, 1)) < _SLOPPY_POSE_CHANCE, rng.random((count, sensors, 1)) < _DRIFTED_CHANCE
    mounting_error = np.hypot(level * MOUNTING_ERROR, sloppy * _SLOPPY_POSE_ERROR)
    world_error = np.hypot(level * WORLD_ERROR, drifted * _DRIFTED_ERROR)
    flawed = not episodes.naive
    signals = miscalibrated(episodes.signals, flawed * mounting_error, flawed * world_error, rng)
    for episode in range(count):
        if rng.random() < 0.05:
            signals.orientation[:, episode, SITES.index("head")] = np.nan
        if rng.random() < 0.04:
            signals.acceleration[:, episode, rng.random(sensors) < rng.choice([0.3, 1])] = np.nan
        for _ in range(rng.poisson(0.3)):
            start = rng.integers(-FPS, frames)
            silence = slice(max(0, start), max(0, start + rng.integers(3, 3 * FPS)))
            signals.orientation[silence, episode, rng.integers(sensors)] = np.nan
    return signals


def _finite_differences(rotations: Array, positions: Array, offsets: Array) -> BoneSignals:
    orientation = rotations[..., [SITE_JOINT[site] for site in SITES], :]
    acceleration = np.diff(sensor_positions(rotations, positions, offsets), 2, axis=0) * FPS**2
    spin = measured_spin(orientation)
    first_and_last = ((1, 1), (0, 0), (0, 0), (0, 0))
    return BoneSignals(
        orientation,
        np.pad(acceleration, first_and_last, "edge"),
        np.pad((spin[1:] + spin[:-1]) / 2, first_and_last, "edge"),
    )
