"""Emulated devices, on this computer's own sockets and pseudo-terminals, through the real operators and worker."""

import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core import pipeline, quaternions
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.skeleton import JOINT
from bl_ext.user_default.pnp_mocap.core.emulation.emulator import Emulator
from bl_ext.user_default.pnp_mocap.core.emulation.wires import PtyWire, UdpWire, play
from bl_ext.user_default.pnp_mocap.core.logs.reading import read_recording
from bl_ext.user_default.pnp_mocap.core.logs.recording_csv import write_recording
from bl_ext.user_default.pnp_mocap.core.options import Options
from bl_ext.user_default.pnp_mocap.core.synthesis.recording import synthesize_recording
from bl_ext.user_default.pnp_mocap.pnp_addon import live
from bl_ext.user_default.pnp_mocap.pnp_addon.live import Connection
from installation import PACKAGE, empty_file

LIMBS = ["left_hip", "right_hip", "left_shoulder", "right_shoulder"]
WALK = synthesize_recording(stroll(6, wave_s=0)[: 8 * 60], seed=1)
posix = pytest.mark.skipif(os.name == "nt", reason="needs pseudo-terminals and signals")


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "walk.csv"
    write_recording(WALK, path)
    return path


@pytest.fixture(scope="module")
def converted_limbs(log):
    world, _ = pipeline.convert(log, Options(solver="live")).world()
    return quaternions.multiply(quaternions.inverse(world[:, :1]), world[:, [JOINT[name] for name in LIMBS]])


@pytest.fixture(autouse=True)
def settings(empty_file, tmp_path):
    bpy.context.scene.pnp_live.folder = str(tmp_path)
    yield bpy.context.scene.pnp_live
    live.disconnect()
    Path(bpy.utils.extension_path_user(PACKAGE), "pairings.json").unlink(missing_ok=True)


@pytest.fixture
def rig():
    bpy.ops.pnp.add_armature()
    return bpy.context.object


def bound(port=0):
    probe = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    probe.bind(("127.0.0.1", port))
    return probe


def free_port():
    with bound() as probe:
        return probe.getsockname()[1]


def add_source(kind, **values):
    bpy.ops.pnp.live_add_source(kind=kind)
    for name, value in values.items():
        setattr(bpy.context.scene.pnp_live.sources[-1], name, value)


def add_udp_source(kind="TEXT_UDP", options=""):
    port = free_port()
    add_source(kind, address=f"127.0.0.1:{port}{options}")
    return "127.0.0.1", port


def status():
    return Connection.active.worker.status


def poll_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert live.poll() or condition(), Connection.farewell
        assert time.monotonic() < deadline, status()
        time.sleep(0.01)


def connect():
    bpy.ops.pnp.live_connect()
    poll_until(lambda: status() and not status()["problems"])


def send(endpoint, rows):
    with bound() as sender:
        for row in rows:
            sender.sendto(row.encode(), endpoint)


def shown_limbs(rig):
    bpy.context.view_layer.update()
    pelvis, *limbs = (
        rig.pose.bones[name].matrix @ rig.data.bones[name].matrix_local.inverted() for name in ["pelvis", *LIMBS]
    )
    return np.array([(pelvis.inverted() @ limb).to_quaternion() for limb in limbs])


@posix
@pytest.mark.parametrize(
    ("device", "kind"),
    [
        ("text", "TEXT_SERIAL"),
        ("slimevr", "SLIMEVR"),
        ("witmotion", "WITMOTION_SERIAL"),
        ("witmotion-ble", "WITMOTION_SERIAL"),
        ("witmotion-wifi", "WITMOTION_WIFI"),
        ("ximu3", "XIMU3_WIFI"),
        ("xsens", "XSENS"),
        ("bno08x", "BNO08X"),
        ("dot", "DOT"),
    ],
)
def test_each_device_drives_the_rig_as_its_converted_log_would(device, kind, rig, settings, converted_limbs, tmp_path):
    emulator = Emulator(device, WALK, ["mid-packet"] * ("SERIAL" in kind), acceleration_offset=90)
    if kind in ("SLIMEVR", "DOT"):
        endpoint = add_udp_source(kind)
        wires = [UdpWire(endpoint) for _ in emulator.boards]
    elif "WIFI" in kind:
        wires = [UdpWire(add_udp_source(kind, f"?site={board.sensors[0]}")) for board in emulator.boards]
    else:
        wires = [PtyWire(tmp_path / board.sensors[0]) for board in emulator.boards]
        for wire in wires:
            add_source(kind, port=str(wire.link))
    settings.countdown, bpy.context.scene.pnp_bake.lock_feet = 0, False
    rest = shown_limbs(rig)
    connect()
    bpy.ops.pnp.live_calibrate()
    player = threading.Thread(target=play, args=(emulator, wires))
    player.start()
    shown = [rest]
    while player.is_alive():
        live.poll()
        shown += [limbs] if ((limbs := shown_limbs(rig)) != shown[-1]).any() else []
        time.sleep(0.05)
    bpy.ops.pnp.live_disconnect()
    for wire in wires:
        wire.close()

    # Which frame a tick shows depends on the computer's load, so each is compared with the nearest.
    degrees = np.degrees(quaternions.angle_between(np.array(shown[1:])[:, None], converted_limbs)).mean(-1)
    print(f"{device}: {degrees.min(1).mean():.2f}° over {len(degrees)} poses")
    assert len(set(degrees.argmin(1).tolist())) > 5
    assert degrees.min(1).mean() < 2
    assert shown_limbs(rig) == pytest.approx(rest)


def test_a_take_recorded_while_the_timeline_plays_is_baked_where_it_began(rig, log, tmp_path):
    scene = bpy.context.scene
    rig.pose.bones["left_shoulder"].keyframe_insert("rotation_quaternion", frame=1)
    users_action = rig.animation_data.action.name
    add_source("REPLAY", log_path=str(log))
    connect()
    poll_until(lambda: status()["calibration"]["phase"] == "ready")
    scene.frame_set(40)
    bpy.ops.pnp.live_record()
    poll_until(lambda: status()["finished"])
    performed = shown_limbs(rig)
    scene.frame_set(41)
    assert shown_limbs(rig) == pytest.approx(performed)
    bpy.ops.pnp.live_disconnect()

    (take,) = tmp_path.glob("take_*.csv")
    assert rig.animation_data.action.name == take.stem
    assert rig.animation_data.action.frame_range[0] == 40
    assert users_action in bpy.data.actions


def test_a_viewport_that_never_ticks_loses_no_sample(log, tmp_path):
    endpoint = add_udp_source()
    connect()
    bpy.ops.pnp.live_record()
    play(Emulator("text", WALK), [UdpWire(endpoint)], speed=8)
    (take,) = tmp_path.glob("*.csv")
    poll_until(lambda: status()["take"]["rows"] == 6 * 8 * 60)
    bpy.ops.pnp.live_stop_recording()
    assert len(take.read_text().split()) == len(log.read_text().split())


def test_a_busy_port_is_shown_and_loading_a_file_or_disabling_the_add_on_frees_it():
    for stop in (empty_file, lambda: bpy.ops.preferences.addon_disable(module=PACKAGE)):
        _, port = add_udp_source()
        with bound(port):
            bpy.ops.pnp.live_connect()
            poll_until(lambda: "in use" in str(status().get("problems")))
        poll_until(lambda: not status()["problems"])
        worker = Connection.active.worker.process
        stop()
        assert (worker.returncode, Connection.active) == (0, None)
        bound(port).close()
    bpy.ops.preferences.addon_enable(module=PACKAGE)


def test_assignments_are_remembered():
    endpoint = add_udp_source()
    connect()
    send(endpoint, ["0,imu7,1,0,0,0"])
    poll_until(lambda: status()["sensors"])
    bpy.ops.pnp.live_assign(sensor="imu7", site="head")
    poll_until(lambda: status()["sites"])
    empty_file()
    add_udp_source()
    connect()
    assert status()["sites"] == {"imu7": "head"}
    bpy.ops.pnp.live_forget_sensors()
    poll_until(lambda: not status()["sites"])


def test_a_wrong_address_is_explained():
    add_source("TEXT_UDP", address="127.0.0.1:99999")
    bpy.ops.pnp.live_connect()
    poll_until(lambda: Connection.active is None)
    assert "not a host and a port" in Connection.farewell


def test_deleting_the_rig_does_not_end_the_session(rig, log):
    add_source("REPLAY", log_path=str(log))
    connect()
    rest = shown_limbs(rig)
    poll_until(lambda: (shown_limbs(rig) != rest).any())
    bpy.data.objects.remove(rig)
    poll_until(lambda: Connection.active.armature_uid is None)


def test_the_take_survives_the_workers_death(log, tmp_path):
    endpoint = add_udp_source()
    connect()
    bpy.ops.pnp.live_record()
    send(endpoint, log.read_text().split()[1:121])
    poll_until(lambda: status()["take"]["rows"] == 120)
    Connection.active.worker.process.kill()
    poll_until(lambda: Connection.active is None)
    (take,) = tmp_path.glob("*.csv")
    assert str(take) in Connection.farewell
    assert [len(stream.time) for stream in read_recording(take).streams] == [20] * 6


CRASH = """
import os, socket, sys, bpy
bpy.ops.preferences.addon_enable(module="{package}")
bpy.ops.pnp.live_add_source(kind="TEXT_UDP")
bpy.context.scene.pnp_live.sources[0].address = "127.0.0.1:{port}"
bpy.context.scene.pnp_live.folder = sys.argv[1]
bpy.ops.pnp.live_connect()
bpy.ops.pnp.live_record()
for row in open(sys.argv[2]).readlines()[1:121]:
    socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto(row.encode(), ("127.0.0.1", {port}))
while sys.modules["{package}.pnp_addon.live"].Connection.active.worker.status["take"]["rows"] < 120:
    sys.modules["{package}.pnp_addon.live"].poll()
os.kill(os.getpid(), 9)
"""


@posix
def test_the_take_survives_blenders_death_and_the_port_is_freed(log, tmp_path):
    port = free_port()
    script = CRASH.format(package=PACKAGE, port=port)
    assert subprocess.run([sys.executable, "-c", script, tmp_path, log], timeout=120).returncode == -9
    for _ in range(1200):
        try:
            bound(port).close()
            break
        except OSError:
            time.sleep(0.1)
    else:
        pytest.fail("the worker outlived Blender")
    (take,) = tmp_path.glob("*.csv")
    assert [len(stream.time) for stream in read_recording(take).streams] == [20] * 6


def test_baking_and_live_capture_each_use_their_own_preferred_model(rig, log, tmp_path):
    preferences, broken = bpy.context.preferences.addons[PACKAGE].preferences, tmp_path / "mine.onnx"
    broken.write_text("no model")
    add_udp_source()
    try:
        preferences.model = str(broken)
        with pytest.raises(RuntimeError, match=r"mine\.onnx is not a PNP Mocap model"):
            bpy.ops.pnp.bake(filepath=str(log))
        connect()
        bpy.ops.pnp.live_disconnect()

        preferences.model, preferences.live_model = "", str(broken)
        assert bpy.ops.pnp.bake(filepath=str(log)) == {"FINISHED"}
        bpy.ops.pnp.live_connect()
        poll_until(lambda: not Connection.active)
        assert "mine.onnx is not a PNP Mocap model" in Connection.farewell
    finally:
        preferences.model = preferences.live_model = ""
