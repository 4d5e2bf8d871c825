from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import ALL_SITES
from pnp_mocap.core.body.skeleton import FPS, GRAVITY
from pnp_mocap.core.calibration.mounting import POSES, posed_bones
from pnp_mocap.core.calibration.whole_take import calibrate, examine
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.options import Options


def preceded_by(session, orientation):
    """The session's sensors after some frames of turning on the spot."""
    force = quaternions.rotate(quaternions.inverse(orientation), -GRAVITY)
    earlier = {"orientation": orientation, "acceleration": force, "angular_velocity": 0 * force}
    return replace(session.sensors, **{k: np.concatenate([v, getattr(session.sensors, k)]) for k, v in earlier.items()})


def held_then_moved(start, end, held_s, moved_s):
    fraction = np.clip((np.arange((held_s + moved_s) * FPS) / FPS - held_s) / moved_s, 0, 1)
    return quaternions.slerp(start, end, fraction[:, None])


@pytest.mark.parametrize("pose", POSES)
def test_finds_and_names_the_pose_and_faces_front_in_it(perform, notes, pose):
    session = perform(pose)
    take = calibrate(session.sensors, Options(height=1.6), notes)
    assert notes.text.startswith(f"Calibrated on the {pose.capitalize()}") and notes.text.count("\n") == 1
    assert (len(take), take.sensors, take.height) == (len(session.truth), session.truth.sensors, 1.6)
    assert np.degrees(quaternions.angle_between(take.orientation[90], posed_bones(take.sensors, pose))).max() < 1.5
    assert session.errors(take.orientation).mean(0).max() < 6
    for name in ("acceleration", "angular_velocity"):
        truth = getattr(session.truth, name)
        assert np.linalg.norm(getattr(take, name) - truth) < 0.1 * np.linalg.norm(truth)


def test_any_mounting_gives_the_same_take(perform):
    first, second = (calibrate(perform(seed=seed).sensors, Options()) for seed in (1, 2))
    assert np.degrees(quaternions.angle_between(first.orientation, second.orientation)).max() < 0.5


@pytest.mark.parametrize(
    "sites",
    [ALL_SITES, ("pelvis", "left_upper_leg", "left_lower_leg", "left_foot"), ("pelvis", "chest", "right_upper_arm")],
)
def test_any_set_of_sites(perform, sites):
    session = perform("t-pose", sites=sites).own_headings()
    assert session.errors(calibrate(session.sensors, Options()).orientation).mean() < 5


def test_skips_sensors_lying_on_a_table(perform):
    session = perform()
    flat = quaternions.about("z", np.arange(6.0))
    sensors = preceded_by(session, held_then_moved(flat, session.sensors.orientation[0], 5, 3))
    assert 7.5 < examine(sensors, Options()).window[0] < 10
    assert session.errors(calibrate(sensors, Options()).orientation[8 * FPS :]).mean() < 3


def test_a_named_t_pose_is_found_after_standing_at_ease(perform):
    session = perform("t-pose")
    bones = quaternions.multiply(posed_bones(session.truth.sensors, "n-pose"), quaternions.inverse(session.mounting))
    start = session.sensors.orientation[0]
    world = quaternions.multiply(start[5], quaternions.inverse(bones[5]))
    sensors = preceded_by(session, held_then_moved(quaternions.multiply(world, bones), start, 2, 1))
    assert examine(sensors, Options(calibration="t-pose")).window[0] > 2.9


def test_the_pose_may_come_last(perform):
    session = perform(walk_s=10.0)
    backwards = session.edited(lambda signal: np.concatenate([signal[4 * FPS : 13 * FPS], signal[: 2 * FPS]]))
    take = calibrate(backwards.sensors, Options(calibration_time=(9.5, 11)))
    apart = quaternions.angle_between(take.orientation[: 9 * FPS], session.truth.orientation[4 * FPS : 13 * FPS])
    assert np.degrees(apart).mean() < 4


def test_calibration_time_is_on_the_logs_own_clock(perform):
    sensors = perform().with_signals(start_time=100.0).sensors
    assert examine(sensors, Options(calibration_time=(101, 102))).window == pytest.approx((101, 102))
    assert [problem.fault for problem in examine(sensors, Options(calibration_time=(106, 108))).problems][:1] == [
        "unsteady"
    ]
    with pytest.raises(InputError, match=r"outside the log, whose clock runs from 100\.0"):
        calibrate(sensors, Options(calibration_time=(1, 2)))


@pytest.mark.parametrize(
    ("frames", "reason"), [(slice(5 * FPS, 15 * FPS), "calmest second.* moves"), (slice(3), "less than a second")]
)
def test_a_log_with_no_still_pose_says_what_to_do(perform, frames, reason):
    with pytest.raises(InputError, match=f"no still pose.*{reason}.*Record again.*saved calibration"):
        calibrate(perform().edited(lambda signal: signal[frames]).sensors, Options())


def test_asks_which_pose_where_nothing_moves(perform, notes):
    sensors = perform().edited(lambda signal: signal[: 2 * FPS]).sensors
    with pytest.raises(InputError, match="Say which it was"):
        calibrate(sensors, Options())
    for causal in (False, True):
        assert np.isfinite(calibrate(sensors, Options(calibration="n-pose"), notes, causal).orientation).all()
    assert "which way the performer faces" in notes.text


def test_gaps_and_dead_sensors_stay_gaps(perform):
    def lose(signal):
        signal[:, 4] = signal[500:560, 0] = signal[700::7, 2] = np.nan
        return signal

    session = perform().own_headings().edited(lose)
    take = calibrate(session.sensors, Options())
    assert (np.isnan(take.orientation) == np.isnan(session.sensors.orientation)).all()
    assert np.nanmean(session.errors(take.orientation)) < 4
