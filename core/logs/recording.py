"""What sensors measured, before any calibration."""

from dataclasses import dataclass

from ..arrays import Array

QUANTITY_WIDTHS = {"orientation": 4, "acceleration": 3, "angular_velocity": 3, "magnetic_field": 3}


@dataclass(frozen=True, eq=False)
class SensorStream:
    """One sensor's samples on its own time grid. A quantity that it lacks is None; a missing value is NaN."""

    id: str
    site: str | None
    time: Array
    """(N,) seconds, rising, on the clock that the recording's streams share."""
    orientation: Array | None = None
    """(N, 4) sensor to a Z-up world, whose heading may be this sensor's own."""
    acceleration: Array | None = None
    """(N, 3) specific force in the sensor's frame, m/s²: +9.81 upwards at rest."""
    angular_velocity: Array | None = None
    """(N, 3) sensor frame, rad/s."""
    magnetic_field: Array | None = None
    """(N, 3) sensor frame, any unit."""
    mounting: Array | None = None
    """(4,) bone to sensor, where the log itself knows it: `orientation * mounting` is then the bone's."""


@dataclass(frozen=True, eq=False)
class Recording:
    streams: tuple[SensorStream, ...]
    format: str = "recording"


@dataclass(frozen=True, eq=False)
class AlignedSensors:
    """A recording's placed sensors on one 60 Hz clock, fused but not calibrated. NaN marks what was not measured."""

    sites: tuple[str, ...]
    start_time: float
    """The log's time at frame 0, seconds."""
    orientation: Array
    """(T, S, 4) sensor to a Z-up world, whose heading may differ for each sensor."""
    acceleration: Array
    """(T, S, 3) specific force in the sensor's frame, m/s²."""
    angular_velocity: Array
    """(T, S, 3) sensor frame, rad/s."""
    mounting: Array | None = None
    """(S, 4) bone to sensor, where the log knows it for every sensor."""
