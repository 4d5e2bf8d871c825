"""Finding takes whose true motion is known, and scoring a solver on them."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..body.skeleton import FPS
from ..calibration.take import CalibratedTake
from ..errors import InputError
from ..importing.motions import read_motion
from ..options import Options
from ..pipeline import solve_take
from ..reporting import SILENT, Reporter
from ..synthesis.profiles import PROFILES
from ..synthesis.take import synthesize_take
from .metrics import Truth, score

_TRUTH, _SENSORS = ".truth.npz", ".imu.npz"
_MIN_MOTION_S = 1.0


@dataclass(frozen=True)
class Simulation:
    """How sensors are made for a motion that comes without any."""

    profile: str = "xsens"
    calibration_error: float = 1.0
    seed: int = 0


def evaluate(
    inputs: Sequence[Path], options: Options, simulation: Simulation, reporter: Reporter = SILENT
) -> Iterator[tuple[str, dict[str, float]]]:
    """The name and scores of each take in the files and folders."""
    files = [file for path in inputs for file in _files(path)]
    for done, file in enumerate(files):
        reporter.progress("Scoring", done / len(files))
        for name, take, truth in _takes(file, simulation):
            try:
                yield name, score(truth, solve_take(take, replace(options, fps=truth.motion.fps)))
            except InputError as error:
                raise InputError(f"{name}: {error}") from error


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path.with_name(path.name.replace(_SENSORS, _TRUTH))]
    motions = [file for file in (*path.glob("*.npz"), *path.glob("*.bvh")) if not file.name.endswith(_SENSORS)]
    # Beside truths, other motions are results.
    return sorted([*(list(path.glob(f"*{_TRUTH}")) or motions), *path.glob("*.pt")])


def _takes(file: Path, simulation: Simulation) -> Iterator[tuple[str, CalibratedTake, Truth]]:
    name = file.name.removesuffix(_TRUTH).removesuffix(file.suffix)
    if file.suffix.lower() == ".pt":
        from .research_data import read_test_set

        yield from read_test_set(file)
    elif file.name.endswith(_TRUTH):
        yield name, CalibratedTake.load(file.with_name(name + _SENSORS)), Truth.load(file)
    elif (motion := read_motion(file).resampled(FPS)).duration >= _MIN_MOTION_S:
        seed = simulation.seed + zlib.crc32(name.encode())
        take = synthesize_take(
            motion, PROFILES[simulation.profile], seed, calibration_error=simulation.calibration_error
        )
        yield name, take, Truth(motion, np.ones(len(motion), bool))
