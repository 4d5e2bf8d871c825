"""Different rates, wraps, gaps, bursts and unrelated starts become one 60 Hz take."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.logs.alignment import align
from pnp_mocap.core.logs.clocks import steady_times
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.recording import Recording, SensorStream
from pnp_mocap.core.logs.signals import sample_period
from pnp_mocap.core.reporting import SILENT

TIME = np.arange(2000) / 100


def steady(stamps, wrap=None, reporter=SILENT):
    return steady_times(stamps, np.random.default_rng(0).normal(size=(len(stamps), 3)), wrap, "s", reporter)


def swaying(time, hz=2.0):
    wave = np.sin(2 * np.pi * hz * time)
    return SensorStream("s", "pelvis", time, quaternions.about("x", wave), np.outer(wave, [1, 0, 0]))


@pytest.mark.parametrize("rate", [40, 50, 60, 100, 128, 240, 1000])
def test_any_rate_lands_on_the_same_frames(rate):
    sensors = align(Recording((swaying(np.arange(5 * rate + 1) / rate - 2),)))
    expected = swaying(np.arange(301) / 60 - 2)
    assert sensors.start_time == -2
    assert quaternions.angle_between(sensors.orientation[:, 0], expected.orientation)[3:-3].max() < 0.002
    assert np.abs(sensors.acceleration[:, 0] - expected.acceleration)[5:-5].max() < 0.01
    turning = 4 * np.pi * np.cos(4 * np.pi * expected.time)
    assert np.abs(sensors.angular_velocity[:, 0, 0] - turning)[3:-3].max() < 0.15


@pytest.mark.parametrize(("rate", "hum"), [(128, 55), (200, 58), (1000, 119)])
def test_vibration_does_not_fold_into_slow_motion(rate, hum):
    sensors = align(Recording((swaying(np.arange(5 * rate) / rate, hum),)))
    assert np.abs(sensors.acceleration[5:-5]).max() < 0.02


def test_a_real_gap_is_not_measured_and_a_lost_sample_is_filled_in():
    sensors = align(Recording((swaying(TIME[((TIME <= 5) | (TIME >= 6)) & (np.arange(2000) % 7 != 2)]),)))
    for values in (sensors.orientation, sensors.acceleration):
        assert np.flatnonzero(np.isnan(values[:, 0, 0])).tolist() == list(range(301, 360))


@pytest.mark.parametrize(
    ("period", "told"), [(2**32 / 1e6, True), (655.36, True), (2**32 / 1e6, False), (86400, False)]
)
def test_a_clock_that_wraps_goes_on(period, told):
    rows, time = steady((TIME + period - 7) % period, period if told else None)
    assert len(rows) == len(TIME)
    np.testing.assert_allclose(time - time[0], TIME, atol=1e-6)


@given(st.dictionaries(st.integers(0, 1999), st.sampled_from([-1e9, -60, 90, 86400, 1.7e9]), min_size=1, max_size=3))
def test_a_wild_stamp_loses_only_its_row(wild):
    stamps = TIME.copy()
    stamps[list(wild)] = list(wild.values())
    rows, time = steady(stamps)
    assert rows.tolist() == [row for row in range(2000) if row not in wild]
    assert np.array_equal(time, TIME[rows])


def test_a_jump_of_hours_and_a_restart_are_refused():
    with pytest.raises(InputError, match=r"jumps from 9\.99 s"):
        steady(np.where(TIME < 10, TIME, TIME + 20_000))
    with pytest.raises(InputError, match="goes back"):
        steady(TIME % 10.003)
    with pytest.raises(InputError, match="goes back"):
        steady(np.tile(TIME, 2))


@pytest.mark.parametrize(
    "order", [np.arange(2000)[::-1], np.random.default_rng(0).permutation(2000), np.arange(2000) ^ 1]
)
def test_rows_in_any_order_are_sorted(order):
    assert np.array_equal(steady(TIME[order])[1], TIME)


def test_rows_that_were_sent_twice_count_once():
    twice = np.sort(np.concatenate([np.arange(2000), np.arange(0, 2000, 3)]))
    assert np.array_equal(steady_times(TIME[twice], np.outer(TIME, [1, 2, 3])[twice], None, "s", SILENT)[1], TIME)


def test_bursts_and_stalls_are_evened_out_and_a_loss_is_kept():
    arrival = TIME[np.arange(2000) | 3] + np.random.default_rng(0).exponential(0.004, 500).repeat(4)
    arrival[800:824] = arrival[823]
    arrived = (TIME < 14) | (TIME >= 15)
    rows, time = steady(np.maximum.accumulate(arrival)[arrived])
    assert len(rows) == arrived.sum()
    assert np.ptp(time - TIME[arrived]) < 0.04
    assert np.std(time - TIME[arrived]) < 0.003


@pytest.mark.parametrize(
    "time",
    [
        TIME,
        TIME[np.random.default_rng(0).random(2000) < 0.5],
        TIME + np.random.default_rng(0).uniform(-0.004, 0.004, 2000),
        np.delete(TIME, slice(500, 900)),
    ],
    ids=["regular", "lossy", "jittery", "gap"],
)
def test_the_rate_is_the_sensors_own(time):
    assert 1 / sample_period(time) == pytest.approx(100, rel=0.002)


def test_sensors_with_their_own_clocks_are_related_by_the_order_of_rows(writers, recording, tmp_path, heard):
    log = writers["csv"](recording, tmp_path)
    header, *rows = (line.split(",", 1) for line in log.read_text().splitlines())
    shifted = [f"{float(time) + 3.5 * rest.startswith('head'):.6f},{rest}" for time, rest in rows]
    log.write_text("\n".join([",".join(header), *shifted]) + "\n")
    read = read_recording(log, reporter=heard)
    assert np.abs(read.streams[4].time - recording.streams[4].time).max() < 1 / 60
    assert "head" in heard[0]


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("has_field", [False, True])
def test_sensors_with_no_orientation_are_fused(has_field, causal, recording, edit):
    raw = edit(
        recording, lambda s: replace(s, orientation=None, magnetic_field=s.magnetic_field if has_field else None)
    )
    error = quaternions.multiply(
        align(raw, causal=causal).orientation, quaternions.inverse(align(recording).orientation)
    )
    assert np.degrees(np.arccos(quaternions.to_matrix(error)[..., 2, 2].clip(max=1))).mean() < 1.5
    # With a magnetometer all share one heading; without, each keeps its own.
    reference = error[:1, :1] if has_field else error[:1]
    assert np.degrees(quaternions.angle_between(error, reference)).mean() < 3
