import numpy as np
import pytest
from pnp_mocap.core.biomechanics.projection import joint_angles
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.cli import main
from pnp_mocap.core.networks.model_file import shipped_path
from pnp_mocap.core.options import Options
from pnp_mocap.core.solvers import orientation
from pnp_mocap.core.synthesis.take import synthesize_take
from pnp_mocap.core.training.tasks import new_task, stored_task


def test_a_trained_model_beats_the_mean_and_runs_in_the_solver(tmp_path):
    walk, model = stroll(), tmp_path / "small.onnx"
    walk.save(tmp_path / "motions" / "walk.npz")
    arguments = [
        "--solver",
        "orientation",
        "--steps",
        "120",
        "--set",
        "units=24",
        "--learning-rate",
        "0.01",
        "--threads",
        "1",
    ]
    assert main(["train", str(tmp_path / "motions"), "-o", str(model), *arguments]) == 0
    truth = joint_angles(walk.rotations)
    solved = joint_angles(orientation.solve(synthesize_take(walk), Options(model=str(model))).rotations)
    assert np.abs(solved - truth).mean() < np.abs(truth.mean(0) - truth).mean()


def test_the_shipped_model_loads_for_fine_tuning():
    assert stored_task("orientation", shipped_path("orientation")).settings["units"] == 128


def test_the_papers_size_is_a_setting():
    network = new_task("orientation", {"units": 512}).network
    assert [(layer.hidden_size, layer.bidirectional) for layer in network.layers] == [(512, True)] * 2
    assert sum(weights.numel() for weights in network.parameters()) == pytest.approx(15e6, rel=0.05)
