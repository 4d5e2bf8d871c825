"""Each emulated device through a whole session, on a simulated clock: its cost, and its distance from `convert`.

python benchmarks/live.py [--soak]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from pnp_mocap.core import pipeline, quaternions
from pnp_mocap.core.arrays import Array
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import FPS, JOINT, forward_kinematics, rest_offsets
from pnp_mocap.core.emulation.emulator import Emulator
from pnp_mocap.core.live.session import Session
from pnp_mocap.core.live.simulation import simulate, simulated_links
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.recording import Recording
from pnp_mocap.core.logs.recording_csv import write_recording
from pnp_mocap.core.options import Options
from pnp_mocap.core.solvers.live import LiveSolver
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.recording import synthesize_recording

DEVICES = {
    "text": ("udp://", ["loss", "reorder", "skew"]),
    "slimevr": ("slimevr://", ["loss", "reorder"]),
    "witmotion": ("witmotion:///dev/{}", ["mid-packet"]),
    "witmotion-ble": ("witmotion:///dev/{}", ["mid-packet", "stalls"]),
    "witmotion-wifi": ("witmotion://?site={}", ["loss", "reorder", "skew"]),
    "ximu3": ("ximu3:///dev/{}", ["mid-packet", "skew"]),
    "xsens": ("xsens:///dev/{}", ["mid-packet", "skew", "wrap"]),
    "bno08x": ("bno08x:///dev/{}", ["mid-packet", "loss"]),
    "dot": ("dot://", ["skew", "wrap", "weak-link"]),
}
LIMBS = [JOINT[f"{side}_{joint}"] for side in ("left", "right") for joint in ("hip", "shoulder")]


def limbs(rotations: Array) -> Array:
    world = forward_kinematics(rotations, rest_offsets())[0]
    return quaternions.multiply(quaternions.inverse(world[:, :1]), world[:, LIMBS])


def devices(folder: Path) -> None:
    log = synthesize_recording(stroll(30), PROFILES["six-axis"])
    write_recording(log, folder / "walk.csv")
    take = pipeline.load_take(folder / "walk.csv", Options(solver="live"))
    start = time.process_time()
    converted = limbs(LiveSolver().play(take).rotations)
    baseline = (time.process_time() - start) / len(take)
    print(f"The solver alone takes {baseline * 1000:.2f} ms a frame. Costs below include the emulator's own.")
    for device, (url, faults) in DEVICES.items():
        emulator = Emulator(device, log, faults, acceleration_offset=90)
        links = simulated_links(emulator, url)
        session, poses = Session(links, Options()), []
        session.outputs.append(poses.append)
        session.record(folder / f"{device}.csv")
        session.calibrate()
        start = time.process_time()
        list(simulate(session, (emulator, links)))
        cost = (time.process_time() - start) / len(take)
        session.stop_recording()
        # The session's last frame is the log's, but for the few that the devices had not yet sent.
        live = limbs(np.array([pose.rotations for pose in poses[:-2]]))
        starts = len(converted) - len(live) - np.arange(15)
        sip = min(quaternions.angle_between(live, converted[first : first + len(live)]).mean() for first in starts)
        figures = f"{cost * 1000:.2f} ms a frame ({cost / baseline:.1f} x), SIP {np.degrees(sip):.2f}° from convert"
        print(f"{device:15} {figures}, with {', '.join(faults)}")


def soak(folder: Path) -> None:
    """Each sample carries its true time in place of a magnetic field, so the take shows how well it was aligned."""
    streams = synthesize_recording(stroll(1794)).streams
    truth = np.stack([*np.divmod(streams[0].time, 1), np.ones(len(streams[0].time))], 1)
    log = Recording(tuple(replace(stream, magnetic_field=truth) for stream in streams))
    emulator = Emulator("text", log, ["loss", "reorder", "skew", "reboot", "unplug"])
    links = simulated_links(emulator, "udp://")
    session = Session(links, Options())
    session.record(folder / "soak.csv")
    session.calibrate()
    start = time.process_time()
    blocks = [
        sys.getallocatedblocks()
        for tick, _ in enumerate(simulate(session, (emulator, links)))
        if tick % 30_000 == 29_000
    ]
    print(f"30 minutes took {time.process_time() - start:.0f} s. {session.status()['calibration']['message']}")
    print("Allocated blocks, every five minutes:", *blocks)
    session.stop_recording()
    errors = []
    for stream in read_recording(folder / "soak.csv").streams:
        true_time = stream.magnetic_field[:, :2].sum(1)
        errors.append(np.interp(streams[0].time, true_time, stream.time - true_time))
    print(f"The sensors were at most {np.ptp(errors, axis=0).max() * FPS:.2f} frames apart.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (soak if "--soak" in sys.argv else devices)(Path(scratch))
