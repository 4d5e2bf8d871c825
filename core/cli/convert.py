"""`pnp-mocap convert`: logs in, motion files out."""

import glob
import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import closing, nullcontext

from ..errors import InputError
from ..export.formats import FORMATS, UNITS_PER_METRE, UP_AXES, ExportSettings
from ..jobs.batch import run_plan
from ..jobs.cluster import cluster_executor
from ..jobs.job import TAKE_FORMAT, Outcome
from ..jobs.plan import Plan, plan_jobs
from .arguments import add_options, options_from, positive_integer
from .entry import FAILED, UsageError
from .terminal import TerminalReporter


def add_arguments(parser: ArgumentParser) -> None:
    host = parser.get_default("host")
    formats = [*host.formats, *FORMATS, TAKE_FORMAT]
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a log, an .imu.npz, a motion, or a folder of them")
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="a file if it has a known extension, else a folder"
    )
    group.add_argument(
        "--format",
        type=lambda text: [name.strip(". ").lower() for name in text.split(",")],
        action="extend",
        default=[],
        help=f"one or more, with commas, of: {', '.join(formats)} (default: OUT's extension, or {formats[0]})",
    )
    group.add_argument("--unit", choices=UNITS_PER_METRE, default="m", help="of a BVH's lengths (default: m)")
    group.add_argument("--up", choices=UP_AXES, default="y", help="a BVH's vertical axis (default: y)")
    replacing = group.add_mutually_exclusive_group()
    for flag, policy, explanation in (
        ("--update", "outdated", "replace an earlier batch's outputs where the log or the settings have changed"),
        ("--overwrite", "all", "convert everything, and replace any file but an input"),
    ):
        replacing.add_argument(flag, dest="replacing", action="store_const", const=policy, help=explanation)
    parser.set_defaults(replacing="none")
    where = parser.add_argument_group("batches").add_mutually_exclusive_group()
    where.add_argument(
        "-j", "--jobs", type=positive_integer, metavar="N", help="logs solved at once (default: one a core, up to 4)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="send the jobs to a Dask cluster that shares these files")
    add_options(parser)
    host.add_arguments(parser)


def run(args: Namespace) -> int:
    plan = _plan(args)
    host_settings = args.host.prepare(args)
    counts: Counter[str] = Counter()
    with (
        TerminalReporter() as reporter,
        cluster_executor(args.scheduler) if args.scheduler else nullcontext() as cluster,
    ):
        outcomes = run_plan(
            plan, reporter, replacing=args.replacing, workers=args.jobs, executor=cluster, host_settings=host_settings
        )
        with closing(outcomes):
            for outcome in outcomes:
                counts[outcome.status] += 1
                _report(outcome, reporter)
    if plan.summary:
        print(
            f"{counts['done']} converted, {counts['skipped']} already done, {counts['failed']} failed. "
            f"Summary: {plan.summary.path}"
        )
    return FAILED if counts["failed"] else 0


def _plan(args: Namespace) -> Plan:
    if not all([args.output, *args.inputs]):
        raise UsageError("A path is empty. Use . for the current folder.")
    inputs = [match for pattern in args.inputs for match in _matches(pattern)]
    formats = list(dict.fromkeys(args.format))
    try:
        return plan_jobs(
            inputs, args.output, options_from(args), formats, ExportSettings(args.unit, args.up), args.host
        )
    except InputError as error:
        raise UsageError(str(error)) from error


def _matches(pattern: str) -> list[str]:
    """Windows' shells leave wildcards to the program."""
    is_pattern = "*" in pattern or "?" in pattern
    return (sorted(glob.glob(pattern)) if is_pattern and not os.path.lexists(pattern) else []) or [pattern]  # noqa: PTH207


def _report(outcome: Outcome, reporter: TerminalReporter) -> None:
    if outcome.error:
        named = outcome.source.name in outcome.error
        reporter.note(f"error: {outcome.error}" if named else f"error: {outcome.source.name}: {outcome.error}")
    elif outcome.status == "done":
        for path in outcome.outputs:
            reporter.result(f"Wrote {path}")
