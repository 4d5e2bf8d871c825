"""The horizontal part of each sensor's motion, as complex numbers, so that a change of heading is a phase factor.

Features are (N, S, 4, 3): for each sample and sensor, four vectors in three frequency bands. The first vector is the
sensor's travel, which is its filtered acceleration. The others are its x, y and z axes. Limbs are joined, so the
travel of two sensors differs only by what the axes of the bones between them do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS

VECTORS, BANDS = 4, 3
SAMPLES_A_SECOND = 5
"""While the body is lively. A still body repeats itself, so it is sampled far less often."""

_STRIDE = 6
_RATE = FPS // _STRIDE
_SETTLING_STEPS = _RATE
_LIVELY_TURNING = 0.1  # about 0.7 rad/s, in the second band of the axes
_IDLE_SHARE = 0.02
_CHUNK_FRAMES = 60 * FPS
_MEMORY_STEPS = 20 * _RATE  # by when the slowest filter has forgotten

# Each band is the filter gain * s^zeros / (s + corner)^poles, given as (zeros, poles, corner in rad/s, gain).
_TRAVEL_BANDS = ((0, 1, 8, 1), (0, 2, 3, 3), (1, 3, 1.2, 3))
_AXIS_BANDS = ((0, 0, 1, 1), (1, 1, 8, 1), (2, 2, 3, 1))
_TRAVEL, _AXES = slice(0, 1), slice(1, None)


@dataclass(frozen=True, eq=False)
class Samples:
    frames: Array
    """(N,) the frame at which each was complete."""
    features: Array
    """(N, S, 4, 3); NaN for what was not measured."""

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, which: slice | Array) -> "Samples":
        return Samples(self.frames[which], self.features[which])

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(np.concatenate([part.frames for part in parts]), np.concatenate([part.features for part in parts]))


class Sampler:
    """Causal: it gives the same samples whether frames come all at once or a second at a time."""

    def __init__(self) -> None:
        self._memory: Array | None = None
        self._steps = 0
        self._last_gap: Array | int = -_SETTLING_STEPS
        self._owed = 1.0

    def __call__(self, orientation: Array, acceleration: Array) -> Samples:
        """The samples in the next (T, S, 4) and (T, S, 3) frames, which are as in AlignedSensors."""
        usable = len(orientation) // _STRIDE * _STRIDE
        if not usable:
            return Samples(np.zeros(0, int), np.zeros((0, orientation.shape[1], VECTORS, BANDS), np.complex64))
        chunks = (slice(start, min(start + _CHUNK_FRAMES, usable)) for start in range(0, usable, _CHUNK_FRAMES))
        return Samples.joined([self._sample(_horizontal(orientation[each], acceleration[each])) for each in chunks])

    def _sample(self, vectors: Array) -> Samples:
        steps = self._steps + np.arange(len(vectors))
        gaps = np.where(np.isnan(vectors), steps[:, None, None], self._last_gap)
        last_gap = np.maximum.accumulate(gaps)
        self._steps, self._last_gap = self._steps + len(vectors), last_gap[-1]

        features = self._filter(np.where(np.isnan(vectors), 0, vectors))
        features[steps[:, None, None] - last_gap < _SETTLING_STEPS] = np.nan
        owed = self._owed + np.cumsum(liveliness(features).mean(1).clip(_IDLE_SHARE, 1)) * (SAMPLES_A_SECOND / _RATE)
        due = np.diff(np.floor(owed), prepend=0) > 0
        self._owed = owed[-1] % 1
        return Samples((steps[due] + 1) * _STRIDE - 1, features[due])

    def _filter(self, vectors: Array) -> Array:
        if self._memory is None:
            at_rest = vectors[:1] * (np.arange(VECTORS) > 0)
            self._memory = np.repeat(at_rest, _MEMORY_STEPS, 0)
        recent = np.concatenate([self._memory, vectors])
        self._memory = recent[-_MEMORY_STEPS:]
        spectra = np.fft.fft(recent, axis=0)[..., None] * _responses(len(recent))[:, None]
        return np.fft.ifft(spectra, axis=0)[_MEMORY_STEPS:].astype(np.complex64)


@lru_cache(4)
def _responses(length: int) -> Array:
    """(length, 4, 3) of each vector's bands, at the frequencies of a Fourier transform."""
    zeros, poles, corner, gain = np.moveaxis(np.array([_TRAVEL_BANDS, *[_AXIS_BANDS] * 3]), -1, 0)
    delay = np.exp(-2j * np.pi * np.arange(length) / length)[:, None, None]
    decay = np.exp(-corner / _RATE)
    return gain * (_RATE * (1 - delay)) ** zeros * ((1 - decay) / corner / (1 - decay * delay)) ** poles


def _horizontal(orientation: Array, acceleration: Array) -> Array:
    """(T / stride, S, 4) the four vectors, each the mean of what was measured during a stride."""
    rows = quaternions.to_matrix(orientation)
    axes = rows[:, :, 0] + 1j * rows[:, :, 1]
    vectors = np.concatenate([np.einsum("tsi,tsi->ts", axes, acceleration)[..., None], axes], -1)
    vectors = vectors.reshape(-1, _STRIDE, *vectors.shape[1:])
    measured = np.isfinite(vectors)
    counts = measured.sum(1)
    return np.where(measured, vectors, 0).sum(1) * np.where(counts, 1 / np.maximum(counts, 1), np.nan)


def liveliness(features: Array) -> Array:
    """(N, S) above 1 where a sensor turns as briskly as a walker's limbs do."""
    return np.nansum(np.abs(features[:, :, _AXES, 1]) ** 2, 2) / _LIVELY_TURNING**2


def with_axes(features: Array, matrices: Array) -> Array:
    """The features of other axes, which are the columns of (..., S, 3, 3) `matrices` in the present ones."""
    axes = np.swapaxes(matrices, -1, -2).astype(np.complex64) @ features[..., _AXES, :]
    return np.concatenate([features[..., _TRAVEL, :], axes], -2)
