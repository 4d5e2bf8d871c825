"""Times reading, checking and aligning a log of six sensors at 100 Hz, against numpy's bare parser on the same file.

Usage: python benchmarks/logs.py [MINUTES]. A tenth of that length is timed too, to show how the cost grows.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.checks.recording import examine_recording
from pnp_mocap.core.logs.alignment import align
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.recording_csv import HEADER, write_recording
from pnp_mocap.core.options import Options
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.recording import synthesize_recording

RATE = 100
LOOP_S = 20


def write_log(path: Path, profile: str, minutes: float) -> None:
    """One authored walk, over and over."""
    write_recording(synthesize_recording(stroll(LOOP_S), PROFILES[profile], rate=RATE), path)
    rows = [line.split(",", 1) for line in path.read_text().splitlines(keepends=True)[1 : 1 + 6 * RATE * LOOP_S]]
    with path.open("w") as file:
        file.write(HEADER + "\n")
        for start in range(0, round(minutes * 60), LOOP_S):
            file.writelines(f"{start + float(time):.6f},{rest}" for time, rest in rows)


def timed(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def measure(path: Path, minutes: float) -> tuple[float, float]:
    """Prints the speeds, and returns the seconds and the peak megabytes of reading."""
    filled = [index for index, cell in enumerate(first_row(path)) if cell and index != 1]
    _, baseline = timed(np.loadtxt, path, delimiter=",", skiprows=1, usecols=filled)
    recording, reading = timed(read_recording, path)
    _, checking = timed(examine_recording, recording, Options())
    _, aligning = timed(align, recording)
    del recording
    tracemalloc.start()
    read_recording(path)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    speeds = (
        f"{minutes * 60 / seconds:.0f}x" for seconds in (reading, checking, aligning, reading + checking + aligning)
    )
    print(
        "  {:g} min: read at {} real time, check {}, align {}, all three {};".format(minutes, *speeds),
        f"reading takes {reading / baseline:.1f} times numpy.loadtxt's time, and {megabytes:.0f} MB",
    )
    return reading, megabytes


def first_row(path: Path) -> list[str]:
    with path.open() as file:
        file.readline()
        return file.readline().strip().split(",")


def main() -> None:
    minutes = float(sys.argv[1]) if sys.argv[1:] else 60
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        for profile in ("xsens", "six-axis-raw"):
            print(f"{profile}:")
            costs = []
            for length in (minutes / 10, minutes):
                write_log(path, profile, length)
                costs.append(measure(path, length))
            print(
                "  ten times the length: {:.1f} times the time, {:.1f} times the memory".format(
                    *np.divide(*costs[::-1])
                )
            )


if __name__ == "__main__":
    main()
