import json
import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import JOINT
from pnp_mocap.core.cli import main
from pnp_mocap.core.synthesis.take import synthesize_take
from pnp_mocap.core.training.metrics import Truth, score
from scipy.spatial.transform import Rotation

WALK = stroll(turn_rate=0)
TRUTH = Truth(WALK, np.ones(len(WALK), bool))


def evaluated(capsys, *arguments):
    assert main(["evaluate", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)["mean"]


def test_twist_counts_in_sip_but_not_in_limb_direction():
    rotations = WALK.rotations.copy()
    for name, axis in (("left_shoulder", "x"), ("left_hip", "y")):
        rotations[:, JOINT[name]] = quaternions.multiply(rotations[:, JOINT[name]], quaternions.about(axis, np.pi / 9))
    scores = score(TRUTH, replace(WALK, rotations=rotations))
    assert (scores["sip_deg"], scores["limb_deg"]) == pytest.approx((10, 5))


def test_drift_floor_and_lag_measure_what_was_planted():
    scores = score(TRUTH, replace(WALK, translation=WALK.translation * (1, 1.1, 1) + (0, 0, 0.03)))
    assert (scores["drift_percent"], scores["floor_cm"], scores["position_cm"]) == pytest.approx((10, 3, 0), abs=0.5)
    assert score(TRUTH, replace(WALK, rotations=np.roll(WALK.rotations, 3, 0)))["lag_frames"] == 3


def test_a_research_test_set_scores_like_the_same_take_in_our_files(tmp_path, capsys):
    take = synthesize_take(WALK)
    take.save(tmp_path / "ours" / "walk.imu.npz")
    WALK.save(tmp_path / "ours" / "walk.truth.npz")
    to_y_up = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
    model_to_inertial, bone_to_sensor = Rotation.random(12, 0).as_matrix().reshape(2, 6, 3, 3)
    bone = to_y_up @ quaternions.to_matrix(take.orientation) @ to_y_up.T
    to_model = bone @ bone_to_sensor.swapaxes(-1, -2)
    sequence = {
        "RIS": model_to_inertial @ to_model,
        "aS": np.einsum("tsji,tsj->tsi", to_model, take.acceleration @ to_y_up.T + (0, 9.8, 0)),
        "wS": np.einsum("tsji,tsj->tsi", to_model, take.angular_velocity @ to_y_up.T),
        "RIM": model_to_inertial,
        "RSB": bone_to_sensor,
        "tran": WALK.translation @ to_y_up.T,
        "pose": np.pad((quaternions.to_rotvec(WALK.rotations) @ to_y_up.T).reshape(-1, 66), ((0, 0), (0, 6))),
    }
    torch.save({key: [torch.tensor(value).float()] for key, value in sequence.items()}, tmp_path / "set.pt")
    ours, theirs = evaluated(capsys, tmp_path / "ours"), evaluated(capsys, tmp_path / "set.pt")
    del ours["floor_cm"]
    assert theirs == pytest.approx(ours, abs=0.02)


def test_a_pickle_that_would_run_code_is_refused(tmp_path, capsys):
    class Runs:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"RIS": [Runs()]}, tmp_path / "set.pt")
    assert main(["evaluate", str(tmp_path / "set.pt")]) == 1
    assert "plain tensors" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()
