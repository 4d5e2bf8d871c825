"""Puts samples from unrelated clocks, and from devices with none, on one clock: the session's.

The network can delay a sample but never hasten it, so in each second the sample that arrives soonest after its own
time stamp tells how that sensor's clock stands. The session's clock is the first sensor's. Sensors that agree with it
keep their stamps untouched; the others are steered onto it.
"""

import math
import statistics
from collections import deque
from dataclasses import dataclass, field

_WINDOW_S = 1.0
_WINDOWS = 5
_JUMP_S = 1.0  # a stamp further than this from where it should be is on a new clock
_SAME_CLOCK_S = 0.25
_TOLERANCE_S = 0.008  # half a frame: sensors on one clock may arrive this far apart without being steered
_STEADY_S = 0.02
_STEERING_S = 0.1
_MEMORY = 0.999  # a sample rate is averaged over about a thousand samples
LONGEST_STALL_S = 0.35


@dataclass
class _DeviceClock:
    offset: float
    """Session time minus device time."""
    target: float
    """What the offset should be."""
    is_steered: bool
    stamp: float
    arrival: float
    quickest: float = math.inf
    """The least of arrival minus device time in this window."""
    estimates: deque[float] = field(default_factory=lambda: deque(maxlen=_WINDOWS))

    def steer(self, elapsed: float) -> None:
        """Gradually, so that time never runs backwards, unless the clock is far out."""
        error = self.target - self.offset
        step = min(max(error / _STEERING_S, -0.5), 0.5) * min(elapsed, _STEERING_S)
        self.offset += error if abs(error) > _SAME_CLOCK_S else step


class _Cadence:
    """Times for samples that carry none: evenly spaced, although they arrive in bursts, and never after arrival."""

    def __init__(self, arrival: float) -> None:
        self._time = -math.inf
        self._first_arrival = self._arrival = self._review_due = arrival
        self._span, self._count = 0.01, 1.0
        self._slack, self._catch_up = math.inf, 0.0

    def time(self, arrival: float, behind: int, skips_samples: bool) -> float:
        pause, self._arrival = arrival - self._arrival, arrival
        if pause < LONGEST_STALL_S and arrival > self._first_arrival:
            self._span, self._count = self._span * _MEMORY + pause, self._count * _MEMORY + 1
        period = self._span / (self._count + behind * (arrival > self._first_arrival))
        if arrival > self._review_due:  # if even the quickest sample seemed late, the times have fallen behind
            self._catch_up, self._slack, self._review_due = self._slack, math.inf, arrival + LONGEST_STALL_S
        step = min(max(self._catch_up, 0), period / 4)
        self._catch_up -= step
        expected, latest = self._time + period + step, arrival - behind * period
        if latest - expected < (0.6 * period if skips_samples else LONGEST_STALL_S):
            self._time = max(min(expected, latest), self._time + period / 4)
        else:
            self._time = latest
        self._slack = min(self._slack, latest - self._time - self._catch_up)
        return self._time


class SessionClock:
    def __init__(self) -> None:
        self._lag: float | None = None
        """Arrival time minus session time, for a sample that is not delayed."""
        self._clocks: dict[str, _DeviceClock] = {}
        self._cadences: dict[str, _Cadence] = {}
        self._window_end = -math.inf
        self._window_lag = math.inf

    def stamped(self, sensor: str, stamp: float, arrival: float, may_share: bool) -> float:
        """The session time of a sample with a `stamp`, which `may_share` its clock with other sensors."""
        if arrival >= self._window_end:
            self._compare_clocks()
            self._window_end = arrival + _WINDOW_S
        clock = self._clocks.get(sensor)
        if clock is None or not -_JUMP_S < stamp - clock.stamp < arrival - clock.arrival + _JUMP_S:
            clock = self._start_clock(sensor, stamp, arrival, may_share)
        clock.quickest = min(clock.quickest, arrival - stamp)
        if self._lag is None or clock is next(iter(self._clocks.values())):
            self._lag = min(math.inf if self._lag is None else self._lag, arrival - stamp - clock.offset)
        elif clock.is_steered and stamp > clock.stamp:
            if not clock.estimates:
                clock.target = min(clock.target, clock.quickest - self._lag)
            clock.steer(stamp - clock.stamp)
        clock.stamp, clock.arrival = max(stamp, clock.stamp), arrival
        return stamp + clock.offset

    def unstamped(self, sensor: str, arrival: float, behind: int, skips_samples: bool) -> float:
        """The session time of a sample with no time, which arrived together with `behind` later ones."""
        if self._lag is None:
            self._lag = arrival
        if sensor not in self._cadences:
            self._cadences[sensor] = _Cadence(arrival)
        return self._cadences[sensor].time(arrival, behind, skips_samples) - self._lag

    def forget(self, sensor: str) -> None:
        """The sensor was reconnected, and its clock may have been reset."""
        if sensor in self._clocks:
            self._clocks[sensor].stamp = math.inf

    def _start_clock(self, sensor: str, stamp: float, arrival: float, may_share: bool) -> _DeviceClock:
        estimate = 0.0 if self._lag is None else arrival - self._lag - stamp
        twins = [clock for clock in self._clocks.values() if abs(clock.offset - estimate) < _SAME_CLOCK_S]
        clock = _DeviceClock(estimate, estimate, self._lag is not None, stamp, arrival)
        if may_share and twins and not twins[0].is_steered:
            clock.offset, clock.is_steered = twins[0].offset, False
        self._clocks.pop(sensor, None)  # the newest clock is the last choice as a reference
        self._clocks[sensor] = clock
        return clock

    def _compare_clocks(self) -> None:
        heard = [clock for clock in self._clocks.values() if clock.quickest < math.inf]
        if not heard:
            return
        reference = heard[0]
        reference.target = reference.offset
        self._lag = reference.quickest - reference.offset
        # Arrival says nothing about clocks while a backlog clears, or when a log is sent faster than it was made.
        is_steady, self._window_lag = abs(self._lag - self._window_lag) < _STEADY_S, self._lag
        for clock in heard[1:] if is_steady else ():
            clock.estimates.append(clock.quickest - self._lag)
            clock.target = statistics.median(clock.estimates)
            errors = [each - clock.offset for each in list(clock.estimates)[-3:]]
            clock.is_steered |= len(errors) == 3 and (min(errors) > _TOLERANCE_S or max(errors) < -_TOLERANCE_S)
        for clock in heard:
            clock.quickest = math.inf
