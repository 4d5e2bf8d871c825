"""Log to file, through Python and through the command line: processor time and peak memory. Not for Windows.

The baseline, from the same run, is Python's `csv` module turning the log's cells into numbers and doing nothing else.
"""

import argparse
import csv
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

COMMAND = (sys.executable, "-m", "pnp_mocap.core.cli")
BATCH_LOGS = 8


def write_log(path: Path, seconds: float) -> None:
    from pnp_mocap.core.body.choreography import stroll
    from pnp_mocap.core.logs.recording_csv import write_recording
    from pnp_mocap.core.synthesis.recording import synthesize_recording

    write_recording(synthesize_recording(stroll(seconds - 4, wave_s=1)), path)


def parse_only(log: Path) -> None:
    with log.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for stamp, _, *cells in rows:
            [float(cell) for cell in (stamp, *cells) if cell]


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def run(*command: object) -> tuple[float, float]:
    """Processor seconds, with those of its workers, and the peak MB of its largest process."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"This failed: {process.args}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def show(what: str, seconds: float, baseline: float, duration: float, megabytes: float | None = None) -> None:
    memory = f"{megabytes:6.0f} MB" if megabytes else ""
    print(f"  {what:30}{seconds:7.2f} s{seconds / baseline:7.1f}x baseline{duration / seconds:7.0f}x real time{memory}")


def through_python(log: Path, short_log: Path, baseline: float, duration: float) -> None:
    from pnp_mocap.core import pipeline
    from pnp_mocap.core.export.formats import export
    from pnp_mocap.core.options import Options

    pipeline.convert(short_log, Options(dynamics=True))  # so that imports are not timed
    show("Python: convert", cpu_seconds(pipeline.convert, log), baseline, duration)
    start = time.process_time()
    motion = pipeline.convert(log, Options(dynamics=True))
    show("Python: convert with dynamics", time.process_time() - start, baseline, duration)
    for name in ("npz", "bvh", "csv"):
        show(f"Python: write {name}", cpu_seconds(export, motion, log.with_name(f"out.{name}")), baseline, duration)


def in_new_process(function: Callable[..., None], *arguments: object) -> None:
    """A child's peak memory starts at its parent's, so this process stays small."""
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="length of the long log (default: 10)")
    long_s = parser.parse_args().minutes * 60
    sys.stdout.reconfigure(line_buffering=True)
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

    bare = min(run(sys.executable, "-c", "import numpy")[0] for _ in range(3))
    for arguments in (["--help"], ["convert", "--help"]):
        seconds = min(run(*COMMAND, *arguments)[0] for _ in range(3))
        print(f"pnp-mocap {' '.join(arguments)}: {seconds:.2f} s, {seconds / bare:.1f}x importing numpy")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        short_log = folder / "short.csv"
        for log, duration in ((short_log, 10), (folder / "long.csv", long_s)):
            in_new_process(write_log, log, duration)
            baseline = cpu_seconds(parse_only, log)
            print(f"{duration:g} s log, {log.stat().st_size / 2**20:.1f} MB; baseline {baseline:.3f} s")
            in_new_process(through_python, log, short_log, baseline, duration)
            for solver in ("offline", "live"):
                seconds, memory = run(
                    *COMMAND, "convert", log, "--solver", solver, "-o", folder / f"{solver}{duration}.npz"
                )
                show(f"command: {solver} to npz", seconds, baseline, duration, memory)
        (folder / "batch").mkdir()
        for index in range(BATCH_LOGS):
            shutil.copy(short_log, folder / "batch" / f"{index}.csv")
        baseline = BATCH_LOGS * cpu_seconds(parse_only, short_log)
        print(f"{BATCH_LOGS} logs of 10 s; baseline {baseline:.3f} s")
        for what in ("command: batch, one job", "command: the same, resumed"):
            seconds, memory = run(*COMMAND, "convert", folder / "batch", "-o", folder / "out", "--jobs", 1)
            show(what, seconds, baseline, 10 * BATCH_LOGS, memory)


if __name__ == "__main__":
    main()
