"""A simulated sensor: from its path to the samples that it sends."""

from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS
from ..errors import InputError
from .kalman import fuse
from .profiles import HardwareProfile
from .signals import RATE, ideal_signals, with_noise


@dataclass(frozen=True, eq=False)
class Samples:
    """(K, ..., 4) sensor to world and (K, ..., 3) in the sensor's frame, whether or not the profile reports them."""

    orientation: Array
    acceleration: Array
    angular_velocity: Array
    magnetic_field: Array | None


def measure(
    position: Array, orientation: Array, profile: HardwareProfile, rate: float, rng: np.random.Generator
) -> Samples:
    """The samples at `rate` of sensors that follow the 60 Hz (T, ..., 3) and (T, ..., 4) paths."""
    if len(position) < 3:
        raise InputError(f"Sensors cannot be synthesised from a motion shorter than {2 / FPS:.2f} s.")
    ideal, true_orientation = ideal_signals(position, orientation)
    raw = with_noise(ideal, true_orientation, profile, rng)
    fused = quaternions.continuous(fuse(raw, RATE, start=true_orientation[0]))

    last = len(fused) - 1
    sensors = fused[0, ..., 0].size
    when = np.arange(int(last * rate / RATE + 1e-6) + 1)[:, None] * (RATE / rate)
    when = when + rng.normal(0, profile.timing_jitter * RATE, (len(when), sensors))

    def sampled(signal: Array, delay: float = 0.0) -> Array:
        before, fraction = np.divmod(np.clip(when + delay, 0, last - 1e-6), 1)
        rows, flat = before.astype(int) * sensors + np.arange(sensors), signal.reshape(-1, signal.shape[-1])
        earlier, later = flat.take(rows, 0), flat.take(rows + sensors, 0)
        mixed = earlier + (later - earlier) * fraction[..., None].astype(np.float32)
        return mixed.reshape(len(when), *signal.shape[1:])

    return Samples(
        quaternions.normalize(sampled(fused)),
        sampled(raw.acceleration),
        sampled(raw.angular_velocity, delay=0.5),  # each value is the mean since the one before
        None if raw.magnetic_field is None else sampled(raw.magnetic_field),
    )
