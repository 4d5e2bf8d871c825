"""The networks' inputs, made by the same code in training, live and offline.

Networks take a step every third frame, so a 60 Hz take is three interleaved sequences. That makes training three
times cheaper and memory three times longer, and averaging neighbouring frames makes an ensemble of the three.
"""

from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITES, site_offsets
from ..body.skeleton import FPS, rest_offsets

STRIDE = 3
PELVIS = SITES.index("pelvis")
SPEED_CHANGES = slice(3 * len(SITES), 4 * len(SITES))
"""The rows of Inputs.vectors that are 0.3 s times each joint's recent acceleration."""
SPIN_VECTORS = slice(1, 3)  # of the kinds in Inputs.vectors
ACCELERATION_UNIT = 8.0  # m/s²
_SPIN_UNIT, _SPIN_RATE_UNIT = 3.0, 30.0  # rad/s, rad/s²
_SATURATION = 100.0

_MEMORY_FRAMES, _MEMORY_S = 210, (0.2, 0.5)
# Zero at 20 Hz, the rate of the steps. It also hides foot impacts, which real sensors feel and optical motion lacks.
_SMOOTH = np.array([1, 2, 3, 2, 1]) / 9
SMOOTHING_DELAY = len(_SMOOTH) // 2
_SMOOTH_ACCELERATION = np.array([_SMOOTH / ACCELERATION_UNIT], np.float32)
_SPIN_AND_RATE = np.array([_SMOOTH / _SPIN_UNIT, np.array([-1, -1, 0, 1, 1]) / 6 * FPS / _SPIN_RATE_UNIT], np.float32)
# (6, 16, 9) from the products of a bone's quaternion to the matrix that gives its sensor's velocity from its spin.
_LEVERS = np.einsum(
    "pij,sj->spi", quaternions.matrix_of_products().reshape(16, 3, 3), site_offsets(rest_offsets(), SITES)
)
_LEVER_PRODUCTS = np.cross(_LEVERS[:, :, None], np.eye(3)).reshape(len(SITES), 16, 9).astype(np.float32)


class Inputs(NamedTuple):
    orientation: Array
    """(T, ..., 6, 4) bone to world; zero for a silent sensor, but the pelvis keeps its last."""
    vectors: Array
    """(T, ..., V, 3) world frame, each for all six sensors: acceleration, angular velocity, angular acceleration, and
    fading sums of the acceleration of its bone's joint, which stand for that joint's change of velocity and position.
    """
    flags: Array
    """(T, ..., 12) whether each sensor has an orientation, then whether it has an acceleration."""


def _fading_sums(causal: bool) -> Array:
    """(filters, taps) weights on a joint's acceleration, from the oldest frame to the newest."""
    age = np.arange(_MEMORY_FRAMES, -1 if causal else -_MEMORY_FRAMES - 1, -1) / FPS
    filters = []
    for direction in (1,) if causal else (1, -1):
        quick, slow = (np.abs(age) / memory for memory in _MEMORY_S)
        fading, lasting = (np.exp(-x) * (direction * age >= 0) / FPS for x in (quick, slow))
        filters += [1.5 * fading, 2.5 * fading * quick]
        # A sensor that is tilted by a degree feels 0.17 m/s² for ever, so the long sums are blind to a constant.
        filters += [
            gain * lasting * (x - np.average(x, weights=lasting * y)) * y
            for gain, x, y in ((1.5, slow, 1), (2.0, slow, slow))
        ]
    return np.array(filters, np.float32)


def vector_count(causal: bool) -> int:
    return (3 + len(_fading_sums(causal))) * len(SITES)


def measured_spin(orientation: Array) -> Array:
    """(T - 1, ..., 3) world angular velocity between the frames of (T, ..., 4)."""
    return FPS * quaternions.to_rotvec(quaternions.multiply(orientation[1:], quaternions.inverse(orientation[:-1])))


class SignalConditioner:
    """Turns calibrated sensors into Inputs. A causal one may be fed a take in pieces of any length."""

    def __init__(self, causal: bool, size: float = 1.0) -> None:
        """`size` is the performer's stature as a multiple of the default."""
        self._size = size
        self._sums = _fading_sums(causal)
        now = _MEMORY_FRAMES - causal * SMOOTHING_DELAY
        self._near = slice(now - SMOOTHING_DELAY, now + SMOOTHING_DELAY + 1)
        self._last_swing: Array | None = None
        self._history: Array | None = None
        self._last_orientation: Array | float = np.nan
        self._last_pelvis = quaternions.IDENTITY

    def feed(
        self, orientation: Array, acceleration: Array, angular_velocity: Array, frames: slice = slice(None)
    ) -> Inputs:
        """The Inputs for `frames` of (T, ..., 6, 4) and (T, ..., 6, 3), which are NaN where nothing was measured."""
        count, *batch, sensors, _ = orientation.shape
        taps = self._sums.shape[1]
        signals = np.zeros((*batch, count + taps - 1, 3, sensors, 3), np.float32)
        if self._history is not None:
            signals[..., :_MEMORY_FRAMES, :, :, :] = self._history
        new = signals[..., _MEMORY_FRAMES : _MEMORY_FRAMES + count, :, :, :]
        new = new.transpose(len(batch) + 1, len(batch), *range(len(batch)), -2, -1)
        new[0], new[1] = acceleration / self._size, angular_velocity
        flags = np.ones((count, *batch, 2 * sensors), np.float32)
        newest = orientation[-1].copy()
        if np.isnan(orientation.sum() + new.sum()):
            orientation = self._bridge(orientation, new[:2], flags)
        self._last_orientation, self._last_pelvis = newest, orientation[-1, ..., PELVIS, :].copy()
        orientation = orientation.astype(np.float32)
        new.clip(-_SATURATION, _SATURATION, out=new)
        new[2] = (new[0] - self._swinging(orientation, new[1])) * flags[..., sensors:, None]
        self._history = signals[..., count : count + _MEMORY_FRAMES, :, :, :]

        *outer, frame, quantity, _, item = signals.strides
        windows = np.ndarray(
            (3, count, *batch, taps, 3 * sensors), np.float32, signals, 0, (quantity, frame, *outer, frame, item)
        )
        of_sensor, spin, of_joint = windows[:, frames]
        parts = [
            _SMOOTH_ACCELERATION @ of_sensor[..., self._near, :],
            _SPIN_AND_RATE @ spin[..., self._near, :],
            self._sums @ of_joint,
        ]
        vectors = np.concatenate(parts, -2)
        return Inputs(orientation[frames], vectors.reshape(len(vectors), *batch, -1, 3), flags[frames])

    def _swinging(self, orientation: Array, spin: Array) -> Array:
        """(T, ..., 6, 3) the part of each sensor's acceleration that comes from turning about its bone's joint."""
        products = (orientation[..., None] * orientation[..., None, :]).reshape(*spin.shape[:-1], 1, 16)
        swing = ((products @ _LEVER_PRODUCTS).reshape(*spin.shape, 3) @ spin[..., None])[..., 0]
        before = np.concatenate([swing[:1] if self._last_swing is None else self._last_swing, swing[:-1]])
        self._last_swing = swing[-1:]
        return FPS * (swing - before)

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
