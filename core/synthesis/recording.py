"""Simulated sensors as a log holds them: strapped on any way round, and not calibrated."""

from collections.abc import Sequence

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.sites import SITES, site_offsets
from ..body.skeleton import FPS
from ..logs.recording import Recording, SensorStream
from .device import measure
from .placement import sensor_paths
from .profiles import PROFILES, HardwareProfile


def synthesize_recording(
    motion: Motion,
    profile: HardwareProfile = PROFILES["xsens"],
    seed: int = 0,
    rate: float = FPS,
    sites: Sequence[str] = SITES,
    start_time: float = 0.0,
    places: Array | None = None,
) -> Recording:
    """The log of a motion, with sensors worn at `places` (S, 3) in their bones' frames or the usual ones.

    North lies in a random direction; sensors with no magnetometer each have a random heading of their own.
    """
    rng = np.random.default_rng(seed)
    places = site_offsets(motion.offsets, sites) if places is None else places
    paths = sensor_paths(*motion.resampled(FPS).world(), sites, places, rng)
    mounting = quaternions.normalize(rng.standard_normal((len(sites), 4)))
    world = quaternions.about("z", rng.uniform(-np.pi, np.pi, 1 if profile.has_magnetometer else len(sites)))
    orientation = quaternions.multiply(world, quaternions.multiply(paths.orientation, mounting))
    samples = measure(quaternions.rotate(world, paths.position), orientation, profile, rate, rng)
    time = start_time + np.arange(len(samples.orientation)) / rate
    quantities = (
        samples.orientation if profile.reports_orientation else None,
        samples.acceleration if profile.reports_acceleration else None,
        samples.angular_velocity if profile.reports_angular_velocity else None,
        samples.magnetic_field if profile.reports_acceleration else None,
    )
    streams = (
        SensorStream(
            site, site, time, *(None if each is None else each[:, sensor].astype(float) for each in quantities)
        )
        for sensor, site in enumerate(sites)
    )
    return Recording(tuple(streams))
