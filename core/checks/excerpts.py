"""Short stretches of one sensor's signals, and how well those signals agree with each other.

The measures take means over a fraction of a second or more, so that noise, impacts and the delay of a device's own
filter do not count, and medians over the stretches, so that a glitch does not.
"""

from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..logs.recording import SensorStream
from ..logs.signals import Signal

_RATE = 60
_FRAMES = 120
_AMPLE = 5
_MOST = 80
_BLOCK = 12
_MAX_DELAY = 5
_TURNING = 0.15  # rad/s


@dataclass(frozen=True, eq=False)
class Excerpts:
    """Each quantity is (stretches, frames, 3 or 4), as in SensorStream."""

    orientation: Array | None
    acceleration: Array | None
    angular_velocity: Array | None

    @property
    def are_ample(self) -> bool:
        """Whether there are enough that one leap or one glitch cannot decide."""
        parts = (self.orientation, self.acceleration, self.angular_velocity)
        return any(part is not None and len(part) >= _AMPLE for part in parts)

    @classmethod
    def of(cls, stream: SensorStream) -> "Excerpts | None":
        """Two-second stretches with no gap, spread over the take. None if it has none."""
        room = stream.time[-1] - stream.time[0] - _FRAMES / _RATE
        if room < 0:
            return None
        starts = stream.time[0] + np.linspace(0, room, min(_MOST, int(2 * room) + 1))
        times = (starts[:, None] + np.arange(_FRAMES) / _RATE).ravel()
        signals = [
            Signal.of(stream.time, v) for v in (stream.orientation, stream.acceleration, stream.angular_velocity)
        ]
        parts = [signal.measured_at(times).reshape(len(starts), _FRAMES, -1) if signal else None for signal in signals]
        whole = np.all([np.isfinite(part).all(axis=(1, 2)) for part in parts if part is not None], axis=0)
        return cls(*(None if part is None else part[whole] for part in parts)) if whole.any() else None


def force_levels(acceleration: Array) -> Array:
    """The quartiles of the acceleration's size, a fifth of a second at a time."""
    return np.quantile(quaternions.length(_block_means(acceleration)), [0.25, 0.5, 0.75])


def gravity_errors(orientation: Array, acceleration: Array, axes: Array) -> Array:
    """(K,) degrees between straight up and the mean specific force, with each of the (K, 3, 3) `axes` applied to it."""
    pairs = np.einsum("snij,snk->sijk", quaternions.to_matrix(orientation), acceleration, optimize=True)
    force = np.einsum("sijk,cjk->csi", pairs, axes, optimize=True)
    return np.degrees(np.arctan2(np.hypot(force[..., 0], force[..., 1]), force[..., 2])).mean(axis=1)


def turning(orientation: Array, angular_velocity: Array) -> tuple[Array, Array] | None:
    """(N, 3) rates of turn by the orientation and by the gyroscope, where it turns most. None if it hardly does."""
    steps = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(orientation[:, :-1]), orientation[:, 1:]))
    measured = (angular_velocity[:, :-1] + angular_velocity[:, 1:]) / 2
    middle = slice(_MAX_DELAY, steps.shape[1] - _MAX_DELAY)
    steps = np.roll(steps, _lead(quaternions.length(steps), quaternions.length(measured), middle), axis=1)
    seen, felt = _block_means(steps[:, middle] * _RATE), _block_means(measured[:, middle])
    speed = quaternions.length(seen)
    if np.count_nonzero(resting := speed < _TURNING / 5) >= 5:
        felt = felt - np.median(felt[resting], axis=0)
    # Fast turns only by both accounts: a filter that is settling, or resetting its heading, turns with no gyroscope.
    size = quaternions.length(felt)
    fast = (speed > max(_TURNING, np.quantile(speed, 0.6))) & (size >= np.quantile(size, 0.6))
    return (seen[fast], felt[fast]) if fast.sum() >= 8 else None


def turning_errors(seen: Array, felt: Array, axes: Array) -> Array:
    """(K,) degrees between the two accounts' axes of turn, with each of the (K, 3, 3) `axes` applied to `felt`."""
    turned = np.einsum("cjk,nk->cnj", axes, felt)
    cosine = (turned * seen).sum(-1) / np.maximum(quaternions.length(turned) * quaternions.length(seen), 1e-12)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1))).mean(axis=1)


def turns_about_vertical(orientation: Array) -> bool:
    """Whether the sensor turns mostly about one axis of the world, and that axis is Z."""
    axes, steadiness, _ = np.linalg.svd(quaternions.to_matrix(orientation).mean(axis=(0, 1)))
    return bool(steadiness[0] - steadiness[1] > 0.1 and abs(axes[2, 0]) > np.cos(np.radians(10)))


def wander(acceleration: Array, angular_velocity: Array, gains: Array) -> Array:
    """(K,) degrees by which gravity seems to move in a second, if the gyroscope times (K, 3) `gains` is believed."""
    rates = (angular_velocity[:, 0::2] + angular_velocity[:, 1::2]) / 2
    force = (acceleration[:, 0::2] + acceleration[:, 1::2]) / 2
    halves = quaternions.from_rotvec(np.einsum("snj,cj->ncsj", rates, gains) / _RATE)
    attitudes = np.empty_like(halves)
    attitude = np.broadcast_to(quaternions.IDENTITY, halves.shape[1:])
    for frame, half in enumerate(halves):
        attitudes[frame] = quaternions.multiply(attitude, half)
        attitude = quaternions.multiply(attitudes[frame], half)
    fixed = quaternions.rotate(attitudes, np.moveaxis(force, 1, 0)[:, None])
    # Tapered, so that the speed at a half's two ends does not pass for a tilt.
    taper = np.hanning(len(fixed) // 2 + 2)[1:-1]
    first, second = (np.tensordot(taper / taper.sum(), half, 1) for half in np.split(fixed, 2))
    change = quaternions.length(first - second) / np.median(quaternions.length(force))
    return np.degrees(change.mean(axis=1))


def _lead(stepped: Array, turned: Array, frames: slice) -> int:
    """Frames by which an orientation clearly leads or trails its gyroscope, from the sizes of their turns alone."""
    turned = turned[:, frames] * stepped.mean() / max(turned.mean(), 1e-12)
    lags = range(-_MAX_DELAY, _MAX_DELAY + 1)
    misfit = {lag: np.abs(np.roll(stepped, lag, 1)[:, frames] - turned).mean() for lag in lags}
    return min(lags, key=lambda lag: misfit[lag] * (1.3 if lag else 1))


def _block_means(values: Array) -> Array:
    return values[:, : values.shape[1] // _BLOCK * _BLOCK].reshape(-1, _BLOCK, 3).mean(axis=1)
