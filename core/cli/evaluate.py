"""`pnp-mocap evaluate`: how close a solver comes to known motions."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from .arguments import add_options, options_from
from .entry import UsageError
from .synthesize import add_simulation
from .terminal import TerminalReporter


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="NAME.truth.npz beside NAME.imu.npz; a motion, whose sensors are simulated; a .pt test set; or a folder",
    )
    parser.add_argument("--each", action="store_true", help="also give the scores of every take")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_simulation(parser)
    parser.add_argument(
        "--calibration-error", type=float, default=1.0, metavar="TIMES", help="of simulated sensors; 1 is about 8°"
    )
    add_options(parser, "solver", "model", "height", "flat_floor", "joint_limits")


def run(args: Namespace) -> int:
    from ..training.evaluation import Simulation, evaluate
    from ..training.metrics import mean_scores

    if not 0 <= args.calibration_error <= 10:
        raise UsageError("--calibration-error must be from 0 to 10.")
    simulation = Simulation(args.profile, args.calibration_error, args.seed)
    with TerminalReporter() as reporter:
        takes = list(evaluate(args.inputs, options_from(args), simulation, reporter))
    if not takes:
        raise InputError("There is nothing to score. Give motion files of a second or more, truth files or a .pt.")
    mean = mean_scores([scores for _, scores in takes])
    rows = takes if args.each else []
    if args.json:
        each = [{"name": name, **scores} for name, scores in rows]
        print(json.dumps({"takes": len(takes), "mean": mean} | ({"each": each} if args.each else {})))
        return 0
    rows.append((f"mean of {len(takes)}", mean))
    width = max(len(name) for name, _ in rows)
    print(" " * width, *mean, sep="  ")
    for name, scores in rows:
        cells = ((f"{scores[key]:.2f}" if key in scores else "-").rjust(len(key)) for key in mean)
        print(name.ljust(width), *cells, sep="  ")
    return 0
