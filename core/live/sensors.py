"""The sensors that have been heard: where each is worn, and how it is doing."""

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from .. import quaternions
from ..body.sites import SITES
from ..devices.sample import STANDARD_GRAVITY, Sample
from ..logs.placing import UNUSED
from ..logs.site_names import site_of
from .frames import Track

SILENT_S = 1.0
_MAX_SENSORS = 64
_SLOWEST_HZ = 25
_FROZEN_S = 3.0
_FASTEST_TURN = 45  # rad/s, beyond any gyroscope's range
_PAIRING_S = 2.0
_SHAKE_S = 0.4
_SHAKE_VIGOUR = 3.0


class Sensor:
    def __init__(self, name: str, origin: object) -> None:
        self.name = name
        self.named_site = site_of(name)
        self.origin = origin
        """Where its samples come from. Another device may use its name only after it has fallen silent."""
        self.track = Track()
        self.battery: float | None = None
        self.heard = -math.inf
        self.vigour = 0.0
        """How hard it is being shaken, about in m/s²."""
        self._arrivals: deque[float] = deque(maxlen=200)
        self._sample = Sample(name, None)
        self._time = -math.inf
        self._changed = self._implausible = -math.inf
        self._forces: deque[float] = deque(maxlen=15)

    def hear(self, sample: Sample, time: float, arrival: float, may_repeat: bool) -> None:
        self.track.add(sample, time)
        if may_repeat or sample[2:] != self._sample[2:]:
            self._changed = arrival
        if sample.angular_velocity and math.hypot(*sample.angular_velocity) > _FASTEST_TURN:
            self._implausible = arrival
        if time > self._time:
            elapsed = time - self._time
            self.vigour += (self._exertion(sample, elapsed) - self.vigour) * min(elapsed / _SHAKE_S, 0.25)
        self._arrivals.append(arrival)
        self._sample, self._time, self.heard = sample, time, arrival

    def rate(self, now: float) -> float:
        """Samples a second, lately."""
        recent = [arrival for arrival in self._arrivals if now - arrival < 2]
        return (len(recent) - 1) / max(now - recent[0], 0.1) if recent else 0.0

    def health(self, now: float) -> str:
        """What is wrong with it, or nothing. It judges by the samples that it sees here, so ask regularly."""
        sample = self._sample
        if now - self.heard > SILENT_S:
            return "Silent"
        if sample.orientation and sample.acceleration:
            self._forces.append(quaternions.rotate(np.array(sample.orientation), np.array(sample.acceleration))[2])
        if now - self._changed > _FROZEN_S:
            return "Frozen: its values never change"
        if now - self._arrivals[0] > 2 and self.rate(now) < _SLOWEST_HZ:
            return "Too slow: set it to 60 Hz or more"
        if len(self._forces) == self._forces.maxlen and not 0.6 < np.median(self._forces) / STANDARD_GRAVITY < 1.5:
            return "Gravity is wrong: send wxyz, and m/s² with gravity"
        if now - self._implausible < 5:
            return "Turns too fast: send rad/s"
        if len(self._arrivals) == self._arrivals.maxlen and self.track.newest == -math.inf:
            return "No orientation, and no gyroscope to find it"
        return ""

    def _exertion(self, sample: Sample, elapsed: float) -> float:
        if sample.acceleration:
            return abs(math.hypot(*sample.acceleration) - STANDARD_GRAVITY)
        if sample.orientation and self._sample.orientation:
            return (
                1.5
                * float(quaternions.angle_between(np.array(sample.orientation), np.array(self._sample.orientation)))
                / max(elapsed, 0.005)
            )
        return 0.0


class Roster:
    def __init__(self, sites: Mapping[str, str]) -> None:
        self.sensors: dict[str, Sensor] = {}
        self.sites = dict(sites)
        """The site of each sensor id, heard or only remembered."""
        self._complete_since = -math.inf if self._is_complete() else math.inf
        self.is_paired = self._is_complete()
        """Whether devices that are not yet known are turned away."""
        self.awaiting_shake: str | None = None
        """The site that the next sensor to be shaken gets."""
        self._shaken: set[str] = set()

    def review(self, now: float, is_calibrated: bool) -> None:
        """Pair once every site has its sensor, and spare ones have had time to be heard, or on calibrating."""
        self._complete_since = min(self._complete_since, now) if self._is_complete() else math.inf
        self.is_paired = not self.awaiting_shake and (is_calibrated or now > self._complete_since + _PAIRING_S)

    def worn(self) -> dict[str, Sensor]:
        """The sensors that have been heard, by site, in the order of SITES."""
        by_site = {site: self.sensors[name] for name, site in self.sites.items() if name in self.sensors}
        return {site: by_site[site] for site in SITES if site in by_site}

    def admit(self, name: str, origin: object, now: float) -> Sensor | None:
        """A sensor heard for the first time, if there is room for it."""
        if len(self.sensors) >= _MAX_SENSORS:
            self.sensors = {
                n: each for n, each in self.sensors.items() if n in self.sites or now - each.heard < SILENT_S
            }
            if len(self.sensors) >= _MAX_SENSORS:
                return None
        self.sensors[name] = Sensor(name, origin)
        return self.sensors[name]

    def suggest(self, name: str, site: str | None) -> None:
        """A sensor with no site takes `site`, or the one that its name tells, if that is free."""
        site = site or self.sensors[name].named_site
        if site and site not in self.sites.values():
            self.sites[name] = site

    def assign(self, name: str, site: str) -> None:
        """The sensor that had the site loses it."""
        self.sites = {other: UNUSED if taken == site else taken for other, taken in self.sites.items()} | {name: site}

    def label(self, name: str) -> str:
        """What a take calls the sensor, so that it can be converted with no settings."""
        site, named_site = self.sites.get(name, UNUSED), self.sensors[name].named_site
        if site != UNUSED:
            return name if site == named_site else site
        return f"unused {name}" if named_site else name

    def await_shake(self, site: str | None) -> None:
        self.awaiting_shake, self._shaken = site, set()

    def shaken(self, now: float) -> str | None:
        """The one sensor that moves far more than the rest, leaving out those that were just assigned."""
        live = [each for each in self.sensors.values() if now - each.heard < SILENT_S and each.name not in self._shaken]
        first, second, *_ = [*sorted((each.vigour for each in live), reverse=True), 0.0, 0.0]
        if first < max(_SHAKE_VIGOUR, 2 * second):
            return None
        name = max(live, key=lambda each: each.vigour).name
        self._shaken.add(name)
        return name

    def _is_complete(self) -> bool:
        return set(SITES) <= set(self.sites.values())
