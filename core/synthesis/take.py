"""Step 5: simulated sensors as an imperfect calibration leaves them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.sites import SITES, site_offsets
from ..body.skeleton import FPS, GRAVITY, stature
from ..calibration.take import CalibratedTake
from .device import measure
from .placement import SensorPaths, sensor_paths
from .profiles import PROFILES, HardwareProfile
from .randomness import normal

# Standard deviations about each axis that add up to a typical still-pose calibration's error, about 8 degrees.
MOUNTING_ERROR = np.radians([4.5, 4.5, 4.5])
WORLD_ERROR = np.radians([0.6, 0.6, 4.5])
_GRAVITY = GRAVITY.astype(np.float32)


@dataclass(frozen=True, eq=False)
class BoneSignals:
    """A CalibratedTake's three arrays, (T, ..., S, 4) and (T, ..., S, 3), for any number of clips at once."""

    orientation: Array
    acceleration: Array
    angular_velocity: Array


def perfectly_calibrated(paths: SensorPaths, profile: HardwareProfile, rng: np.random.Generator) -> BoneSignals:
    """What sensors on these paths give if their mounting and heading are known exactly in the first frame."""
    samples = measure(paths.position, paths.orientation, profile, FPS, rng)
    acceleration = quaternions.rotate(samples.orientation, samples.acceleration) + _GRAVITY
    angular_velocity = quaternions.rotate(samples.orientation, samples.angular_velocity)
    return BoneSignals(
        quaternions.multiply(samples.orientation, paths.mounting),
        acceleration if profile.reports_acceleration else np.full_like(acceleration, np.nan),
        angular_velocity if profile.reports_angular_velocity else np.full_like(acceleration, np.nan),
    )


def miscalibrated(
    signals: BoneSignals, mounting_error: Array, world_error: Array, rng: np.random.Generator
) -> BoneSignals:
    """With random turns of each sensor's mounting and world, whose standard deviations broadcast to (..., S, 3)."""
    shape = signals.acceleration.shape[1:]
    mounting, world = (
        quaternions.from_rotvec((error * normal(rng, shape)).astype(np.float32))
        for error in (mounting_error, world_error)
    )
    return BoneSignals(
        quaternions.multiply(world, quaternions.multiply(signals.orientation, mounting)),
        quaternions.rotate(world, signals.acceleration - _GRAVITY) + _GRAVITY,
        quaternions.rotate(world, signals.angular_velocity),
    )


def synthesize_take(
    motion: Motion,
    profile: HardwareProfile = PROFILES["xsens"],
    seed: int = 0,
    sites: Sequence[str] = SITES,
    calibration_error: float = 1.0,
    places: Array | None = None,
) -> CalibratedTake:
    """The 60 Hz calibrated sensors of a motion, worn at `places` (S, 3) in their bones' frames or the usual ones."""
    rng = np.random.default_rng(seed)
    places = site_offsets(motion.offsets, sites) if places is None else places
    paths = sensor_paths(*motion.resampled(FPS).world(), sites, places, rng)
    errors = (calibration_error * MOUNTING_ERROR, calibration_error * WORLD_ERROR)
    signals = miscalibrated(perfectly_calibrated(paths, profile, rng), errors[0], errors[1], rng)
    arrays = (signals.orientation, signals.acceleration, signals.angular_velocity)
    orientation, acceleration, angular_velocity = (array.astype(float) for array in arrays)
    return CalibratedTake(FPS, tuple(sites), orientation, acceleration, angular_velocity, stature(motion.offsets))
