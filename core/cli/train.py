"""`pnp-mocap train`: motion files in, a model file out."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from ..errors import InputError
from ..networks.model_file import shipped_path
from ..options import TRAINED_SOLVERS
from .arguments import positive_integer, whole_number
from .entry import UsageError
from .terminal import TerminalReporter

_NOTE_EVERY_S = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="motion, BVH and AMASS files and dense recordings, at any depth",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL.onnx", help="the same command resumes a stopped run"
    )
    parser.add_argument("--solver", choices=TRAINED_SOLVERS, default="offline", help="default: offline")
    parser.add_argument("--steps", type=positive_integer, default=10000, help="default: 10000")
    parser.add_argument("--seed", type=whole_number, default=0, help="default: 0")
    parser.add_argument("--learning-rate", type=float, help="the peak (default: 0.002, or 0.0005 with --fine-tune)")
    parser.add_argument("--weight-decay", type=float, default=0.1, help="default: 0.1")
    parser.add_argument("--threads", type=positive_integer, help="processor threads (default: all)")
    parser.add_argument(
        "--naive-synthesis", action="store_true", help="an ablation: perfect, finite-difference sensors"
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--fine-tune", nargs="?", const="", metavar="MODEL.onnx", help="start from this model, or from the shipped one"
    )
    start.add_argument(
        "--set", type=_setting, action="append", default=[], metavar="NAME=NUMBER", help="a size, such as width=512"
    )


def run(args: Namespace) -> int:
    import torch

    from ..importing.motions import read_motions
    from ..training.corpus import Corpus
    from ..training.tasks import new_task, stored_task
    from ..training.trainer import Schedule, Trainer, checkpoint_path

    rate = args.learning_rate if args.learning_rate is not None else 0.002 if args.fine_tune is None else 0.0005
    if not (0 < rate <= 1 and 0 <= args.weight_decay <= 10):
        raise UsageError("--learning-rate must be over 0 and at most 1, and --weight-decay from 0 to 10.")
    if args.output.exists() and not checkpoint_path(args.output).exists():
        raise InputError(f"{args.output} exists, and is no run that can be resumed. Choose another output.")
    if args.threads:
        torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    if args.fine_tune is None:
        task = new_task(args.solver, dict(args.set))
    else:
        task = stored_task(args.solver, Path(args.fine_tune or shipped_path(args.solver)))

    with TerminalReporter() as reporter:
        schedule = Schedule(args.steps, rate, args.weight_decay, args.seed, args.naive_synthesis)
        corpus = Corpus(motion for _, motion in read_motions(args.folders, reporter))
        trainer = Trainer(task, corpus, schedule, args.output)
        noted, losses = time.monotonic(), []
        for loss in trainer.run():
            losses.append(loss)
            reporter.progress("Training", trainer.step / args.steps)
            if time.monotonic() > noted + _NOTE_EVERY_S or trainer.step >= args.steps:
                reporter.note(f"Step {trainer.step} of {args.steps}: loss {sum(losses) / len(losses):.4f}")
                noted, losses = time.monotonic(), []
        reporter.result(f"Wrote {args.output}")
    return 0


def _setting(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        return name, int(number) if number.isdecimal() else float(number)
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not NAME=NUMBER, such as width=512") from None
