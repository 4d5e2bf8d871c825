"""Sensors that all spin at one radian a second tell the true time of each frame by their headings."""

import sys

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.devices.sample import Sample
from pnp_mocap.core.live.clocks import SessionClock
from pnp_mocap.core.live.frames import FrameMaker, Track
from pnp_mocap.core.logs.recording import Recording, SensorStream

FRAME_S = 1 / 60


def spinning(seconds, rate):
    time = np.arange(seconds * rate) / rate
    orientation, force = quaternions.about("z", time), np.tile([0, 0, 9.81], (len(time), 1))
    return Recording(tuple(SensorStream(site, site, time, orientation, force) for site in SITES))


def spreads(rehearsal, marks):
    """Seconds between the earliest and the latest sensor in each frame, and the live memory blocks at each mark."""
    frames, blocks = FrameMaker(), []
    found = np.full(int(rehearsal.emulator.duration * 60) + 60, np.nan)
    count = 0
    for second in np.arange(0.25, rehearsal.emulator.duration, 0.25).tolist():
        rehearsal.play_to(second)
        tracks = [sensor.track for sensor in rehearsal.session.roster.sensors.values()]
        while frame := frames.next_frame(tracks):
            turns = (frame.orientation[:, 0] + 1j * frame.orientation[:, 3]) ** 2
            turns = turns[np.isfinite(turns)]
            found[count], count = np.ptp(np.angle(turns / turns[0])) if len(turns) else 0, count + 1
        blocks += [sys.getallocatedblocks()] * (second in marks)
    return found[:count], blocks


def test_half_an_hour_of_faults_keeps_the_sensors_within_a_frame_in_flat_memory(rehearse):
    rehearsal = rehearse(spinning(1800, 20), faults=["loss", "reorder", "skew", "reboot", "unplug"])
    found, (early, late) = spreads(rehearsal, (120, 1790))
    assert len(found) > 1790 * 60
    assert found.max() < FRAME_S
    assert late - early < 2000


@pytest.mark.parametrize(
    ("device", "url", "faults"),
    [
        ("slimevr", "slimevr://", ["loss", "reorder", "skew", "reboot", "unplug"]),
        ("witmotion-ble", "witmotion:///dev/{}", ["stalls", "skew", "reboot", "unplug"]),
        ("bno08x", "bno08x:///dev/{}", ["loss", "skew", "reboot", "unplug"]),
        ("dot", "dot://", ["weak-link", "skew", "wrap", "reboot", "unplug"]),
    ],
)
def test_other_clocks_stay_within_a_frame(rehearse, device, url, faults):
    found, _ = spreads(rehearse(spinning(40, 20), device, url, faults=faults), ())
    assert len(found) > 35 * 60
    # The bridge holds each sample for up to a frame, which nothing in its datagrams shows.
    assert np.quantile(found, 0.99) < FRAME_S + 0.001 * (device == "dot")


def test_a_log_sent_faster_than_real_time_keeps_its_times():
    clock = SessionClock()
    rows = [(site, 100 + frame / 60) for frame in range(6000) for site in SITES]
    assert all(
        clock.stamped(site, stamp, index / 3001, may_share=True) == stamp for index, (site, stamp) in enumerate(rows)
    )


def test_one_garbled_time_does_not_move_the_clock():
    clock = SessionClock()
    times = [
        clock.stamped(site, 9e5 if (frame, site) == (99, "head") else frame / 60, frame / 60, may_share=True)
        for frame in range(200)
        for site in SITES
    ]
    assert np.abs(np.reshape(times, (200, 6)) - np.arange(200)[:, None] / 60).max() < 1e-6


def test_a_frame_is_made_as_soon_as_its_last_sample_is_in():
    tracks, frames, made = [Track(), Track()], FrameMaker(), []
    for frame in range(5):
        for track in tracks:
            track.add(Sample("", None, (1, 0, 0, 0)), round(frame / 60, 3))
            made.append(frames.next_frame(tracks) is not None)
    assert made[2:] == [False, True] * 4
