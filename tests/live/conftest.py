import socket
import time

import pytest
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.emulation.emulator import Emulator
from pnp_mocap.core.live.session import Session
from pnp_mocap.core.live.simulation import simulate, simulated_links
from pnp_mocap.core.logs.recording_csv import write_recording
from pnp_mocap.core.options import Options
from pnp_mocap.core.synthesis.recording import synthesize_recording


@pytest.fixture(scope="session")
def walk():
    """Three seconds still, nine of walking and three of waving."""
    return synthesize_recording(stroll(), seed=1)


@pytest.fixture(scope="session")
def walk_file(walk, tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "walk.csv"
    write_recording(walk, path)
    return path


class Rehearsal:
    """A session with emulated devices, on a simulated clock."""

    def __init__(self, log, device="text", url="udp://", sensors=None, **emulation):
        self.emulator = Emulator(device, log, **emulation)
        self.links = simulated_links(self.emulator, url)
        self.session = Session(self.links, Options(sensors=sensors or {}))
        self.poses = []
        self.session.outputs.append(self.poses.append)
        self.now = 0.0
        self._ticks = simulate(self.session, (self.emulator, self.links))

    def play_to(self, seconds):
        while self.now < seconds and (now := next(self._ticks, None)) is not None:
            self.now = now

    def until(self, seconds=float("inf")):
        """Play on to that time, and give the status there."""
        self.play_to(seconds)
        return self.session.status()


@pytest.fixture(scope="session")
def rehearse():
    return Rehearsal


@pytest.fixture
def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return result

    return wait
