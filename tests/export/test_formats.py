import csv
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import JOINT, JOINTS
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.export.formats import FORMATS, ExportSettings, export
from scipy.spatial.transform import Rotation


@pytest.fixture(scope="module")
def walk():
    return stroll(3, still_s=0.5, wave_s=1)


def bvh_positions(path):
    """Joint positions by name, and the frame time, as the format defines them."""
    hierarchy, motion = path.read_text().split("MOTION\n")
    count, frame_time, *lines = motion.splitlines()
    channels = np.loadtxt(lines, ndmin=2)
    assert count == f"Frames: {len(channels)}"
    stack, positions = [(Rotation.identity(), np.zeros(3))], {}
    for keyword, *words in map(str.split, hierarchy.splitlines()):
        if keyword in ("ROOT", "JOINT", "End"):
            name = words[0]
        elif keyword == "OFFSET":
            turn, place = stack[-1]
            stack.append((turn, place + turn.apply(np.array(words, float))))
        elif keyword == "CHANNELS":
            own, channels = np.hsplit(channels, [int(words[0])])
            turn, place = stack.pop()
            positions[name] = place + (own[:, :3] if words[0] == "6" else 0)
            local = Rotation.from_euler("".join(word[0] for word in words[-3:]), own[:, -3:], degrees=True)
            stack.append((turn * local, positions[name]))
        elif keyword == "}":
            stack.pop()
    assert channels.size == 0 and len(stack) == 1
    return np.stack([positions[name] for name in JOINTS], 1), float(frame_time.removeprefix("Frame Time: "))


@pytest.mark.parametrize(("unit", "per_metre"), [("m", 1), ("cm", 100)])
@pytest.mark.parametrize("up", ["y", "z"])
def test_bvh_holds_any_pose_to_a_tenth_of_a_millimetre(walk, tmp_path, unit, per_metre, up):
    wild = quaternions.normalize(np.random.default_rng(0).normal(size=walk.rotations.shape))
    motion = replace(walk, fps=29.97, rotations=np.concatenate([walk.rotations[:200], wild[200:]]))
    export(motion, tmp_path / "walk.bvh", ExportSettings(unit, up))
    positions, frame_time = bvh_positions(tmp_path / "walk.bvh")
    expected = motion.world()[1]
    if up == "y":
        expected = expected[..., [0, 2, 1]] * (1, 1, -1)
    np.testing.assert_allclose(positions / per_metre, expected, atol=1e-4)
    assert 1 / frame_time == pytest.approx(29.97, abs=1e-6)


def test_bvh_curves_do_not_jump_while_the_body_spins(walk, tmp_path):
    rotations = walk.rotations.copy()
    rotations[:, 0] = quaternions.multiply(quaternions.about("z", np.linspace(0, 20, len(walk))), rotations[:, 0])
    export(replace(walk, rotations=rotations), tmp_path / "spin.bvh")
    channels = np.loadtxt((tmp_path / "spin.bvh").read_text().splitlines()[-len(walk) :])
    assert np.abs(np.diff(channels, axis=0)).max() < 20


def read_columns(path):
    with path.open() as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def test_csv_holds_positions_contacts_and_labelled_estimates(walk, tmp_path):
    random = np.random.default_rng(0).random
    residuals = np.full((len(walk), 17), np.nan)
    residuals[1:, 0] = np.radians(2)
    channels = {"contacts": (4,), "forces": (9, 3), "torques": (22, 3)}
    motion = replace(walk, residuals=residuals, **{name: random((len(walk), *s)) for name, s in channels.items()})
    export(motion, tmp_path / "walk.csv")
    columns = read_columns(tmp_path / "walk.csv")
    for name, expected, tolerance in [
        ("time_s", np.arange(len(walk)) / 60, 1e-6),
        ("right_wrist_y_m", walk.world()[1][:, JOINT["right_wrist"], 1], 1e-5),
        ("left_foot_contact_probability", motion.contacts[:, 2], 1e-3),
        ("right_ankle_estimated_force_z_N", motion.forces[:, 1, 2], 1e-2),
        ("left_knee_estimated_torque_x_Nm", motion.torques[:, JOINT["left_knee"], 0], 1e-2),
    ]:
        np.testing.assert_allclose(np.array(columns[name], float), expected, atol=tolerance)
    assert all("estimated" in name for name in columns if "force" in name or "torque" in name)
    assert columns["left_forearm_residual_deg"][:2] == ["", "2.000"]
    assert "head_residual_deg" not in columns


def test_csv_invents_no_forces(walk, tmp_path):
    export(walk, tmp_path / "walk.csv")
    assert not [name for name in read_columns(tmp_path / "walk.csv") if "force" in name or "contact" in name]


def test_picture_shows_the_left_arm_on_the_viewers_right(tmp_path):
    export(stroll(1, pose="t-pose")[:2], tmp_path / "still.png")
    data = (tmp_path / "still.png").read_bytes()
    width, height = struct.unpack(">2I", data[16:24])
    rows = np.frombuffer(zlib.decompress(data[41:-16]), np.uint8).reshape(height, -1)
    red, _, blue = rows[:, 1:].reshape(height, width, 3).T.astype(int)
    assert np.nonzero(red > blue + 100)[0].mean() > np.nonzero(blue > red + 100)[0].mean() + 10


@pytest.mark.parametrize("name", ["npz", "bvh", "csv", "png"])
def test_one_frame_is_a_motion_too(walk, tmp_path, name):
    export(walk[:1], tmp_path / f"ONE.{name.upper()}")
    assert [(file.name, file.stat().st_size > 0) for file in tmp_path.iterdir()] == [(f"ONE.{name.upper()}", True)]


def test_an_unknown_extension_lists_the_known_ones(walk, tmp_path):
    with pytest.raises(InputError) as refusal:
        export(walk, tmp_path / "walk.c3d")
    assert all(f".{name}" in str(refusal.value) for name in FORMATS)
