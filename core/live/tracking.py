"""From the worn sensors' samples to poses: resample, calibrate, solve."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITES
from ..body.skeleton import DEFAULT_HEIGHT, FPS
from ..calibration.mounting import to_bones
from ..calibration.streaming import LiveCalibrator
from ..devices.sample import Sample
from ..options import Options
from ..physics.pose import Pose
from ..reporting import Reporter
from ..solvers.live import LiveSolver
from .frames import Frame, FrameMaker, Track
from .sensors import SILENT_S, Sensor

_NEEDED = [site for site in SITES if site != "head"]
_REMEMBERED_FRAMES = 60 * FPS
_WARM_UP_FRAMES = 4 * FPS


class Tracker:
    def __init__(self, options: Options, reporter: Reporter) -> None:
        self._options, self._reporter = options, reporter
        self._solver = self._new_solver()
        self.offsets = self._solver.offsets
        self.stop()

    def stop(self) -> None:
        """Forget the calibration."""
        self.is_ready = False
        """Whether poses are coming."""
        self._worn: Mapping[str, Sensor] = {}
        self._tracks: list[Track] = []
        self._frames = FrameMaker()
        self._calibrator: LiveCalibrator | None = None
        self._missing: list[str] = []
        """The sites that a wanted calibration waits for."""
        self._history: deque[Frame] = deque(maxlen=_REMEMBERED_FRAMES)

    def calibrate(self, countdown_s: float, pose: str | None = None) -> None:
        """Start as soon as the sensors are there."""
        self.stop()
        self._options = replace(self._options, calibration=pose or self._options.calibration)
        self._missing, self._countdown_s = _NEEDED, countdown_s

    def muster(self, worn: Mapping[str, Sensor], now: float) -> None:
        """Tell it which sensors there are, until it is ready."""
        if worn != self._worn:
            self._worn, self._tracks = worn, [worn[site].track if site in worn else Track() for site in SITES]
        if self._missing:
            self._missing = [site for site in _NEEDED if site not in worn or now - worn[site].heard > SILENT_S]
            if not self._missing:
                self._start_calibrator()

    def poses(self, *, solve: bool = True) -> Iterator[Pose]:
        """A pose for each frame that is complete. Without `solve` the frames only go to the calibration."""
        while self._calibrator and (frame := self._frames.next_frame(self._tracks)):
            self._history.append(frame)
            calibrated = self._calibrator.step(*frame)
            if calibrated is None:
                continue
            if not self.is_ready:
                self._warm_up(calibrated.orientation)
            if solve:
                yield self._solver.step(*calibrated)

    def amend(self, corrections: Mapping[str, Callable[[Sample], Sample]]) -> None:
        """These sensors' samples so far were decoded wrongly. Calibrate again on the corrected ones."""
        if not self._calibrator or self._options.calibration_file:
            return
        if len(self._history) == _REMEMBERED_FRAMES:
            self._reporter.note("The trackers' acceleration axes have only now become clear. Calibrate again.")
            return
        for site, sensor in self._worn.items():
            column = SITES.index(site)
            for frame in self._history if sensor.name in corrections else ():
                row = (*frame.orientation[column].tolist(), *frame.acceleration[column].tolist(), *[np.nan] * 6)
                sample = corrections[sensor.name](Sample.from_row(sensor.name, None, row))
                frame.acceleration[column] = sample.acceleration or np.nan
        calibrator = self._start_calibrator()
        for frame in self._history:
            calibrator.step(*frame)

    def reset_heading(self, site: str | None) -> None:
        if self._calibrator and self.is_ready and (site is None or site in self._worn):
            self._calibrator.reset_heading(site)

    def save_calibration(self, path: Path) -> None:
        """If there is one."""
        if self._calibrator and self._calibrator.calibration:
            self._calibrator.calibration.save(path)

    def status(self) -> dict[str, Any]:
        if self._missing:
            names = ", ".join(site.replace("_", " ") for site in self._missing)
            return {"phase": "waiting", "seconds_left": 0, "message": f"Waiting for: {names}.", "pose": None}
        if self._calibrator is None:
            return {"phase": "idle", "seconds_left": 0, "message": "", "pose": None}
        return asdict(self._calibrator.status)

    def _start_calibrator(self) -> LiveCalibrator:
        self._calibrator, self.is_ready = LiveCalibrator(SITES, self._options, self._reporter), False
        if not self._options.calibration_file:
            self._calibrator.start(self._countdown_s)
        return self._calibrator

    def _warm_up(self, bones: Array) -> None:
        """Run a new solver through the seconds that calibrating took, so that its first pose is as good as any.

        `bones` are the (6, 4) orientations that the calibration made of the newest frame.
        """
        calibration = self._calibrator and self._calibrator.calibration
        assert calibration
        self._solver, self.is_ready = self._new_solver(), True
        columns, places = ([SITES.index(site) for site in sites] for sites in (calibration.sites, calibration.worn_on))
        raw = [np.array(signal)[:, columns] for signal in zip(*list(self._history)[-_WARM_UP_FRAMES:], strict=True)]
        unturned = quaternions.multiply(raw[0][-1], calibration.mounting)
        headings = quaternions.heading(quaternions.multiply(bones[places], quaternions.inverse(unturned)))
        signals = [np.full((len(signal), len(SITES), signal.shape[-1]), np.nan) for signal in raw]
        for signal, values in zip(signals, to_bones(raw, calibration.mounting, headings), strict=True):
            signal[:, places] = values
        for frame in zip(*(signal[:-1] for signal in signals), strict=True):
            self._solver.step(*frame)

    def _new_solver(self) -> LiveSolver:
        return LiveSolver(self._options.height or DEFAULT_HEIGHT, self._options.flat_floor, self._options.model)
