"""Everything that a user can choose about turning a log into a motion. Light to import, and plain JSON values."""

from dataclasses import dataclass, field

SOLVERS = ("auto", "offline", "live", "orientation", "dense")
TRAINED_SOLVERS = ("offline", "live", "orientation")
CALIBRATION_POSES = ("auto", "t-pose", "n-pose")


@dataclass(frozen=True)
class Options:
    rate: float | None = None
    """Samples a second, for logs that do not say."""
    sensors: dict[str, str] = field(default_factory=dict)
    """Site of each sensor id, where its name does not tell."""
    column_map: str | None = None
    """Path of a saved column map, for a CSV in no known format."""
    skip_checks: bool = False
    """Go on although the sensor check found a fault that it cannot correct."""

    calibration: str = "auto"
    """One of CALIBRATION_POSES."""
    calibration_time: tuple[float, float] | None = None
    """When the still pose was held, in seconds of the log's own time column."""
    calibration_file: str | None = None
    """Path of a saved calibration to use in place of a still pose."""
    save_calibration: str | None = None
    """Path at which to save the calibration that is found."""
    heading_corrections: dict[str, float] = field(default_factory=dict)
    """Degrees by which to turn a site's sensor about the vertical, anticlockwise from above."""

    solver: str = "auto"
    """One of SOLVERS. "auto" is offline, or orientation for a log with no acceleration."""
    model: str | None = None
    """Path of a model file to use in place of the shipped one."""
    height: float | None = None
    """The performer's stature in metres; else the take's own, else 1.75."""
    flat_floor: bool = False
    """Keep every step on the floor at z = 0, ruling out stairs."""
    joint_limits: bool = False
    """Project the motion onto the constrained body model."""
    dynamics: bool = False
    """Estimate contact forces and joint torques, also with solvers that do not need them."""
    fps: float | None = None
    """Frame rate of the motion; else 60."""
