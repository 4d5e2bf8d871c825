from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import FPS, GRAVITY
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.logs.recording import AlignedSensors
from pnp_mocap.core.reporting import Reporter
from pnp_mocap.core.synthesis.take import synthesize_take


@dataclass(frozen=True)
class Session:
    """A perfectly calibrated take, and the sensors that it would have come from."""

    truth: CalibratedTake
    sensors: AlignedSensors
    mounting: np.ndarray

    def turned(self, degrees):
        """With each sensor's world turned about the vertical by (S,) or (T, S) degrees."""
        turn = quaternions.about("z", np.radians(degrees))
        return self.with_signals(orientation=quaternions.multiply(turn, self.sensors.orientation))

    def own_headings(self, seed=0, degrees_a_minute=0):
        rng = np.random.default_rng(seed)
        count = len(self.sensors.sites)
        minutes = np.arange(len(self.truth))[:, None] / FPS / 60
        return self.turned(rng.uniform(-180, 180, count) + degrees_a_minute * rng.choice([-1, 1], count) * minutes)

    def with_signals(self, **changes):
        return replace(self, sensors=replace(self.sensors, **changes))

    def edited(self, edit):
        """With `edit` applied to a copy of each of the sensors' three signals."""
        names = ("orientation", "acceleration", "angular_velocity")
        return self.with_signals(**{name: edit(getattr(self.sensors, name).copy()) for name in names})

    def errors(self, orientation):
        """(T, S) degrees from the truth, once the pelvises face the same way."""
        pelvis = [self.truth.sensors.index("pelvis")]
        apart = quaternions.multiply(self.truth.orientation, quaternions.inverse(orientation))[:, pelvis]
        faced = quaternions.multiply(quaternions.about("z", quaternions.heading(apart)), orientation)
        return np.degrees(quaternions.angle_between(faced, self.truth.orientation))


@cache
def _truth(pose, walk_s, sites):
    return synthesize_take(stroll(walk_s, pose=pose), sites=sites, calibration_error=0)


@pytest.fixture(scope="session")
def perform():
    """Three still seconds, a walk and a wave, on sensors with random mountings and one random heading."""

    def perform(pose="n-pose", walk_s=15.0, sites=SITES, seed=0):
        truth, rng = _truth(pose, walk_s, sites), np.random.default_rng(seed)
        mounting = quaternions.normalize(rng.standard_normal((len(sites), 4)))
        orientation = quaternions.normalize(quaternions.multiply(truth.orientation, quaternions.inverse(mounting)))
        vectors = (truth.acceleration - GRAVITY, truth.angular_velocity)
        measured = (quaternions.rotate(quaternions.inverse(orientation), each) for each in vectors)
        return Session(truth, AlignedSensors(sites, 0.0, orientation, *measured), mounting).turned(rng.uniform(0, 360))

    return perform


class Notes(Reporter):
    text = ""

    def note(self, message):
        self.text += message + "\n"


@pytest.fixture
def notes():
    return Notes()
