"""However a take was logged, it is solved to the same motion."""

from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import JOINT
from pnp_mocap.core.checks.inspection import inspect_log
from pnp_mocap.core.logs.signals import Signal
from pnp_mocap.core.options import Options
from pnp_mocap.core.pipeline import convert
from pnp_mocap.core.synthesis.recording import synthesize_recording

LIMBS = [JOINT[name] for name in ("left_hip", "right_hip", "left_shoulder", "right_shoulder")]


def sip(one, other):
    """Mean degrees between two motions' thighs and upper arms, relative to the pelvis."""
    frames = min(len(one), len(other))
    worlds = (motion[:frames].world()[0] for motion in (one, other))
    limbs = (quaternions.multiply(quaternions.inverse(world[:, :1]), world[:, LIMBS]) for world in worlds)
    return np.degrees(quaternions.angle_between(*limbs)).mean()


@pytest.fixture(scope="module")
def solved(writers, tmp_path_factory):
    def solve(recording, name="csv"):
        return convert(writers[name](recording, tmp_path_factory.mktemp(name)))

    return solve


@pytest.fixture(scope="module")
def reference(solved, recording):
    return solved(recording)


@pytest.mark.parametrize(
    "name",
    ["dot", "dot_onboard", "mt_manager", "ximu3", "witmotion_app", "witmotion_card", "apdm", "sensor_logger", "mvnx"],
)
def test_each_makers_format(name, solved, recording, reference):
    assert sip(solved(recording, name), reference) < 1


@pytest.mark.parametrize(
    ("name", "lacks"), [("phyphox", ["orientation"]), ("opensense", ["acceleration", "angular_velocity"])]
)
def test_formats_that_hold_less(name, lacks, solved, recording, edit):
    reduced = edit(recording, lambda stream: replace(stream, **dict.fromkeys(lacks)))
    assert sip(solved(recording, name), solved(reduced)) < 1


@pytest.mark.parametrize("rate", [50, 100, 128])
def test_other_rates(rate, solved, recording, reference, edit):
    def resampled(stream):
        time = np.arange(int(stream.time[-1] * rate) + 1) / rate
        names = ("orientation", "acceleration", "angular_velocity", "magnetic_field")
        return replace(
            stream, time=time, **{name: Signal(stream.time, getattr(stream, name)).at(time) for name in names}
        )

    assert sip(solved(edit(recording, resampled)), reference) < 2


def test_other_units_signs_and_orders(solved, recording, reference, edit):
    def phone(stream):
        return replace(
            stream, acceleration=stream.acceleration / -9.80665, orientation=np.roll(stream.orientation, -1, 1)
        )

    assert sip(solved(edit(recording, phone)), reference) < 0.1


def test_any_mounting_angle(solved, recording, reference, edit):
    random = np.random.default_rng(2)

    def remounted(stream):
        turn = quaternions.normalize(random.normal(size=4))
        names = ("acceleration", "angular_velocity", "magnetic_field")
        vectors = {name: quaternions.rotate(quaternions.inverse(turn), getattr(stream, name)) for name in names}
        return replace(stream, orientation=quaternions.multiply(stream.orientation, turn), **vectors)

    assert sip(solved(edit(recording, remounted), "dot"), reference) < 0.1


def test_swapped_sensors_and_a_heading_far_off_are_named(writers, edit, tmp_path):
    recording = synthesize_recording(stroll())

    def faults(faulty):
        return [(p.fault, p.message) for p in inspect_log(writers["csv"](faulty, tmp_path), Options()).problems]

    other = {"left_lower_leg": "right_lower_leg", "right_lower_leg": "left_lower_leg"}
    ((fault, message),) = faults(edit(recording, lambda s: replace(s, site=other.get(s.site, s.site))))
    assert fault == "swapped" and "lower" in message

    def turned(stream):
        return replace(stream, orientation=quaternions.multiply(quaternions.about("z", np.pi / 3), stream.orientation))

    ((fault, message),) = faults(edit(recording, turned, "left_lower_leg"))
    assert fault == "heading" and "left_lower_leg" in message
