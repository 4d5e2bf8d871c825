"""`pnp-mocap emulate`: play a log as a device would send it."""

import tempfile
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from ..devices.address import SERIAL_PORT, parse_address, parse_endpoint
from ..emulation.emulator import DEVICES, FAULTS, Emulator
from ..emulation.wires import PtyWire, SerialWire, UdpWire, Wire, play
from ..logs.reading import read_recording
from .arguments import add_options, options_from
from .entry import UsageError
from .terminal import TerminalReporter, say

_ALIASES = {"udp": "text", "serial": "text", "xbus": "xsens", "x-imu3": "ximu3", "rvc": "bno08x"}
_DRAIN_S = 0.5  # closing a pseudo-terminal discards what has not been read


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("device", type=lambda name: _ALIASES.get(name.lower(), name.lower()), choices=DEVICES)
    parser.add_argument("log", type=Path, help="any log that convert reads")
    parser.add_argument(
        "--to",
        required=True,
        metavar="ADDRESS",
        help="udp://HOST:PORT; serial://PORT; or pty://FOLDER, which makes serial ports there and prints their paths",
    )
    faults = "; ".join(f"{name}: {meaning}" for name, meaning in FAULTS.items())
    parser.add_argument("--fault", action="append", default=[], choices=FAULTS, metavar="NAME", help=faults)
    parser.add_argument(
        "--acceleration-offset", type=int, default=0, choices=(0, 90, 180, 270), help="of SlimeVR boards, in degrees"
    )
    parser.add_argument("--speed", type=float, default=1.0, help="times real time (default: 1)")
    parser.add_argument(
        "--wait", type=float, default=0.0, metavar="S", help="pause between opening the ports and sending"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the faults")
    add_options(parser, "rate", "sensors", "column_map")


def run(args: Namespace) -> int:
    if not (0.001 <= args.speed <= 1e6 and 0 <= args.wait <= 86400 and args.seed >= 0):
        raise UsageError("--speed must be from 0.001 to a million, --wait from 0 to a day, and --seed 0 or more.")
    scheme, _, rest = ("pty://" if args.to == "pty" else args.to).rpartition("://")
    place, _, query = rest.partition("?")
    is_serial = scheme in ("pty", "serial") or bool(SERIAL_PORT.fullmatch(place))
    device = "witmotion-wifi" if args.device == "witmotion" and not is_serial else args.device
    if ("serial" if is_serial else "udp") not in DEVICES[device].transports:
        raise UsageError(
            f"{device} is sent over {DEVICES[device].transports[0]}, and {args.to} is not such an address."
        )
    with TerminalReporter() as reporter:
        log = read_recording(args.log, options_from(args), reporter)
    emulator = Emulator(device, log, args.fault, args.seed, args.acceleration_offset)
    with ExitStack() as cleanup:
        if is_serial:
            wires = _pty_wires(place, emulator, cleanup) if scheme == "pty" else _serial_wires(place, query, emulator)
        else:
            host, port = parse_endpoint(place, DEVICES[device].port)
            own_ports = device == "ximu3"  # nothing in its messages tells one device from another
            wires = [UdpWire((host, port + own_ports * number)) for number in range(len(emulator.boards))]
        for wire in wires:
            cleanup.callback(wire.close)
        say(f"Playing {emulator.duration:.0f} s of {len(log.streams)} sensors.")
        time.sleep(args.wait)
        play(emulator, wires, args.speed)
        time.sleep(_DRAIN_S * (scheme == "pty"))
    return 0


def _serial_wires(port: str, query: str, emulator: Emulator) -> list[Wire]:
    if len(emulator.boards) > 1:
        raise UsageError(
            f"These sensors need {len(emulator.boards)} ports. Use --to pty://FOLDER, or a one-sensor log."
        )
    address = parse_address(f"serial://{port}?{query}")
    return [SerialWire(str(address.serial_port), address.baud)]


def _pty_wires(place: str, emulator: Emulator, cleanup: ExitStack) -> list[Wire]:
    folder = Path(place or cleanup.enter_context(tempfile.TemporaryDirectory()))
    folder.mkdir(parents=True, exist_ok=True)
    names = [board.sensors[0] if len(board.sensors) == 1 else "" for board in emulator.boards]
    wires = [PtyWire(folder / (name if name.isidentifier() else f"port{k}")) for k, name in enumerate(names)]
    print(*(wire.link for wire in wires), sep="\n", flush=True)
    return list(wires)
