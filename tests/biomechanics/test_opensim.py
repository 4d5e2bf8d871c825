"""OpenSim itself reads the files, and is the reference for dense inverse kinematics."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.biomechanics.model import ANGLE, LOWER, NAMES, OPENSIM_AXES, UPPER, pose
from pnp_mocap.core.biomechanics.projection import joint_angles, within_limits
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.skeleton import JOINTS, rest_offsets
from pnp_mocap.core.export.formats import export


@pytest.fixture
def opensim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # it writes its log to the working folder
    return pytest.importorskip("opensim")


def contortions():
    """Every angle swings through its whole range while the body tumbles."""
    rng = np.random.default_rng(0)
    time = np.linspace(0, 6, 240)[:, None]
    angles = LOWER + (UPPER - LOWER) * (1 + np.sin(time + rng.uniform(0, 7, 26))) / 2
    pelvis = quaternions.from_rotvec(time * (0.7, -0.4, 1.3))
    offsets = rest_offsets(1.6) + rng.normal(0, 0.01, (22, 3)) * (np.arange(22) > 0)[:, None]
    return within_limits(Motion(60, pose(pelvis, angles), time * (9, -5, 0.1), offsets))


def columns(table):
    return dict(zip(table.getColumnLabels(), table.getMatrix().to_numpy().T, strict=True))


@pytest.mark.parametrize("motion", [contortions(), within_limits(stroll(2, still_s=0.2, wave_s=1, pose="t-pose"))])
def test_opensim_plays_the_mot_as_we_do(opensim, motion):
    export(motion, "take.mot")
    model, table = opensim.Model("take.osim"), opensim.TimeSeriesTable("take.mot")
    state = model.initSystem()
    model.getSimbodyEngine().convertDegreesToRadians(table)
    assert np.allclose(table.getIndependentColumn(), np.arange(len(motion)) / 60, atol=1e-6)
    coordinates = columns(table)
    assert len(coordinates) == model.getNumCoordinates() == 32
    markers = [model.getMarkerSet().get(f"{joint}_centre") for joint in JOINTS]
    for frame, ours in enumerate(motion.world()[1]):
        for name, values in coordinates.items():
            model.getCoordinateSet().get(name).setValue(state, values[frame], False)
        model.realizePosition(state)
        theirs = np.array([marker.getLocationInGround(state).to_numpy() for marker in markers]) @ OPENSIM_AXES
        assert quaternions.length(theirs - ours).max() < 2e-4


def test_opensense_finds_our_angles_from_the_sto(opensim):
    motion = within_limits(stroll(1.5, still_s=0.1, wave_s=0))
    export(motion, "take.sto")
    export(motion, "body.osim")
    model, tool = opensim.Model("body.osim"), opensim.IMUInverseKinematicsTool()
    for name in NAMES:  # its solver keeps a degree or two away from a limit, such as a straight knee's
        model.getCoordinateSet().get(name).setDefaultClamped(False)
    tool.setModel(model)
    tool.set_orientations_file("take.sto")
    tool.set_sensor_to_opensim_rotations(opensim.Vec3(-np.pi / 2, 0, 0))
    tool.set_results_directory("results")
    tool.run(False)
    table = opensim.TimeSeriesTable("results/ik_take.mot")
    theirs = np.stack([columns(table)[name] for name in NAMES], 1)
    assert np.abs(theirs - np.degrees(joint_angles(motion.rotations))).max() < 0.5


def test_the_rajagopal_model_gives_our_angles_the_same_meaning(opensim, reference_data):
    export(stroll(1), "ours.osim")
    models = [opensim.Model(str(path)) for path in ("ours.osim", reference_data / "opensense" / "Rajagopal_2015.osim")]
    states = [model.initSystem() for model in models]
    bodies = ["torso", *(f"{body}_{side}" for body in ("calcn", "radius") for side in "rl")]
    for moved in (name for name in ANGLE if not name.startswith(("neck", "thoracic"))):
        turns = []
        for model, state in zip(models, states, strict=True):
            for name in (name for name in ANGLE if model.getCoordinateSet().contains(name)):
                model.getCoordinateSet().get(name).setValue(state, 0.5 * (name == moved), False)
            model.realizePosition(state)
            rotations = [model.getBodySet().get(body).getRotationInGround(state) for body in bodies]
            turns.append([[rotation.convertRotationToQuaternion().get(i) for i in range(4)] for rotation in rotations])
        assert quaternions.angle_between(*np.array(turns)).max() < 0.2, moved  # its hinges are a little oblique


def test_a_model_beside_the_mot_is_not_overwritten(tmp_path):
    (tmp_path / "take.osim").write_text("mine")
    export(replace(stroll(1), fps=100), tmp_path / "take.mot")
    assert (tmp_path / "take.osim").read_text() == "mine"


def test_dense_flexions_agree_with_opensense_on_a_real_walk(opensim, reference_data, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    benchmark = runpy.run_module("joint_angles")
    differences, _ = benchmark["against_opensense"](reference_data / "opensense")
    assert len(differences) == 6 and max(differences.values()) < 3
