import json
from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import FPS
from pnp_mocap.core.calibration.mounting import Calibration
from pnp_mocap.core.calibration.whole_take import calibrate, examine
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.options import Options


def walking(session, seconds=12):
    frames = slice(6 * FPS, (6 + seconds) * FPS)
    return replace(session.edited(lambda signal: signal[frames]), truth=session.truth[frames])


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(("seconds", "limit"), [(2, 10), (12, 8)])
def test_a_saved_calibration_serves_a_log_with_no_pose_and_new_headings(perform, tmp_path, causal, seconds, limit):
    session, path = perform("t-pose").edited(lambda signal: signal[:, [1, 0, 2, 3, 4, 5]]), str(tmp_path / "me.json")
    calibrate(session.sensors, Options(save_calibration=path))
    later = walking(session.own_headings(), seconds)
    take = calibrate(later.sensors, Options(calibration_file=path), causal=causal)
    assert later.errors(take.orientation).mean() < limit
    assert quaternions.heading(take.orientation[0, 5]) == pytest.approx(0, abs=1e-6)


def test_a_log_that_knows_its_mountings_needs_no_pose(perform):
    session = walking(perform())
    sensors = replace(session.sensors, mounting=session.mounting)
    take = calibrate(sensors, Options())
    assert examine(sensors, Options()).window is None
    assert session.errors(take.orientation).max() < 1e-3
    assert quaternions.heading(take.orientation[0, 5]) == pytest.approx(0, abs=1e-6)


def head(**entry):
    return json.dumps({"version": 1, "sensors": {"head": {"worn_on": "head", "mounting": [1, 0, 0, 0]} | entry}})


def test_the_first_version_of_the_file_opens(tmp_path):
    (tmp_path / "me.json").write_text(head(mounting=[0, 1, 0, 0]), encoding="utf-8-sig")
    assert Calibration.load(tmp_path / "me.json", ["head"]).mounting.tolist() == [[0, 1, 0, 0]]
    with pytest.raises(InputError, match="has no left_forearm"):
        Calibration.load(tmp_path / "me.json", SITES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        ('{"version": 2}', "version 2 calibration. Update"),
        *((text, "not a saved calibration") for text in ("", "[]", '{"version": 1, "sensors": 3}', "[" * 10**5)),
        *((head(mounting=bad), "not a saved calibration") for bad in ([0, 0, 0, 0], [np.nan] * 4, [1], "x", {})),
        *((head(worn_on=bad), "not a saved calibration") for bad in ("tail", [])),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_files_get_a_message(tmp_path, content, message):
    if content is not None:
        (tmp_path / "me.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Calibration.load(tmp_path / "me.json", ["head"])
