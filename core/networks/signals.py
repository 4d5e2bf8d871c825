"""The networks' inputs, made by the same code in training, live and offline.

Networks take a step every third frame, so a 60 Hz take is three interleaved sequences. That makes training three
times cheaper and memory three times longer, and averaging neighbouring frames makes an ensemble of the three.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITES
from ..body.skeleton import FPS

STRIDE = 3
PELVIS = SITES.index("pelvis")
SPIN_VECTORS = slice(1, 3)  # of the kinds in Inputs.vectors
ACCELERATION_UNIT = 8.0  # m/s²
_SPIN_UNIT, _SPIN_RATE_UNIT = 3.0, 30.0  # rad/s, rad/s²
_SATURATION = 100.0

_MEMORY_FRAMES, _MEMORY_S = 96, 0.25
# Zero at 20 Hz, the rate of the steps. It also hides foot impacts, which real sensors feel and optical motion lacks.
_SMOOTH = np.array([1, 2, 3, 2, 1]) / 9
SMOOTHING_DELAY = len(_SMOOTH) // 2


class Inputs(NamedTuple):
    orientation: Array
    """(T, ..., 6, 4) bone to world; zero for a silent sensor, but the pelvis keeps its last."""
    vectors: Array
    """(T, ..., V, 3) world frame, each for all six sensors: acceleration, angular velocity, angular acceleration, and
    fading sums of acceleration that stand for recent changes of velocity and position."""
    flags: Array
    """(T, ..., 12) whether each sensor has an orientation, then whether it has an acceleration."""


def _filter_bank(causal: bool) -> Array:
    """(filters, taps, 2) weights on acceleration and angular velocity, from the oldest frame to the newest."""
    age = np.arange(_MEMORY_FRAMES, -1 if causal else -_MEMORY_FRAMES - 1, -1)
    delay = SMOOTHING_DELAY if causal else 0
    smooth = np.interp(age - delay, np.arange(len(_SMOOTH)) - SMOOTHING_DELAY, _SMOOTH, left=0, right=0)
    slope = np.interp(age - delay, np.arange(-2, 3), np.array([1, 1, 0, -1, -1]) / 6 * FPS, left=0, right=0)
    none = np.zeros(len(age))
    filters = [(smooth / ACCELERATION_UNIT, none), (none, smooth / _SPIN_UNIT), (none, slope / _SPIN_RATE_UNIT)]
    for direction in (1,) if causal else (1, -1):
        fading = np.exp(-np.abs(age) / FPS / _MEMORY_S) * (direction * age >= 0) / FPS
        filters += [(1.5 * fading, none), (2.5 * fading * np.abs(age) / FPS / _MEMORY_S, none)]
    return np.array(filters, np.float32).transpose(0, 2, 1)


def vector_count(causal: bool) -> int:
    return len(_filter_bank(causal)) * len(SITES)


def measured_spin(orientation: Array) -> Array:
    """(T - 1, ..., 3) world angular velocity between the frames of (T, ..., 4)."""
    return FPS * quaternions.to_rotvec(quaternions.multiply(orientation[1:], quaternions.inverse(orientation[:-1])))


class SignalConditioner:
    """Turns calibrated sensors into Inputs. A causal one may be fed a take in pieces of any length."""

    def __init__(self, causal: bool, size: float = 1.0) -> None:
        """`size` is the performer's stature as a multiple of the default."""
        bank = _filter_bank(causal) / np.array([size, 1], np.float32)
        self._taps = bank.shape[1]
        self._bank = bank.reshape(len(bank), -1)
        self._history: Array | None = None
        self._last_orientation: Array | float = np.nan
        self._last_pelvis = quaternions.IDENTITY

    def feed(
        self, orientation: Array, acceleration: Array, angular_velocity: Array, frames: slice = slice(None)
    ) -> Inputs:
        """The Inputs for `frames` of (T, ..., 6, 4) and (T, ..., 6, 3), which are NaN where nothing was measured."""
        count, *batch, sensors, _ = orientation.shape
        if self._history is None:
            self._history = np.zeros((*batch, _MEMORY_FRAMES, 2, sensors, 3), np.float32)
        signals = np.zeros((*batch, count + self._taps - 1, 2, sensors, 3), np.float32)
        signals[..., :_MEMORY_FRAMES, :, :, :] = self._history
        new = signals[..., _MEMORY_FRAMES : _MEMORY_FRAMES + count, :, :, :]
        new = new.transpose(len(batch) + 1, len(batch), *range(len(batch)), -2, -1)
        new[0], new[1] = acceleration, angular_velocity
        flags = np.ones((count, *batch, 2 * sensors), np.float32)
        newest = orientation[-1].copy()
        if np.isnan(orientation.sum() + new.sum()):
            orientation = self._bridge(orientation, new, flags)
        self._last_orientation, self._last_pelvis = newest, orientation[-1, ..., PELVIS, :].copy()
        new.clip(-_SATURATION, _SATURATION, out=new)
        self._history = signals[..., count : count + _MEMORY_FRAMES, :, :, :]

        *batch_strides, frame_stride, quantity_stride, _, item = signals.strides
        windows = as_strided(
            signals, (count, *batch, 2 * self._taps, 3 * sensors), (frame_stride, *batch_strides, quantity_stride, item)
        )
        vectors = self._bank @ windows[frames]
        return Inputs(
            orientation[frames].astype(np.float32), vectors.reshape(len(vectors), *batch, -1, 3), flags[frames]
        )

    def _bridge(self, orientation: Array, signals: Array, flags: Array) -> Array:
        """Fill the gaps of (2, T, ..., 6, 3) `signals` and clear their `flags`, in place. Returns the orientation."""
        acceleration, spin = signals
        silent = np.isnan(orientation.sum(-1))
        no_acceleration = silent | np.isnan(acceleration.sum(-1))
        no_spin = np.isnan(spin.sum(-1)) & ~silent
        if no_spin.any():
            before = np.broadcast_to(self._last_orientation, orientation[:1].shape).astype(orientation.dtype)
            spin[no_spin] = measured_spin(np.concatenate([before, orientation]))[no_spin]
        spin[silent | np.isnan(spin.sum(-1))] = 0
        acceleration[no_acceleration] = 0
        flags[:] = ~np.concatenate([silent, no_acceleration], -1)

        filled = np.where(silent[..., None], 0, orientation)
        if silent[..., PELVIS].any():
            pelvis = filled[..., PELVIS, :]
            known = np.concatenate([np.broadcast_to(self._last_pelvis, pelvis[:1].shape), pelvis])
            frame = np.arange(1, len(known)).reshape(-1, *[1] * (pelvis.ndim - 2))
            latest = np.maximum.accumulate(np.where(silent[..., PELVIS], 0, frame))
            pelvis[:] = np.take_along_axis(known, latest[..., None], 0)
        return filled
