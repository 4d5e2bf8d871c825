"""Calibrated sensors: the input of every solver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import check_timing
from ..body.sites import opposite_site
from ..body.skeleton import check_height
from ..errors import InputError
from ..files import ArrayFile, write_arrays


@dataclass(frozen=True, eq=False)
class CalibratedTake:
    """NaN marks what a sensor did not measure, for a while or throughout."""

    fps: float
    sensors: tuple[str, ...]
    orientation: Array
    """(T, S, 4) bone to world."""
    acceleration: Array
    """(T, S, 3) world frame, gravity removed, m/s²."""
    angular_velocity: Array
    """(T, S, 3) world frame, rad/s."""
    height: float | None = None
    """The performer's stature, metres."""

    def __len__(self) -> int:
        return len(self.orientation)

    def __getitem__(self, frames: slice | Array) -> "CalibratedTake":
        return replace(self, **{name: values[frames] for name, values in self._signals().items()})

    def at_sites(self, sites: Sequence[str]) -> "CalibratedTake":
        """Just these sites, in this order. One with no sensor is all NaN."""
        columns = [self.sensors.index(site) if site in self.sensors else 0 for site in sites]
        worn = np.array([site in self.sensors for site in sites])[:, None]
        signals: dict[str, Any] = {
            name: np.where(worn, values[:, columns], np.nan) for name, values in self._signals().items()
        }
        return replace(self, sensors=tuple(sites), **signals)

    def mirrored(self) -> "CalibratedTake":
        """With left and right exchanged, at the same sites."""
        other = self.at_sites([opposite_site(site) for site in self.sensors])
        signals = (other.acceleration * (-1, 1, 1), other.angular_velocity * (1, -1, -1))
        return CalibratedTake(self.fps, self.sensors, quaternions.mirrored(other.orientation), *signals, self.height)

    def save(self, path: Path) -> None:
        signals = {name: values.astype(np.float32) for name, values in self._signals().items()}
        measured = {name: values for name, values in signals.items() if not np.isnan(values).all()}
        write_arrays(path, {"fps": self.fps, "height": self.height, "sensors": np.array(self.sensors), **measured})

    @classmethod
    def load(cls, path: Path) -> "CalibratedTake":
        file = ArrayFile(path)
        sensors = tuple(name.strip().lower() for name in file.texts("sensors"))
        if not sensors or len(set(sensors)) < len(sensors):
            raise InputError(f"{path.name}: 'sensors' must name each site once, not: {', '.join(sensors)}.")
        orientation = file.numbers("orientation", (None, len(sensors), 4), gaps=True)
        fps = float(file.numbers("fps", ()))
        check_timing(path, fps, len(orientation))
        orientation[~(quaternions.length(orientation) > 0.5)] = np.nan
        shape = (len(orientation), len(sensors), 3)
        acceleration, angular_velocity = (
            file.numbers(key, shape, gaps=True) if key in file else np.full(shape, np.nan)
            for key in ("acceleration", "angular_velocity")
        )
        height = check_height(float(file.numbers("height", ()))) if "height" in file else None
        return cls(fps, sensors, quaternions.normalize(orientation), acceleration, angular_velocity, height)

    def _signals(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("orientation", "acceleration", "angular_velocity")}
