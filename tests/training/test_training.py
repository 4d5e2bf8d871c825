import json

import numpy as np
import onnx
import pytest
import torch
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import FOOT_POINTS, forward_kinematics
from pnp_mocap.core.cli import main
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.networks.model_file import load_model, shipped_path
from pnp_mocap.core.networks.signals import SignalConditioner
from pnp_mocap.core.synthesis.take import synthesize_take
from pnp_mocap.core.training import episodes, trainer
from pnp_mocap.core.training.augmentation import on_other_performers
from pnp_mocap.core.training.pose_graphs import Decoder
from pnp_mocap.core.training.pose_network import MOVEMENT_SIZE, POSED_JOINTS
from pnp_mocap.core.training.tasks import stored_task

TAKE = synthesize_take(stroll())[200:500]
SIGNALS = (TAKE.orientation, TAKE.acceleration, TAKE.angular_velocity)
TINY = ["--set", "width=16", "--set", "movement_width=8", "--set", "estimator_width=8"]


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(episodes, "GROUP_SIZE", 2)
    monkeypatch.setattr(trainer, "GROUP_SIZE", 2)
    stroll().save(tmp_path / "motions" / "walk.npz")

    def run(name, *arguments):
        return main(["train", str(tmp_path / "motions"), "-o", str(tmp_path / name), "--threads", "1", *arguments])

    return run


def weights(solver, path):
    return torch.cat([weight.flatten() for weight in stored_task(solver, path).network.state_dict().values()])


@pytest.mark.parametrize("solver", ["live", "offline"])
def test_onnx_equals_torch(solver):
    graph, session = stored_task(solver, shipped_path(solver)).graph(), load_model(solver).session
    inputs = SignalConditioner(causal=solver == "live").feed(*SIGNALS)._asdict()
    feed = {name: example.numpy() for name, example in graph.inputs.items()}
    for frames in [slice(frame, frame + 1) for frame in range(30)] if solver == "live" else [slice(None)] * 2:
        feed |= {name: values[frames] for name, values in inputs.items()}
        with torch.no_grad():
            expected = graph.module.eval()(*map(torch.from_numpy, feed.values()))
        outputs = session.run(None, feed)
        for output, wanted in zip(outputs, expected, strict=True):
            assert np.allclose(output, wanted.numpy(), atol=2e-4, rtol=1e-3)
        feed["memory"] = outputs[-1]


def test_signals_are_the_same_whole_and_frame_by_frame_also_with_gaps():
    signals = [values.copy() for values in SIGNALS]
    signals[0][50:70, 5] = signals[0][60:90, 0] = signals[1][100:110, 2] = signals[2][:, 1] = np.nan
    whole, conditioner = SignalConditioner(causal=True).feed(*signals), SignalConditioner(causal=True)
    frames = [conditioner.feed(*(values[frame : frame + 1] for values in signals)) for frame in range(len(TAKE))]
    for expected, pieces in zip(whole, zip(*frames, strict=True), strict=True):
        assert np.allclose(np.concatenate(pieces), expected, atol=1e-4)


def test_the_decoder_gives_back_the_pose_that_its_axes_describe():
    rng = np.random.default_rng(0)
    pose = np.tile(quaternions.IDENTITY, (20, 22, 1))
    pose[:, POSED_JOINTS] = quaternions.normalize(rng.standard_normal((20, len(POSED_JOINTS), 4)))
    sensor = quaternions.normalize(rng.standard_normal((20, 4)))
    world = forward_kinematics(pose, stroll().offsets)[0]
    posed = quaternions.multiply(quaternions.inverse(world[:, :1]), world[:, POSED_JOINTS])
    posed[:, 0] = quaternions.multiply(quaternions.inverse(sensor), world[:, 0])
    axes = quaternions.to_matrix(posed)[..., ::2].swapaxes(-1, -2).reshape(20, -1)
    raw = torch.tensor(np.hstack([0.7 * axes, np.zeros((20, MOVEMENT_SIZE))])).float()
    decoded = Decoder()(raw, torch.tensor(quaternions.to_matrix(sensor)).float())[0].numpy()
    assert quaternions.angle_between(decoded, pose).max() < 1e-4


def test_other_performers_keep_their_feet_planted():
    walk = stroll()
    arrays = (
        walk.rotations[:, None].repeat(8, 1),
        walk.translation[:, None].repeat(8, 1),
        walk.offsets[None].repeat(8, 0),
    )
    rotations, positions, _ = on_other_performers(*arrays, np.random.default_rng(0))
    assert np.degrees(quaternions.angle_between(rotations, walk.world()[0][:, None])).mean() > 3
    assert quaternions.length(np.diff(positions[..., FOOT_POINTS, :], axis=0)).min(-1).mean() * 60 < 0.03


@pytest.mark.parametrize("solver", ["live", "offline"])
def test_an_interrupted_run_resumes_to_the_same_model(train, tmp_path, monkeypatch, solver):
    arguments = ["--solver", solver, "--steps", "24", *TINY]
    assert train("whole.onnx", *arguments) == 0

    def save_and_stop(self, save=trainer.Trainer.save):
        save(self)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(trainer, "_ROUNDS_BETWEEN_CHECKPOINTS", 1)
        patch.setattr(trainer.Trainer, "save", save_and_stop)
        assert train("resumed.onnx", *arguments) == 130
    halfway = weights(solver, tmp_path / "resumed.onnx")
    assert train("resumed.onnx", *arguments, "--seed", "1") == 1
    assert train("resumed.onnx", *arguments) == 0
    assert torch.equal(weights(solver, tmp_path / "resumed.onnx"), weights(solver, tmp_path / "whole.onnx"))
    assert not torch.equal(halfway, weights(solver, tmp_path / "whole.onnx"))


def test_fine_tuning_on_a_new_motion_improves_it(train, tmp_path, capsys):
    def error(*arguments):
        capsys.readouterr()
        assert main(["evaluate", str(tmp_path / "motions"), "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)["mean"]["sip_deg"]

    assert train("mine.onnx", "--fine-tune", "--steps", "72") == 0
    assert error("--model", str(tmp_path / "mine.onnx")) < 0.95 * error()


def test_training_replaces_no_other_file(train, tmp_path, capsys):
    (tmp_path / "precious.onnx").write_text("mine")
    assert train("precious.onnx") == 1
    assert (tmp_path / "precious.onnx").read_text() == "mine"
    assert train("new.onnx", "--set", "depth=3") == 1
    assert "estimator_width" in capsys.readouterr().err


def test_a_model_that_does_not_fit_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"live\.onnx is a model for the live solver"):
        load_model("offline", shipped_path("live"))
    (tmp_path / "text.onnx").write_text("no model")
    with pytest.raises(InputError, match=r"text\.onnx is not a PNP Mocap model"):
        load_model("live", tmp_path / "text.onnx")
    model = onnx.load(shipped_path("live"))
    for version in (1, 99):
        model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | {"version": version})
        onnx.save(model, tmp_path / f"v{version}.onnx")
        with pytest.raises(InputError, match=rf"v{version}\.onnx is a version {version} model"):
            load_model("live", tmp_path / f"v{version}.onnx")
