import contextlib
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import ALL_SITES
from pnp_mocap.core.body.skeleton import JOINTS, PARENTS, forward_kinematics, local_rotations, stature, t_pose
from pnp_mocap.core.cli import main
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.export.bvh import write_bvh
from pnp_mocap.core.importing.motions import read_motion, read_motions
from pnp_mocap.core.reporting import Reporter
from pnp_mocap.core.synthesis.take import synthesize_take

WALK = stroll(4, still_s=0.5, wave_s=1, height=1.6)


def miss(motion, truth=WALK):
    return quaternions.length(motion.world()[1] - truth.world()[1]).max()


def write_amass(path, motion, rate_key="mocap_framerate"):
    to_y_up = quaternions.about("x", -np.pi / 2)
    rotations = quaternions.multiply(motion.rotations, quaternions.inverse(to_y_up))
    rotations[:, 1:] = quaternions.multiply(to_y_up, rotations[:, 1:])
    poses = np.pad(quaternions.to_rotvec(rotations).reshape(-1, 66), ((0, 0), (0, 90)))
    np.savez(path, poses=poses, trans=motion.translation + np.array([0, 0, 0.2]), gender="neutral", **{rate_key: 60})


@pytest.mark.parametrize(("unit", "up"), [("m", "y"), ("cm", "y"), ("m", "z")])
def test_a_bvh_reads_back_in_any_unit_and_axes(tmp_path, unit, up):
    write_bvh(WALK, tmp_path / "walk.bvh", unit, up)
    motion = read_motion(tmp_path / "walk.bvh")
    assert motion.fps == 60
    assert miss(motion) < 0.002


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.upper().replace(" ", "\t"),
        lambda text: re.sub(r"\n\s*{", " {", text),
        lambda text: re.sub(r"(JOINT|ROOT) (\w+)", lambda found: f"{found[1]} Bone {JOINTS.index(found[2])}", text),
    ],
    ids=["windows", "capitals", "braces", "unknown-names"],
)
def test_a_bvh_as_other_programs_write_it_is_the_same(tmp_path, resave):
    write_bvh(WALK, tmp_path / "walk.bvh")
    (tmp_path / "other.BVH").write_text(resave((tmp_path / "walk.bvh").read_text()), "utf-8")
    assert miss(read_motion(tmp_path / "other.BVH")) < 0.002


@pytest.mark.parametrize("along_x", [False, True])
def test_a_bvhs_leading_t_pose_is_dropped_and_serves_where_bones_rest_along_one_axis(tmp_path, along_x):
    posed = replace(
        WALK, rotations=np.vstack([[t_pose()], WALK.rotations]), translation=WALK.translation[[0, *range(len(WALK))]]
    )
    if along_x:
        first_child = [PARENTS.index(joint) if joint in PARENTS else joint for joint in range(22)]
        axes = quaternions.between(np.array([1.0, 0, 0]), WALK.offsets[first_child])
        world = quaternions.multiply(forward_kinematics(posed.rotations, WALK.offsets)[0], axes)
        offsets = quaternions.rotate(quaternions.inverse(axes[list(PARENTS)]), WALK.offsets)
        posed = replace(posed, rotations=local_rotations(world), offsets=offsets)
    write_bvh(posed, tmp_path / "walk.bvh")
    assert miss(read_motion(tmp_path / "walk.bvh")) < 0.002


def test_a_body_that_only_lies_is_not_stood_up(tmp_path):
    rotations = WALK.rotations[:20].copy()
    rotations[:, 0] = quaternions.about("x", -np.pi / 2)
    write_bvh(replace(WALK, rotations=rotations, translation=np.tile([0, 0, 0.1], (20, 1))), tmp_path / "lying.bvh")
    assert read_motion(tmp_path / "lying.bvh").world()[1][..., 2].max() < 0.4


@given(st.floats(0, 1), st.text("{}0e-.x \n", max_size=4), st.booleans())
def test_a_damaged_bvh_is_refused_or_gives_finite_numbers(tmp_path_factory, where, noise, cut):
    path = tmp_path_factory.mktemp("damaged") / "walk.bvh"
    write_bvh(WALK[:3], path)
    text = path.read_text()
    at = int(where * len(text))
    path.write_text(text[:at] + noise + ("" if cut else text[at + len(noise) :]))
    with contextlib.suppress(InputError):
        assert np.isfinite(read_motion(path).world()[1]).all()


@pytest.mark.parametrize("rate_key", ["mocap_framerate", "mocap_frame_rate"])
def test_amass_gets_the_stature_that_plants_its_feet(tmp_path, rate_key):
    write_amass(tmp_path / "walk_poses.npz", WALK, rate_key)
    motion = read_motion(tmp_path / "walk_poses.npz")
    assert stature(motion.offsets) == pytest.approx(1.6, abs=0.011)
    assert miss(motion) < 0.01


def test_a_folder_gives_every_kind_of_motion_and_says_what_it_passed_over(tmp_path):
    WALK.save(tmp_path / "a" / "own.npz")
    WALK.save(tmp_path / "a" / "own.truth.npz")
    write_bvh(WALK, tmp_path / "b.bvh")
    write_amass(tmp_path / "c.npz", WALK)
    synthesize_take(WALK, sites=ALL_SITES, calibration_error=0).save(tmp_path / "d.imu.npz")
    synthesize_take(WALK).save(tmp_path / "six.imu.npz")
    np.savez(tmp_path / "shape.npz", betas=np.zeros(16))
    notes, reporter = [], Reporter()
    reporter.note = notes.append
    motions = dict(read_motions([tmp_path], reporter))
    assert [path.name for path in motions] == ["own.npz", "b.bvh", "c.npz", "d.imu.npz"]
    assert all(miss(motion) < 0.4 for motion in motions.values())
    assert "2 of 6" in notes[0]
    (tmp_path / "cut.bvh").write_text("HIERARCHY")
    with pytest.raises(InputError, match=r"cut\.bvh"):
        list(read_motions([tmp_path]))


def test_synthesize_takes_a_bvh_and_names_what_is_no_humanoid(tmp_path, capsys):
    write_bvh(WALK, tmp_path / "walk.bvh", "cm")
    assert main(["synthesize", str(tmp_path / "walk.bvh"), "-o", str(tmp_path / "walk.csv"), "--height", "1.9"]) == 0
    (tmp_path / "ball.bvh").write_text("ROOT ball\n{\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0\n")
    assert main(["synthesize", str(tmp_path / "ball.bvh"), "-o", str(tmp_path / "ball.csv")]) == 1
    assert "no bone was found for: Hips" in capsys.readouterr().err
