"""Steps 2 and 3: the 180 Hz raw signals that explain a 60 Hz path, and their noise."""

from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS, GRAVITY
from ..curves import CurveFit
from .profiles import HardwareProfile
from .randomness import normal, random_walk

SUBSTEPS = 3
RATE = FPS * SUBSTEPS
EARTH_FIELD = np.array([0.5, 0, -(0.75**0.5)], np.float32)  # north is +X, with a dip of 60 degrees
_JERK_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class RawSignals:
    """(K, ..., 3) in the sensor's frame."""

    acceleration: Array
    """Specific force, m/s²."""
    angular_velocity: Array
    """The mean since the sample before, rad/s."""
    magnetic_field: Array | None


def ideal_signals(position: Array, orientation: Array) -> tuple[RawSignals, Array]:
    """Noiseless signals along (T, ..., 3) and (T, ..., 4), T >= 3, and the (3T - 2, ..., 4) orientation at each."""
    steps = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(orientation[:-1]), orientation[1:]))
    # Turns do not commute: take out the coning that a gyroscope's samples will add back when they are composed.
    coning = np.cross(steps[:-1], steps[1:]) * ((1 - SUBSTEPS**-2) / 24)
    steps[1:] -= coning
    steps[:-1] -= coning
    turned_by_frame = np.concatenate([np.zeros_like(steps[:1]), steps]).cumsum(0, dtype=float)
    turned = _smoothest_through(turned_by_frame)
    frame = np.arange(len(turned)) // SUBSTEPS
    since_frame = (turned - turned_by_frame[frame]).astype(np.float32)
    fine = quaternions.multiply(orientation[frame].astype(np.float32), quaternions.from_rotvec(since_frame))

    spin = np.diff(turned, axis=0).astype(np.float32) * RATE
    force = (np.diff(_smoothest_through(position), 2, axis=0) * RATE**2 - GRAVITY).astype(np.float32)
    to_sensor = quaternions.inverse(fine)
    acceleration = quaternions.rotate(to_sensor, np.concatenate([force[:1], force, force[-1:]]))
    return RawSignals(acceleration, np.concatenate([spin[:1], spin]), quaternions.rotate(to_sensor, EARTH_FIELD)), fine


def with_noise(ideal: RawSignals, orientation: Array, profile: HardwareProfile, rng: np.random.Generator) -> RawSignals:
    """What hardware of this profile measures, while it has the true (K, ..., 4) `orientation`."""
    shape = ideal.acceleration.shape

    def slow(pull: float = 0.0) -> Array:
        held = RATE // 10
        return random_walk(rng, (shape[0] // held + 1, *shape[1:]), 10, pull).repeat(held, 0)[: shape[0]]

    def error(noise: float, bias: float, walk: float) -> Array:
        return noise * normal(rng, shape) + bias * normal(rng, shape[1:]) + walk * slow(pull=0.003)

    force_error = error(profile.acceleration_noise, profile.acceleration_bias, profile.acceleration_bias_walk)
    spin = ideal.angular_velocity * (1 + profile.gyro_scale_error * normal(rng, shape[1:]))
    spin += error(profile.gyro_noise, profile.gyro_bias, profile.gyro_bias_walk)
    field = None
    if profile.has_magnetometer and ideal.magnetic_field is not None:
        field = ideal.magnetic_field + profile.magnetic_noise * normal(rng, shape)
        if profile.magnetic_disturbance:
            disturbance = profile.magnetic_disturbance / 2 * slow(pull=0.15)
            field += quaternions.rotate(quaternions.inverse(orientation), disturbance)
    return RawSignals(ideal.acceleration + force_error, spin, field)


def _smoothest_through(frames: Array) -> Array:
    """The (3T - 2, ...) curve of least energy: its squared miss of the (T, ...) frames, plus its squared jerk."""
    count = SUBSTEPS * (len(frames) - 1) + 1
    targets = np.zeros((count, *frames.shape[1:]))
    targets[::SUBSTEPS] = frames
    return CurveFit(targets.shape).wish(0, np.arange(count) % SUBSTEPS == 0, targets).wish(3, _JERK_WEIGHT).solve()
