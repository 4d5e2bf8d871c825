"""Refusing impossible options before any work is done."""

import math
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from .body.sites import ALL_SITES
from .body.skeleton import check_height
from .errors import InputError
from .limits import MAX_FPS
from .options import CALIBRATION_POSES, SOLVERS, Options


def check_options(options: Options) -> Options:
    """`options` itself, if every value is usable."""
    _check_choice("solver", options.solver, SOLVERS)
    _check_choice("calibration pose", options.calibration, CALIBRATION_POSES)
    placed = [site for site in options.sensors.values() if site != "none"]
    for site in (*placed, *options.heading_corrections):
        _check_choice("sensor site", site, ALL_SITES)
    for site, count in Counter(placed).items():
        if count > 1:
            raise InputError(f"{count} sensors are placed on {site}. Give each site one sensor.")
    if not all(map(math.isfinite, options.heading_corrections.values())):
        raise InputError("A heading correction must be a number of degrees.")
    if options.height is not None:
        check_height(options.height)
    if options.rate is not None and not 0 < options.rate < math.inf:
        raise InputError(f"A sample rate of {options.rate:g} is impossible. Give it in samples a second.")
    if options.fps is not None and not 1 <= options.fps <= MAX_FPS:
        raise InputError(f"A frame rate of {options.fps:g} is not between 1 and {MAX_FPS}.")
    if options.calibration_time is not None:
        start, end = options.calibration_time
        if not -math.inf < start < end < math.inf:
            raise InputError(f"The calibration time {start:g}:{end:g} must end after it starts.")
    files = {"column map": options.column_map, "calibration": options.calibration_file, "model": options.model}
    for kind, path in files.items():
        if path is not None and not Path(path).is_file():
            raise InputError(f"There is no {kind} file at {path}. Check the path.")
    return options


def _check_choice(kind: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"'{value}' is not a {kind}. Choose from: {', '.join(choices)}.")
