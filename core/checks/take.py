"""The sensor check of sensors that are already calibrated, as in an `.imu.npz`."""

from dataclasses import replace

import numpy as np

from .. import quaternions
from ..body.sites import SITE_JOINT
from ..body.skeleton import GRAVITY
from ..calibration.take import CalibratedTake
from ..logs.recording import Recording, SensorStream
from ..logs.signals import turn_rates
from .problems import CORRECTED, Problem

_STRETCH_FRAMES = 3600


def correct_take(take: CalibratedTake) -> tuple[CalibratedTake, list[Problem]]:
    """The take without the two slips that leave no doubt: gravity left in, and degrees for radians."""
    problems = []
    # Over a second or more nobody accelerates upwards or downwards at anything like g.
    upward = take.acceleration[..., 2][np.isfinite(take.acceleration[..., 2])]
    if len(take) >= 2 * take.fps and len(upward) and abs(abs(mean := upward.mean()) + GRAVITY[2]) < 1:
        take = replace(take, acceleration=take.acceleration + np.sign(mean) * GRAVITY)
        message = "Gravity is still in the acceleration, which should have it removed. Corrected."
        problems.append(Problem(None, "gravity_included", message, CORRECTED))
    first = take[:_STRETCH_FRAMES]
    time = np.arange(len(first)) / take.fps
    seen = quaternions.length(np.stack([turn_rates(time, q) for q in np.moveaxis(first.orientation, 1, 0)], 1))
    felt = quaternions.length(first.angular_velocity)
    turning = (seen > 0.3) & np.isfinite(felt)
    if turning.sum() > 30 and 0.7 < np.radians(np.median(felt[turning] / seen[turning])) < 1.4:
        take = replace(take, angular_velocity=np.radians(take.angular_velocity))
        message = "The angular velocity is in degrees a second, not radians. Corrected."
        problems.append(Problem(None, "degrees", message, CORRECTED))
    return take, problems


def as_recording(take: CalibratedTake) -> Recording:
    """What sensors that were mounted square on the bones would have measured."""
    time = np.arange(len(take)) / take.fps
    streams = []
    for column, name in enumerate(take.sensors):
        orientation = take.orientation[:, column]
        vectors = (take.acceleration[:, column] - GRAVITY, take.angular_velocity[:, column])
        signals = [orientation, *(quaternions.rotate(quaternions.inverse(orientation), v) for v in vectors)]
        measured = (None if np.isnan(values).all() else values for values in signals)
        streams.append(SensorStream(name, name if name in SITE_JOINT else None, time, *measured))
    return Recording(tuple(streams), "calibrated sensors")
