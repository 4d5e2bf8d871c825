"""How good a kind of sensor is, and what it reports."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class HardwareProfile:
    """Noise is a standard deviation for each axis and 180 Hz sample; a walk is one after a second."""

    acceleration_noise: float = 0.05
    """m/s²."""
    acceleration_bias: float = 0.02
    acceleration_bias_walk: float = 0.001
    gyro_noise: float = 0.005
    """rad/s."""
    gyro_bias: float = 0.0005
    """What is left after the sensor's own start-up calibration."""
    gyro_bias_walk: float = 0.00002
    gyro_scale_error: float = 0.001
    magnetic_noise: float = 0.005
    """As a share of the Earth's field, like the disturbance."""
    magnetic_disturbance: float = 0.0
    timing_jitter: float = 0.0
    """Seconds between when a sample was taken and when it says it was."""
    has_magnetometer: bool = True
    """Without one, each sensor has its own drifting heading."""
    reports_orientation: bool = True
    reports_acceleration: bool = True
    reports_angular_velocity: bool = True


_CONSUMER = HardwareProfile(
    acceleration_noise=0.1,
    acceleration_bias=0.08,
    acceleration_bias_walk=0.004,
    gyro_noise=0.01,
    gyro_bias=0.001,
    gyro_bias_walk=0.00008,
    gyro_scale_error=0.004,
    magnetic_noise=0.015,
    magnetic_disturbance=0.03,
    timing_jitter=0.002,
)
_SIX_AXIS = replace(_CONSUMER, has_magnetometer=False)

PROFILES = {
    "xsens": HardwareProfile(),
    "consumer": _CONSUMER,
    "disturbed": replace(_CONSUMER, magnetic_disturbance=0.25),
    "six-axis": _SIX_AXIS,
    "six-axis-raw": replace(_SIX_AXIS, reports_orientation=False),
    "six-axis-no-gyro": replace(_SIX_AXIS, reports_angular_velocity=False, timing_jitter=0.005),
    "orientation-only": replace(_CONSUMER, reports_acceleration=False, reports_angular_velocity=False),
}
