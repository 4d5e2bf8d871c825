"""`pnp-mocap live`: solve and record sensors as they stream. The add-on runs this too."""

import math
import signal
import threading
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ..devices.address import parse_address
from ..errors import InputError
from ..live.commentary import Commentary, Notes, describe_source
from ..live.replay import with_saved_calibration
from ..live.take_file import TakeFile
from ..live.vmc import VmcSender
from ..live.worker import Ports
from .arguments import add_options, options_from
from .entry import FAILED, UsageError
from .terminal import TerminalReporter, say

_OPTIONS = (
    *("rate", "sensors", "column_map"),
    *("calibration", "calibration_file", "save_calibration", "heading_corrections"),
    *("model", "height", "flat_floor"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--source",
        required=True,
        nargs="+",
        action="extend",
        metavar="URL",
        help="udp://127.0.0.1:9750, serial:///dev/ttyUSB0?baud=115200, slimevr://0.0.0.0, replay://walk.csv, or "
        "witmotion, ximu3, xsens, bno08x or dot with a port",
    )
    parser.add_argument("--record", type=Path, metavar="LOG.csv", help="append every raw row to this new file")
    parser.add_argument("--duration", type=float, default=math.inf, metavar="S", help="stop this long after launch")
    parser.add_argument("--vmc", metavar="HOST:PORT", help="send the pose there in the VMC protocol")
    parser.add_argument("--mailbox", type=Path, help=SUPPRESS)
    add_options(parser, *_OPTIONS)


def run(args: Namespace) -> int:
    deadline = time.perf_counter() + args.duration
    if not args.duration > 0:
        raise UsageError("--duration must be more than 0 seconds.")
    try:
        addresses = [parse_address(url) for url in dict.fromkeys(args.source)]
    except InputError as error:
        raise UsageError(str(error)) from error
    options = with_saved_calibration(options_from(args), addresses)
    notes = Notes()
    reporter = notes if args.mailbox else TerminalReporter()
    with ExitStack() as cleanup:
        stopped = _stop_on_signals(cleanup)
        vmc = args.vmc and cleanup.enter_context(closing(VmcSender(args.vmc)))
        ports = cleanup.enter_context(closing(Ports(addresses, options, reporter)))
        take = args.record and cleanup.enter_context(closing(TakeFile(args.record)))
        ports.open(replays=False)

        from ..live.session import Session

        session = Session(ports.links, options, reporter)
        session.take = take
        cleanup.callback(session.stop_recording)
        if vmc:
            session.outputs.append(lambda pose: vmc.send(pose.rotations, pose.translation, session.tracker.offsets))
        commentary = Commentary(session, say)
        if args.mailbox:
            from ..live.remote import Remote

            keep_going = cleanup.enter_context(closing(Remote(session, args.mailbox, notes))).keep_going
        else:
            keep_going = commentary.keep_going
            session.calibrate()
            say("\n".join(map(describe_source, addresses)))
        ports.open(replays=True)
        ports.feed(session, lambda now: keep_going(now) and now < deadline and not stopped.is_set())
    commentary.sum_up(take)
    return FAILED if session.error or not all(link.has_opened for link in ports.links) else 0


def _stop_on_signals(cleanup: ExitStack) -> threading.Event:
    """Ctrl-C is the usual way to end a take, so it must not cut a write short."""
    stopped = threading.Event()
    with suppress(ValueError):  # only the main thread may handle signals
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda *_: stopped.set())
            cleanup.callback(signal.signal, number, before or signal.SIG_DFL)
    return stopped
