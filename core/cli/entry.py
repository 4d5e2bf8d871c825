"""Choosing the subcommand, and turning what it raises into a message and an exit status."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import InputError
from ..failures import describe
from ..jobs.processes import ONE_THREAD
from ..version import VERSION
from .host import Host
from .terminal import say

FAILED = 1
INTERRUPTED = 130

_COMMANDS = {
    "demo": "synthesise sensors from a built-in walk, solve them and draw the result",
    "inspect": "list a log's sensors and what is wrong with them",
    "convert": "turn logs into motions",
    "synthesize": "simulate the log that sensors would record during a motion",
    "live": "solve and record sensors as they stream",
    "emulate": "play a log as a device would send it",
    "train": "train or fine-tune a model on motion files",
    "evaluate": "score solved motions against their truth",
}
_EXTRA_OF_MODULE = {"torch": "train", "onnx": "train", "distributed": "cluster"}


class UsageError(InputError):
    """The arguments contradict each other or are out of range."""


def program() -> int:
    """`main`, in a process that does nothing else."""
    if sys.argv[1:2] != ["train"]:
        os.environ |= ONE_THREAD | dict(os.environ)
    status = main()
    gc.freeze()  # collecting at exit would be a sixth of a short conversion's time
    return status


def main(argv: Sequence[str] | None = None, host: Host | None = None) -> int:
    """Run one command and return its exit status: 0 done, 1 some input failed, 2 wrong usage, 130 interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may not fit the console's encoding
    try:
        return _run(list(sys.argv[1:] if argv is None else argv), host or Host())
    except SystemExit as stop:  # from argparse; Blender wants the status returned
        return int(stop.code or 0)
    except (InputError, OSError) as error:
        say(f"error: {describe(error)}")
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_OF_MODULE:
            raise
        say(
            f"error: This needs {error.name}, which is an optional extra. In a Python outside Blender, run this in "
            f'the project\'s folder: pip install ".[{_EXTRA_OF_MODULE[error.name]}]"'
        )
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED
    return FAILED


def _run(argv: list[str], host: Host) -> int:
    parser = argparse.ArgumentParser(prog=host.program, description="Full-body animation from six body-worn IMUs.")
    parser.add_argument("--version", action="version", version=f"pnp-mocap {VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, title="commands")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not argv or argv[0] not in _COMMANDS:
        parser.parse_args(argv[:1])  # exits, with the help, the version or the valid choices

    name, *rest = argv
    command = import_module(f".{name}", __package__)
    parser = argparse.ArgumentParser(prog=f"{host.program} {name}", description=_COMMANDS[name], allow_abbrev=False)
    parser.set_defaults(host=host)
    command.add_arguments(parser)
    try:
        return command.run(parser.parse_args(_join_negative_values(rest)))
    except UsageError as error:
        parser.error(str(error))


def _join_negative_values(argv: list[str]) -> list[str]:
    """argparse takes the `-3:-1` of `--calibration-time -3:-1` for an option, unless it follows an equals sign."""
    joined: list[str] = []
    for word in argv:
        if joined and joined[-1] == "--calibration-time":
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
