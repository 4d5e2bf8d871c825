"""Bringing sensors whose clocks are unrelated onto one."""

from collections.abc import Sequence

import numpy as np

from ..reporting import Reporter
from .raw_sensor import RawSensor

_START_TIME_ERROR_S = 1.0


def relate_clocks(sensors: Sequence[RawSensor], reporter: Reporter, trust_start_times: bool = False) -> None:
    """Shifts the sensors' times in place. Clocks that already agree are left alone, being the better evidence."""
    reference = max(sensors, key=lambda sensor: sensor.span[1] - sensor.span[0])
    start, end = reference.span
    for sensor in sensors:
        if sensor.wrap:
            sensor.shift(sensor.wrap * round((start - sensor.span[0]) / sensor.wrap))
    started = [sensor.started for sensor in sensors if sensor.started is not None]
    if len(started) == len(sensors) > 1:
        shifts = np.array(started) - min(started) - [sensor.span[0] for sensor in sensors]
        if trust_start_times or np.ptp(shifts) > _START_TIME_ERROR_S:
            for sensor, shift in zip(sensors, shifts, strict=True):
                sensor.shift(shift)
            reporter.note("The sensors' clocks are unrelated, so the start times in their files line them up.")
            start, end = reference.span
    for sensor in sensors:
        first, last = sensor.span
        if first > end + _START_TIME_ERROR_S or last < start - _START_TIME_ERROR_S:
            sensor.shift(start - first)
            reporter.note(
                f"{sensor.id}: its clock is unrelated to that of {reference.id}; they are taken to start together."
            )
