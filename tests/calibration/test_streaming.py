from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import FPS
from pnp_mocap.core.calibration.mounting import POSES, Calibration, posed_bones
from pnp_mocap.core.calibration.streaming import LiveCalibrator
from pnp_mocap.core.calibration.whole_take import calibrate
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.options import Options


def started(countdown_s=0, **options):
    calibrator = LiveCalibrator(SITES, Options(**options))
    calibrator.start(countdown_s)
    return calibrator


def play(calibrator, session, frames=slice(None)):
    """The (T, S, 4) orientations that come out, NaN until there are any, and the status after each frame."""
    sensors, orientations, statuses = session.sensors, [], []
    for raw in zip(
        sensors.orientation[frames], sensors.acceleration[frames], sensors.angular_velocity[frames], strict=True
    ):
        frame = calibrator.step(*raw)
        orientations.append(frame.orientation if frame else np.full((6, 4), np.nan))
        statuses.append(calibrator.status)
    return np.array(orientations), statuses


def off_pose(orientation):
    return np.degrees(quaternions.angle_between(orientation[-1], posed_bones(SITES, "n-pose")))


@pytest.mark.parametrize("pose", POSES)
def test_live_agrees_with_the_causal_conversion(perform, pose):
    session = perform(pose).own_headings(degrees_a_minute=5)
    live, statuses = play(started(), session)
    assert [phase for phase, _ in groupby(status.phase for status in statuses)] == ["countdown", "step", "ready"]
    assert statuses[-1].pose == pose and np.isfinite(live[7 * FPS :]).all()
    converted = calibrate(session.sensors, Options(), causal=True)
    assert np.nanmean(replace(session, truth=converted).errors(live)) < 1.5


def test_nothing_happens_until_asked(perform):
    live, statuses = play(LiveCalibrator(SITES), perform())
    assert np.isnan(live).all() and statuses[-1].phase == "idle"


def test_movement_extends_the_countdown(perform):
    session, calibrator = perform(), started(countdown_s=2)
    _, statuses = play(calibrator, session, slice(5 * FPS, 10 * FPS))
    assert (statuses[-1].phase, statuses[-1].seconds_left) == ("countdown", 1) and "is moving" in statuses[-1].message
    live, statuses = play(calibrator, session)
    assert statuses[2 * FPS].phase == "step"
    assert np.nanmean(session.errors(live)) < 3


def test_a_pose_left_before_the_countdown_ends_is_not_used(perform):
    _, statuses = play(started(countdown_s=5), perform(), slice(10 * FPS))
    assert statuses[-1].phase == "countdown"


def test_the_old_calibration_serves_until_the_new_one_is_ready(perform):
    calibrator, restrapped = started(), perform("t-pose", seed=5)
    play(calibrator, perform())
    calibrator.start(1)
    live, statuses = play(calibrator, restrapped)
    assert np.isfinite(live).all() and statuses[-1].pose == "t-pose"
    assert restrapped.errors(live)[8 * FPS :].mean() < 4


def test_a_silent_sensor_is_left_out_and_named(perform):
    session = perform().edited(lambda signal: np.where(np.arange(6)[:, None] == 4, np.nan, signal))
    live, statuses = play(started(), session)
    assert np.isnan(live[-1, :, 0]).tolist() == [site == "head" for site in SITES]
    assert "head was silent" in statuses[-1].message


def test_swapped_sensors_are_swapped_back(perform):
    session = perform().edited(lambda signal: signal[:, [1, 0, 2, 3, 4, 5]])
    live, statuses = play(started(), session)
    assert "swapped back" in statuses[-1].message and session.errors(live)[12 * FPS :].mean() < 3


@pytest.mark.parametrize(
    ("site", "slips"), [("left_lower_leg", [0, 0, 40, 0, 0, 0]), (None, [70, 20, 110, 70, 30, 70])]
)
def test_a_heading_reset_lines_sensors_up(perform, site, slips):
    session, calibrator = perform().own_headings(), started()
    play(calibrator, session, slice(4 * FPS + 180))
    standing = session.turned(slips)
    assert off_pose(play(calibrator, standing, slice(10))[0]).max() > 35
    calibrator.reset_heading(site)
    assert off_pose(play(calibrator, standing, slice(10))[0]).max() < 5
    with pytest.raises(InputError, match="no chest sensor"):
        calibrator.reset_heading("chest")


def test_a_live_calibration_is_saved_and_spares_the_next_session_its_pose(perform, tmp_path):
    session, path = perform(), tmp_path / "me.json"
    play(started(save_calibration=str(path)), session)
    assert np.degrees(quaternions.angle_between(Calibration.load(path, SITES).mounting, session.mounting)).max() < 6
    later, calibrator = session.own_headings(), LiveCalibrator(SITES, Options(calibration_file=str(path)))
    live, _ = play(calibrator, later, slice(4 * FPS, None))
    assert np.isfinite(live[FPS:]).all()
    assert replace(later, truth=later.truth[4 * FPS :]).errors(live)[5 * FPS :].mean() < 8
