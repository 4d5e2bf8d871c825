"""Baking onto Rigify, through the built zip: processor time and peak memory. Run it with a Python that has bpy.

The baseline, from the same run, is a `keyframe_insert` loop over the first 30 seconds of the same channels.
Linux only.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "blender"))
import installation

BASELINE_FRAMES = 1800
KEY_BYTES = 72  # Blender's BezTriple


def addon(module: str) -> Any:
    return import_module(f"{installation.PACKAGE}.{module}")


def cpu_seconds(function: Callable[..., object], *arguments: object, **keywords: object) -> float:
    """With those of its worker processes."""
    start = sum(os.times()[:4])
    function(*arguments, **keywords)
    return sum(os.times()[:4]) - start


def megabytes(process: int | str, field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def bake(armature: Any, path: Path, memory: dict[str, float]) -> None:
    """What the Bake button does, watching both processes."""
    import bpy

    options = addon("core.options").Options(), addon("core.retarget.bake_options").BakeOptions()
    worker = addon("pnp_addon.worker").Worker()
    recipe = addon("pnp_addon.recipes").Recipe(path, *options, 1)
    job = addon("pnp_addon.baking").LogBake(armature, bpy.context.scene, recipe, worker)
    while not worker.poll():
        memory["worker"] = megabytes(worker._process.pid, "VmHWM") or memory.get("worker", 0)
        time.sleep(0.05)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("self", "VmRSS")
    job.finish()
    memory["blender"] = megabytes("self", "VmHWM") - before
    worker.close()


def insert_keys(armature: Any, channels: list[tuple[str, str]]) -> None:
    armature.animation_data.action = None
    for frame in range(BASELINE_FRAMES):
        for bone, name in channels:
            armature.pose.bones[bone].keyframe_insert(name, frame=frame, group=bone)


def measure(folder: Path, minutes: float, with_log: bool) -> None:
    import bpy
    import characters

    walk = addon("core.body.choreography").stroll(60 * minutes - 3, wave_s=0)
    walk.save(folder / "walk.npz")
    if with_log:
        recording = addon("core.synthesis.recording").synthesize_recording(walk)
        addon("core.logs.recording_csv").write_recording(recording, folder / "walk.csv")
    with addon("pnp_addon.exports").quiet():
        armature, _ = characters.rigify()
    bpy.context.scene.render.fps = 60

    results = {}
    for what, name in {"motion file to keys": "walk.npz", "log to keys": "walk.csv"}.items():
        if (folder / name).exists():
            bpy.data.batch_remove(bpy.data.actions)
            memory: dict[str, float] = {}
            results[what] = cpu_seconds(bake, armature, folder / name, memory), memory
    dense = [curve for curve in characters.curves(armature.animation_data.action) if len(curve.keyframe_points) > 1]
    key_megabytes = sum(len(curve.keyframe_points) for curve in dense) * KEY_BYTES / 2**20
    channels = sorted({(curve.group.name, curve.data_path.rpartition(".")[2]) for curve in dense})
    baseline = cpu_seconds(insert_keys, armature, channels)

    print(f"{minutes:g} minutes at 60 fps: {len(dense)} curves, {key_megabytes:.0f} MB of keys")
    print(f"  {'keyframe_insert, first 30 s':30}{baseline:7.2f} s")
    for what, (seconds, memory) in results.items():
        print(
            f"  {what:30}{seconds:7.2f} s{seconds / baseline:7.2f}x baseline{60 * minutes / seconds:6.0f}x real time,"
            f" worker {memory['worker']:.0f} MB, Blender {max(memory['blender'] - key_megabytes, 0):.0f} MB beyond keys"
        )


def measure_start_up() -> None:
    """From compiled files, as on every start but the first."""
    import addon_utils

    addon_utils.disable(installation.PACKAGE)
    for name in [name for name in sys.modules if name.startswith(installation.PACKAGE)]:
        del sys.modules[name]
    start = time.process_time()
    addon("pnp_addon.registration").register()
    print(f"Enabling the add-on: {1000 * (time.process_time() - start):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--no-log", action="store_true", help="skip the bake from a sensor log")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installation.install(Path(folder))
        measure(Path(folder), args.minutes, not args.no_log)
        measure_start_up()
    installation.leave(0)


if __name__ == "__main__":
    main()
