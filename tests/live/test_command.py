"""`live` and `emulate` over real sockets and pseudo-terminals on this computer."""

import os
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import JOINT, rest_offsets, t_pose
from pnp_mocap.core.cli import main
from pnp_mocap.core.emulation.wires import PtyWire
from pnp_mocap.core.live.mailbox import POSE, STATUS, Mailbox
from pnp_mocap.core.live.vmc import VmcSender
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.recording_csv import row_values

posix = pytest.mark.skipif(os.name == "nt", reason="needs pseudo-terminals and signals")


@pytest.fixture
def live(tmp_path, wait_for):
    @contextmanager
    def run(*arguments):
        with (tmp_path / "said.txt").open("wb") as said:
            process = subprocess.Popen([sys.executable, "-m", "pnp_mocap.core.cli", "live", *arguments], stderr=said)
        process.says = lambda text: wait_for(lambda: text in (tmp_path / "said.txt").read_text())
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    return run


@pytest.fixture
def udp():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as bound:
        bound.bind(("127.0.0.1", 0))
        bound.settimeout(120)
        yield bound


def lines(path):
    return path.read_text().splitlines()


def osc_messages(bundle):
    """Each message's name, its own or its address, and its floats."""
    assert bundle[:8] == b"#bundle\0"
    found, position = {}, 16
    while position < len(bundle):
        (size,) = struct.unpack_from(">i", bundle, position)
        message, position = bundle[position + 4 : position + 4 + size], position + 4 + size
        assert size % 4 == 0
        address, tags, *rest = (word.decode("latin-1") for word in message.split(b"\0") if word)
        count = tags.count("f")
        found[rest[0] if "s" in tags else address] = struct.unpack(f">{count}f", message[size - 4 * count :])
    return found


@posix
def test_a_killed_session_leaves_every_row_and_was_sending_poses(live, walk_file, free_port, udp, tmp_path, wait_for):
    source, take = f"udp://127.0.0.1:{free_port}", tmp_path / "take.csv"
    with live("--source", source, "--record", take, "--vmc", f"127.0.0.1:{udp.getsockname()[1]}") as process:
        process.says("Listening")
        assert main(["emulate", "text", str(walk_file), "--to", source, "--speed", "4"]) == 0
        assert "Hips" in osc_messages(udp.recv(4096))
        wait_for(lambda: len(lines(take)) == len(lines(walk_file)))
    assert process.returncode == -9
    for sent, kept in zip(read_recording(walk_file).streams, read_recording(take).streams, strict=True):
        assert kept.site == sent.site
        assert np.abs(row_values(kept) - row_values(sent)).max() < 1e-5


@posix
def test_a_busy_port_and_a_pulled_cable_are_explained_and_mend_themselves(live, udp, tmp_path, wait_for):
    port, cable, take = udp.getsockname()[1], tmp_path / "cable", tmp_path / "take.csv"
    with live("--source", f"udp://127.0.0.1:{port}", f"serial://{cable}", "--record", take) as process:
        process.says(f"UDP port {port} is in use")
        process.says("cable is unplugged")
        udp.close()
        wire = PtyWire(cable)
        for sensor in ("head", "pelvis"):
            wait_for(lambda: wire.exchange(f",{sensor},1,0,0,0\n".encode()) is None or sensor in take.read_text())  # noqa: B023
            wire.close()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            wait_for(lambda: sender.sendto(b",chest,1,0,0,0", ("127.0.0.1", port)) and "chest" in take.read_text())
        process.terminate()
        assert process.wait(60) == 0
        process.says("Recorded")


@posix
def test_emulated_serial_devices_appear_as_ports(live, walk_file, tmp_path):
    emulate = [sys.executable, "-m", "pnp_mocap.core.cli", "emulate", "xsens", walk_file, "--to", f"pty://{tmp_path}"]
    with live(*(f"--source=xsens://{tmp_path / site}" for site in SITES)) as process:
        process.says("unplugged")
        with subprocess.Popen(emulate, stdout=subprocess.PIPE, text=True) as emulator:
            try:
                assert emulator.stdout.readline().strip() == str(tmp_path / SITES[0])
                process.says("pelvis: OK")
            finally:
                emulator.kill()


def test_an_existing_take_is_never_overwritten(tmp_path, free_port, capsys):
    take = tmp_path / "take.csv"
    take.write_text("precious")
    assert main(["live", "--source", f"udp://127.0.0.1:{free_port}", "--record", str(take), "--duration", "0.1"]) == 1
    assert take.read_text() == "precious"
    assert "never overwritten" in capsys.readouterr().err


def test_a_port_that_never_opens_is_a_failure(udp, capsys):
    assert main(["live", "--source", f"udp://127.0.0.1:{udp.getsockname()[1]}", "--duration", "0.3"]) == 1
    assert "in use" in capsys.readouterr().err


def test_wrong_usage():
    assert main(["live", "--source", "bluetooth://"]) == 2
    assert main(["emulate", "slimevr", "walk.csv", "--to", "pty"]) == 2


def test_vmc_is_in_unitys_axes(udp):
    pose = t_pose()
    pose[JOINT["left_shoulder"]] = quaternions.about("y", np.pi / 2)
    sender = VmcSender(f"127.0.0.1:{udp.getsockname()[1]}")
    sender.send(pose, np.array([0, -2, 1.0]), rest_offsets())
    sender.close()
    bones = osc_messages(udp.recv(4096))
    assert bones["Hips"] == (0, 1, 2, 0, 0, 0, 1)  # two metres forward
    forearm, (x, y, z, w) = np.array(bones["LeftLowerArm"][:3]), bones["LeftUpperArm"][3:]
    assert forearm == pytest.approx([-0.29, 0, 0])
    assert quaternions.rotate(np.array([w, x, y, z]), forearm) == pytest.approx([0, -0.29, 0], abs=1e-6)  # it hangs


def test_the_mailbox_gives_only_the_newest_whole_value(tmp_path):
    writer, reader = Mailbox.create(tmp_path / "box"), Mailbox(tmp_path / "box")
    for value in range(100):
        writer.put(POSE, [value])
    assert [reader.take(POSE), reader.take(POSE), reader.take(STATUS)] == [[99], None, None]
    writer.put(POSE, [100])
    with (tmp_path / "box").open("r+b") as file:
        file.seek(9)
        file.write(b"7")
    assert reader.take(POSE) is None
    writer.close()
    reader.close()
