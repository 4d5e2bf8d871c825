"""A sensor as its files have it, and turning that into the project's own frames and one time grid."""

from dataclasses import dataclass, field

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import GRAVITY
from ..reporting import Reporter
from .clocks import steady_times
from .column_map import ORIENTATIONS
from .recording import QUANTITY_WIDTHS, SensorStream
from .signals import Signal

TO_Z_UP = {"y-up": quaternions.about("x", np.pi / 2), "z-down": quaternions.about("x", np.pi)}
_LARGEST_VALUE = 1e9
_LARGEST_STAMP = 1e20


@dataclass(eq=False)
class RawSensor:
    id: str
    aliases: list[str] = field(default_factory=list)
    """What else the log calls it: its tag, address or file."""
    signals: dict[str, Signal] = field(default_factory=dict)
    """By "orientation", or by a column map's name for any other quantity. In SI units."""
    world: str = "z-up"
    started: float | None = None
    """When the first sample was taken, in seconds on a clock that other sensors share, if the log says."""
    wrap: float | None = None
    """Seconds after which its clock starts again."""
    mounting: Array | None = None

    @property
    def span(self) -> tuple[float, float]:
        times = [signal.time for signal in self.signals.values()]
        return min(float(time[0]) for time in times), max(float(time[-1]) for time in times)

    def add(self, quantity: str, stamps: Array, values: Array, reporter: Reporter, scale: float = 1.0) -> Array:
        """Keep a column map's `quantity`, from rows in the file's order, and return the indices of those that count.

        `stamps` (N,) are seconds as they were logged, and `scale` takes the (N, k) `values` to SI units.
        """
        rows = np.flatnonzero(_is_measured(quantity, values) & (np.abs(stamps) < _LARGEST_STAMP))
        if len(rows):
            kept, time = steady_times(stamps[rows], values[rows], self.wrap, self.id, reporter)
            rows = rows[kept]
            if quantity in ORIENTATIONS:
                self.signals["orientation"] = Signal(time, _as_orientation(quantity, values[rows] * scale))
            else:
                self.signals[quantity] = Signal(time, values[rows] * scale)
        return rows

    def shift(self, seconds: float) -> None:
        self.signals = {name: Signal(signal.time + seconds, signal.values) for name, signal in self.signals.items()}

    def stream(self, site: str | None) -> SensorStream:
        time = self._grid()
        values = {name: _onto(signal, time) for name, signal in self.signals.items()}
        if self.world in TO_Z_UP:
            for name, turn in (("orientation", quaternions.multiply), ("world_acceleration", quaternions.rotate)):
                if name in values:
                    values[name] = turn(TO_Z_UP[self.world], values[name])
        if "acceleration" not in values and (force := _specific_force(values)) is not None:
            values["acceleration"] = force
        measured = {name: values[name] for name in QUANTITY_WIDTHS if name in values}
        return SensorStream(self.id, site, time, **measured, mounting=self.mounting)

    def _grid(self) -> Array:
        """The times of the quantity with the most samples, and of those that are stamped like it."""
        signals = [signal for name, signal in self.signals.items() if name != "magnetic_field"] or self.signals.values()
        time, *others = sorted((signal.time for signal in signals), key=len, reverse=True)
        for other in others:
            shared = _positions(time, other)[1]
            if 0.5 < shared.mean() < 1:
                time = np.union1d(time, other)
        return time


def _is_measured(quantity: str, values: Array) -> Array:
    """Which rows of `values` are measurements. Devices write zeros where they have none yet."""
    size = quaternions.length(np.clip(values, -_LARGEST_VALUE, _LARGEST_VALUE))
    measured = size < _LARGEST_VALUE
    if quantity in ("quaternion", "matrix", "acceleration", "gravity", "magnetic_field"):
        measured &= size > 1e-12
    if quantity in ("quaternion", "matrix") and measured.any():
        measured &= np.abs(size / np.median(size[measured]) - 1) < 0.2
    return measured


def _as_orientation(quantity: str, values: Array) -> Array:
    """(N, 4) from the rows of a "quaternion", "matrix" or "euler" channel."""
    if quantity == "matrix":
        return quaternions.from_matrix(values.reshape(-1, 3, 3))
    if quantity == "euler":
        roll, pitch, yaw = (quaternions.about(axis, angle) for axis, angle in zip("xyz", values.T, strict=True))
        return quaternions.multiply(yaw, quaternions.multiply(pitch, roll))
    return quaternions.normalize(values)


def _positions(time: Array, wanted: Array) -> tuple[Array, Array]:
    """Where each of `wanted` would be in `time`, and whether it is there."""
    index = np.minimum(np.searchsorted(time, wanted), len(time) - 1)
    return index, time[index] == wanted


def _onto(signal: Signal, time: Array) -> Array:
    if np.array_equal(signal.time, time):
        return signal.values
    index, shared = _positions(time, signal.time)
    if not shared.all():
        return signal.measured_at(time)
    values = np.full((len(time), signal.values.shape[1]), np.nan)
    values[index] = signal.values
    return values


def _specific_force(values: dict[str, Array]) -> Array | None:
    if "free_acceleration" in values and "gravity" in values:
        return values["free_acceleration"] + values["gravity"]
    if "orientation" not in values:
        return None
    to_sensor = quaternions.inverse(values["orientation"])
    if "world_acceleration" in values:
        return quaternions.rotate(to_sensor, values["world_acceleration"] - GRAVITY)
    if "free_acceleration" in values:
        return values["free_acceleration"] + quaternions.rotate(to_sensor, -GRAVITY)
    return None
