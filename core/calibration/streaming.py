"""Calibrating live sensors, one frame at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..options import Options
from ..reporting import SILENT, Reporter
from .countdown import Countdown
from .features import Sampler, Samples
from .following import BLOCK_FRAMES, Follower
from .mounting import Calibration, manual_turns, to_bones, wrapped
from .reading import read_pose, stray_problems
from .search import Fit, Stance, search

_POSE_WORDS = {"auto": "with your arms out or hanging", "t-pose": "in a T-pose", "n-pose": "with your arms hanging"}
_SAME_HEADING = np.radians(1)


class CalibratedFrame(NamedTuple):
    """One frame of a CalibratedTake."""

    orientation: Array
    acceleration: Array
    angular_velocity: Array


@dataclass(frozen=True)
class Status:
    phase: str
    """One of "idle", "countdown", "step" and "ready"."""
    seconds_left: float
    message: str
    """For the performer."""
    pose: str | None = None


class LiveCalibrator:
    """A countdown that waits for a still pose, a step forward, and from then on the correction of drift."""

    def __init__(self, sites: Sequence[str], options: Options | None = None, reporter: Reporter = SILENT) -> None:
        self.sites = tuple(sites)
        self._options, self._reporter = options or Options(), reporter
        self._turns = manual_turns(self.sites, self._options.heading_corrections)
        self._sampler = Sampler()
        self._block: list[Array] = []
        self._frame = -1
        self._countdown: Countdown | None = None
        self._pending: _Session | None = None
        self._session: _Session | None = None
        self._noted: set[str] = set()
        if self._options.calibration_file:
            saved = Calibration.load(Path(self._options.calibration_file), self.sites)
            stance = Stance.mounted(saved.worn_on, saved.mounting)
            self._pending = _Session(self.sites, np.ones(len(self.sites), bool), stance, self._frame)

    def start(self, countdown_s: float = 3.0) -> None:
        """Calibrate, or calibrate again. An earlier calibration goes on serving until the new one is ready."""
        self._countdown, self._pending = Countdown(len(self.sites), countdown_s), None
        self._noted.clear()

    def step(self, orientation: Array, acceleration: Array, angular_velocity: Array) -> CalibratedFrame | None:
        """From one 60 Hz frame of AlignedSensors, (S, 4) and twice (S, 3). None until calibrated."""
        self._frame += 1
        measured = np.concatenate([orientation, acceleration], -1)
        if self._countdown and (held := self._countdown.step(measured[:, :4])) is not None:
            heard, self._countdown = self._countdown.heard, None
            stance = Stance(tuple(np.compress(heard, self.sites).tolist()), self._options.calibration, held)
            self._pending = _Session(self.sites, heard, stance, self._frame - 1)
        self._block.append(measured)
        if len(self._block) == BLOCK_FRAMES:
            self._finish_block()
        if not self._session:
            return None
        return self._session.apply(orientation, acceleration, angular_velocity, self._turns, len(self._block))

    def reset_heading(self, site: str | None = None) -> None:
        """While the performer stands straight: line one sensor up with the others, or turn them all to face -Y."""
        if site is not None and site not in self.sites:
            raise InputError(f"There is no {site} sensor to reset. Choose from: {', '.join(self.sites)}.")
        if self._session:
            self._session.reset_heading(site)

    @property
    def calibration(self) -> Calibration | None:
        return self._session.calibration(self._turns) if self._session else None

    @property
    def status(self) -> Status:
        if self._countdown and self._countdown.seconds_left:
            message = f"Stand still {_POSE_WORDS[self._options.calibration]}."
            if (restless := self._countdown.restless) is not None:
                silent = self._block and np.isnan(self._block[-1][restless, 0])
                message += f" {self.sites[restless]} is {'silent' if silent else 'moving'}."
            return Status("countdown", self._countdown.seconds_left, message)
        if self._countdown or (self._pending and self._pending.stance.posed):
            return Status("step", 0.0, "Now walk a few steps forward.")
        if self._session:
            stance = self._session.stance
            return Status("ready", 0.0, " ".join(self._session.remarks()), stance.pose if stance.posed else None)
        return Status("idle", 0.0, "Waiting for the sensors." if self._pending else "Not calibrated yet.")

    def _finish_block(self) -> None:
        block, self._block = np.array(self._block), []
        samples = self._sampler(block[..., :4], block[..., 4:])
        for session in (self._session, self._pending):
            if session:
                session.advance(samples, self._frame)
        if self._pending and self._pending.ready:
            self._session, self._pending = self._pending, None
        if self._session and self._session.searched:
            for remark in self._session.remarks():
                if remark not in self._noted:
                    self._noted.add(remark)
                    self._reporter.note(remark)
            if self._options.save_calibration:
                self._session.calibration(self._turns).save(Path(self._options.save_calibration))


class _Session:
    """One calibration, of those among the sites that were `heard` in the pose."""

    def __init__(self, sites: tuple[str, ...], heard: Array, stance: Stance, frame: int) -> None:
        self.stance = stance
        self.searched = False
        """Whether the last block led to a new search."""
        self._sites, self._heard, self._first, self._start = sites, np.flatnonzero(heard), stance, frame
        self._places = self._heard
        self._follower = Follower(self._fit, frame)
        self._problems: list[str] = []
        self._previous = self._follower.headings
        self._latest = np.full((len(self._heard), 4), np.nan)
        self._resets = np.zeros(len(self._heard))
        self._world_turn = 0.0 if stance.posed else None

    @property
    def ready(self) -> bool:
        return self._follower.filter is not None

    def advance(self, samples: Samples, frame: int) -> None:
        samples = samples[samples.frames > self._start]
        features = samples.features[:, self._heard] * np.exp(1j * self._resets).astype(np.complex64)[:, None, None]
        previous, self.searched = self._follower.headings, False
        self._follower.advance(Samples(samples.frames, features), frame, hurry=not self.stance.posed)
        self._previous = previous if previous.size else self._follower.headings

    def apply(
        self, orientation: Array, acceleration: Array, angular_velocity: Array, turns: Array, block_frames: int
    ) -> CalibratedFrame:
        """The frame in bone frames, with the newest estimate faded in over the block that follows it."""
        self._latest = orientation[self._heard]
        headings = self._previous + (self._follower.headings - self._previous) * (block_frames / BLOCK_FRAMES)
        if self._world_turn is None:
            facing = self.stance.facings(self._latest, headings)[self.stance.front_sensor]
            self._world_turn = -float(np.nan_to_num(facing))
        in_pose, heading = headings + turns[self._places]
        heading = heading + self._resets + self._world_turn
        raw = (self._latest, acceleration[self._heard], angular_velocity[self._heard])
        frame = CalibratedFrame(*(np.full((len(self._sites), width), np.nan) for width in (4, 3, 3)))
        for signal, values in zip(frame, to_bones(raw, self.stance.mounting(in_pose), heading), strict=True):
            signal[self._places] = values
        return frame

    def reset_heading(self, site: str | None) -> None:
        self._previous = self._follower.headings
        facings = self.stance.facings(self._latest, self._previous) + self._resets
        front = self.stance.front_sensor
        if site is None:
            # Sensors that share a heading are lined up better already than a person can stand.
            headings = self._previous[1] + self._resets
            chosen, body = np.abs(wrapped(headings - headings[front])) > _SAME_HEADING, facings[front]
            self._world_turn = self._world_turn if np.isnan(body) else -body
        else:
            chosen = np.equal(self.stance.sites, site)
            body = np.angle(np.nansum(np.exp(1j * facings[~chosen]))) if chosen[front] else facings[front]
        self._resets -= np.nan_to_num(wrapped(facings - body)) * chosen

    def calibration(self, turns: Array) -> Calibration:
        mounting = self.stance.mounting(self._follower.headings[0] + turns[self._places])
        return Calibration(tuple(self._sites[sensor] for sensor in self._heard), self.stance.sites, mounting)

    def remarks(self) -> list[str]:
        source = f"on the {self.stance.pose.capitalize()}" if self.stance.posed else "from the saved calibration"
        unheard = [f"{site} was silent, and is not used." for site in np.delete(self._sites, self._heard)]
        strays = [problem.message for problem in stray_problems(self.stance.sites, self._follower.strays)]
        return [f"Calibrated {source}.", *unheard, *self._problems, *strays]

    def _fit(self, features: Array) -> Fit:
        if self._first.posed:
            reading = read_pose(self._first.sites, self._first.held, self._first.pose, features)
            fit, self._problems = reading.fit, [problem.message for problem in reading.problems]
        else:
            fit = search(self._first, features)
        self.stance, self.searched = fit.stance, True
        self._places = np.array([self._sites.index(site) for site in fit.stance.sites])
        return fit
