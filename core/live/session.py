"""A live session, apart from ports and clocks: arrivals go in, and poses and a take come out."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..body.sites import SITES
from ..devices.sample import Sample
from ..failures import describe
from ..options import Options
from ..physics.pose import Pose
from ..reporting import SILENT, Reporter
from ..sidecar import calibration_beside
from .acceleration_axes import turned
from .intake import Intake
from .links import Arrival, Link
from .sensors import Roster
from .take_file import TakeFile
from .tracking import Tracker

_OVERLOADED_S = 0.5


class Session:
    def __init__(self, links: Sequence[Link], options: Options, reporter: Reporter = SILENT) -> None:
        self.links = links
        self.outputs: list[Callable[[Pose], None]] = []
        self.take: TakeFile | None = None
        self.error = ""
        """The last failure that the session has outlived."""
        self.roster = Roster(options.sensors)
        self.tracker = Tracker(options, reporter)
        self._now = 0.0
        self._intake = Intake(self.roster, self._keep)

    def receive(self, arrival: Arrival, now: float) -> None:
        """If the computer cannot keep up, old frames go unsolved, so that the delay is bounded. They are recorded."""
        self._intake.receive(arrival)
        self._track(arrival.time, solve=now - arrival.time < _OVERLOADED_S)

    def tick(self, now: float) -> None:
        """Call it every 10 ms, with a time that no arrival still to be received is older than."""
        self._now = now
        self.roster.review(now, self.tracker.is_ready)
        self._intake.tick(now)
        if self.roster.awaiting_shake and (name := self.roster.shaken(now)):
            self.assign(name, self.roster.awaiting_shake)
            self.roster.awaiting_shake = next((site for site in SITES if site not in self.roster.worn()), None)
        if self._intake.button_presses:
            self._intake.button_presses = 0
            self.reset_heading()
        self._track(now, solve=True)
        try:
            if self.take:
                self.take.flush()
        except OSError as error:
            self.error = f"Recording stopped: {describe(error)}. What was written until now is kept."
            self.take = None

    def calibrate(self, countdown_s: float = 0.0, pose: str | None = None) -> None:
        self.error = ""
        self.tracker.calibrate(countdown_s, pose)

    def reset_heading(self, site: str | None = None) -> None:
        self.tracker.reset_heading(site)

    def assign(self, sensor: str, site: str) -> None:
        if self.roster.sites.get(sensor) != site:
            self.roster.assign(sensor, site)
            self.tracker.stop()

    def forget_sensors(self) -> None:
        self.roster.sites.clear()
        self.tracker.stop()

    def record(self, path: Path) -> None:
        """A take that starts after the still pose has its calibration saved beside it."""
        self.stop_recording()
        self.take = TakeFile(path)
        self.tracker.save_calibration(calibration_beside(path))

    def stop_recording(self) -> None:
        take, self.take = self.take, None
        if take:
            take.close()

    def status(self) -> dict[str, Any]:
        """Everything that a panel shows, as JSON values."""
        problems = [*(link.problem for link in self.links), *self._intake.problems(), self.error]
        sensors = [
            {
                "id": name,
                "rate": round(sensor.rate(self._now)),
                "battery": sensor.battery,
                "health": sensor.health(self._now),
            }
            for name, sensor in self.roster.sensors.items()
        ]
        return {
            "problems": [text for text in problems if text],
            "sensors": sensors,
            "sites": dict(self.roster.sites),
            "awaiting_shake": self.roster.awaiting_shake,
            "calibration": self.tracker.status(),
            "take": self.take and {"path": str(self.take.path), "rows": self.take.rows, "seconds": self.take.duration},
            "malformed": self._intake.malformed,
            "strays": self._intake.strays,
            "finished": all(link.has_finished for link in self.links),
        }

    def _keep(self, sample: Sample, time: float) -> None:
        if self.take:
            self.take.append(self.roster.label(sample.sensor), sample, time)

    def _track(self, now: float, solve: bool) -> None:
        try:
            if changes := self._intake.axes.review():
                self._correct_axes(changes)
            if not self.tracker.is_ready:
                self.tracker.muster(self.roster.worn(), now)
            for pose in self.tracker.poses(solve=solve):
                for output in self.outputs:
                    output(pose)
        except Exception as error:  # whatever goes wrong with the pose, the take must go on
            self.tracker.stop()
            self.error = describe(error)

    def _correct_axes(self, changes: dict[str, int]) -> None:
        corrections = {name: partial(turned, quarter_turns=turns) for name, turns in changes.items()}
        if self.take:
            for name in corrections.keys() & self.roster.sensors:
                self.take.amend(self.roster.label(name), corrections[name])
        self.tracker.amend(corrections)
