"""Orientation for sensors that do not report one."""

import numpy as np
import vqf

from .. import quaternions
from .signals import Signal, sample_period

_MAX_FIELD_VARIATION = 0.25


def is_usable_field(magnetic_field: Signal) -> bool:
    """Whether the field's strength is steady enough to steer by, as it is not from an uncalibrated magnetometer."""
    low, middle, high = np.quantile(quaternions.length(magnetic_field.values), [0.2, 0.5, 0.8])
    return bool(0 < high - low < _MAX_FIELD_VARIATION * middle)


def fuse(angular_velocity: Signal, acceleration: Signal, magnetic_field: Signal | None, causal: bool = False) -> Signal:
    """Sensor to a Z-up world, by VQF. Without `magnetic_field` the heading is arbitrary and drifts."""
    known = angular_velocity.time
    span = known[-1] - known[0]
    # VQF needs even steps. Capping their number keeps a few dense samples from asking for billions.
    steps = round(min(span / sample_period(known), 4 * len(known) + 200 * span))
    time, period = np.linspace(known[0], known[-1], steps + 1, retstep=True)
    measured = angular_velocity.covers(time)
    # VQF takes each rate for the whole step that ends at its sample, so it is given the step's middle.
    gyroscope = np.where(measured[:, None], angular_velocity.at(time - period / 2), 0.0)
    accelerometer = acceleration.at(time)
    magnetometer = None if magnetic_field is None else magnetic_field.at(time)
    if causal:
        result = vqf.VQF(period).updateBatch(gyroscope, accelerometer, magnetometer)
    else:
        result = vqf.offlineVQF(gyroscope, accelerometer, magnetometer, period)
    orientation = result["quat6D" if magnetometer is None else "quat9D"]
    return Signal(time[measured], orientation[measured])
