"""The delay from a frame's last packet to its pose, and Blender's share, through the built zip and a real socket.

Run it with a Python that holds bpy: python benchmarks/live_blender.py
"""

import runpy
import socket
import tempfile
import time
from pathlib import Path

import numpy as np

installation = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "blender" / "installation.py"))


def measure(folder: Path) -> None:
    import bpy
    from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
    from bl_ext.user_default.pnp_mocap.core.emulation.emulator import Emulator
    from bl_ext.user_default.pnp_mocap.core.live.mailbox import POSE, Mailbox
    from bl_ext.user_default.pnp_mocap.core.synthesis.recording import synthesize_recording
    from bl_ext.user_default.pnp_mocap.pnp_addon import live

    rows = [packet.data for packet in Emulator("text", synthesize_recording(stroll(37, wave_s=0))).packets()]
    sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        endpoint = probe.getsockname()
    settings = bpy.context.scene.pnp_live
    bpy.ops.pnp.add_armature()
    bpy.ops.pnp.live_add_source(kind="TEXT_UDP")
    settings.sources[0].address = "{}:{}".format(*endpoint)
    settings.folder, settings.countdown, settings.bake = str(folder), 0, False
    bpy.ops.pnp.live_connect()
    bpy.ops.pnp.live_calibrate()
    bpy.ops.pnp.live_record()
    watcher = Mailbox(live.Connection.active.worker.mailbox_path)

    delays, ticks, updates = {}, [], []
    start = time.perf_counter()
    for frame in range(len(rows) // 6):
        time.sleep(max(start + frame / 60 - time.perf_counter(), 0))
        watcher.take(POSE)
        for row in rows[6 * frame : 6 * frame + 6]:
            sent = time.perf_counter()
            sender.sendto(row, endpoint)
        while frame >= 600 and watcher.take(POSE) is None and time.perf_counter() < sent + 0.015:
            time.sleep(0.0001)
        delays[frame] = time.perf_counter() - sent
        if frame < 1200 or frame % 6 == 0:  # from 20 s on, the viewport manages 10 fps
            before = time.perf_counter()
            live.poll()
            between = time.perf_counter()
            bpy.context.view_layer.update()
            ticks.append(between - before)
            updates.append(time.perf_counter() - between)
    time.sleep(0.5)
    bpy.ops.pnp.live_disconnect()

    for name, first in (("60 fps", 600), ("10 fps, first 10 s", 1200), ("10 fps, next 10 s", 1800)):
        median, slow = 1000 * np.quantile([delays[frame] for frame in range(first, first + 600)], [0.5, 0.95])
        print(f"Delay at {name}: median {median:.2f} ms, 95th percentile {slow:.2f} ms")
    tick, update = 1000 * np.median(ticks[600:]), 1000 * np.median(updates[600:])
    print(f"A tick with a new pose: {tick:.3f} ms, {tick / update:.2f} x Blender's own update of the mannequin")
    print(f"Recorded {len(next(folder.glob('*.csv')).read_text().split()) - 1} of {len(rows)} rows")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        installation["install"](Path(scratch))
        measure(Path(scratch))
    installation["leave"](0)
