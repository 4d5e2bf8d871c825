"""Every feature through Python, the command line and Blender: processor time and peak memory. Not for Windows.

The baseline, from the same run, is Python's `csv` module turning the log's cells into numbers and doing nothing else.
Python's time is the call's alone. The others include starting up and any worker, and the memory is one process's.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import cpu_seconds

# A feature's command, whose inputs are made by `write_inputs`.
FEATURES = {
    "inspect": "inspect log.csv",
    "offline": "convert log.csv -o out.npz",
    "live": "convert log.csv -o out.npz --solver live",
    "orientation": "convert log.csv -o out.npz --solver orientation",
    "dense": "convert dense.imu.npz -o out.npz --solver dense",
    "bvh": "convert motion.npz -o out.bvh",
    "csv": "convert motion.npz -o out.csv",
    "mot": "convert motion.npz -o out.mot",
    "synthesize": "synthesize motion.npz -o out.csv",
    "blend": "convert motion.npz -o out.blend",
    "glb": "convert motion.npz -o out.glb",
    "fbx": "convert motion.npz -o out.fbx",
}
BLENDER_ONLY = ("blend", "glb", "fbx")
WARM_UP_S = 10


def write_inputs(seconds: float) -> None:
    from pnp_mocap.core.body.choreography import stroll
    from pnp_mocap.core.body.sites import ALL_SITES
    from pnp_mocap.core.logs.recording_csv import write_recording
    from pnp_mocap.core.synthesis.recording import synthesize_recording
    from pnp_mocap.core.synthesis.take import synthesize_take

    motion = stroll(seconds - 4, wave_s=1)
    motion.save(Path("motion.npz"))
    write_recording(synthesize_recording(motion), Path("log.csv"))
    synthesize_take(motion, sites=ALL_SITES).save(Path("dense.imu.npz"))


def python_call(feature: str) -> Callable[[Path], object]:
    """What a script would call for the feature, given the folder of inputs."""
    from pnp_mocap.core import pipeline
    from pnp_mocap.core.checks.inspection import inspect_log
    from pnp_mocap.core.export.formats import export
    from pnp_mocap.core.logs.recording_csv import write_recording
    from pnp_mocap.core.options import SOLVERS, Options
    from pnp_mocap.core.synthesis.recording import synthesize_recording

    _, source, *rest = FEATURES[feature].split()
    options = Options(solver=feature if feature in SOLVERS else "auto", dynamics=feature == "csv")

    def call(folder: Path) -> object:
        if feature == "inspect":
            return inspect_log(folder / source, options)
        motion, output = pipeline.convert(folder / source, options), folder / rest[1]
        if feature == "synthesize":
            return write_recording(synthesize_recording(motion), output)
        return export(motion, output)

    return call


def parse_only(log: Path) -> None:
    with log.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for stamp, _, *cells in rows:
            [float(cell) for cell in (stamp, *cells) if cell]


def run(folder: Path, *command: object) -> tuple[float, float, str]:
    """Processor seconds, peak MB and output. A child's peak starts at its parent's, so this process stays small."""
    for output in folder.glob("out.*"):
        output.unlink()
    with tempfile.TemporaryFile("w+") as said:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=said, stderr=said)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        said.seek(0)
        if process.returncode:
            sys.exit(f"This failed: {process.args}\n{said.read()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return usage.ru_utime + usage.ru_stime, megabytes, said.read()


def report(features: list[str], seconds: float, blender: list[str], scratch: Path) -> None:
    folder, this_script = scratch / f"{seconds:g}", (sys.executable, Path(__file__).resolve())
    for each, length in {scratch / "warm-up": WARM_UP_S, folder: seconds}.items():
        each.mkdir(exist_ok=True)
        run(each, *this_script, "--write-inputs", length)
    baseline = cpu_seconds(parse_only, folder / "log.csv")
    print(f"\n{seconds:g} s of input; the baseline takes {baseline:.3f} s\n")
    print("| feature | Python | command line | Blender |\n|---|---|---|---|")
    for feature in features:
        costs: list[tuple | None] = [None, None]
        arguments = FEATURES[feature].split()
        if feature not in BLENDER_ONLY:
            _, megabytes, said = run(folder, *this_script, "--call", feature)
            costs = [(float(said), megabytes), run(folder, sys.executable, "-m", "pnp_mocap.core.cli", *arguments)]
        costs.append(run(folder, *blender, *arguments) if blender else None)
        cells = (f"{cost[0]:.2f} s, {cost[0] / baseline:.1f}x, {cost[1]:.0f} MB" if cost else "" for cost in costs)
        print("|", " | ".join([feature, *cells]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, nargs="+", default=[10, 3600], help="lengths of the inputs")
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--blender", default="", metavar="COMMAND", help="such as 'blender -b -c pnp_mocap'")
    parser.add_argument("--write-inputs", type=float, help=argparse.SUPPRESS)
    parser.add_argument("--call", help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if args.write_inputs:
        write_inputs(args.write_inputs)
    elif args.call:
        call = python_call(args.call)
        call(Path("..", "warm-up"))
        print(cpu_seconds(partial(call, Path())))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for seconds in args.seconds:
                report(args.only, seconds, shlex.split(args.blender), Path(scratch))


if __name__ == "__main__":
    main()
