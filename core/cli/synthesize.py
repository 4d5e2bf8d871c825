"""`pnp-mocap synthesize`: the log that sensors would have recorded during a motion."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..limits import MAX_FPS
from ..synthesis.profiles import PROFILES
from .arguments import add_options, options_from, whole_number
from .entry import UsageError

_MIN_RATE = 10


def add_simulation(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", choices=PROFILES, default="xsens", help="the simulated hardware (default: xsens)")
    parser.add_argument("--seed", type=whole_number, default=0, metavar="N", help="of all that is random (default: 0)")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("motion", type=Path, metavar="MOTION", help="a motion, BVH or AMASS file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="LOG.csv")
    add_simulation(parser)
    parser.add_argument(
        "--rate", dest="sample_rate", type=float, default=60, metavar="HZ", help="samples a second (default: 60)"
    )
    parser.add_argument(
        "--calibration",
        dest="pose",
        choices=("n-pose", "t-pose"),
        default="n-pose",
        help="the lead-in's pose (default: n-pose)",
    )
    parser.add_argument("--dense", action="store_true", help="17 sensors in place of six")
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
    add_options(parser, "height")


def run(args: Namespace) -> int:
    from ..body.sites import ALL_SITES, SITES
    from ..importing.motions import read_motion
    from ..logs.recording_csv import write_recording
    from ..synthesis.lead_in import with_lead_in
    from ..synthesis.recording import synthesize_recording

    if not _MIN_RATE <= args.sample_rate <= MAX_FPS:
        raise UsageError(f"--rate must be from {_MIN_RATE} to {MAX_FPS}.")
    if args.output.suffix.lower() != ".csv":
        raise UsageError("The output is a recording CSV, so its name must end in .csv.")
    if args.output.exists() and not args.overwrite:
        raise InputError(f"{args.output} exists. Choose another name, or add --overwrite.")
    motion, lead_in = with_lead_in(read_motion(args.motion, options_from(args).height), args.pose)
    sites = ALL_SITES if args.dense else SITES
    recording = synthesize_recording(
        motion, PROFILES[args.profile], args.seed, args.sample_rate, sites, start_time=-lead_in
    )
    write_recording(recording, args.output)
    print(f"Wrote {args.output}")
    return 0
