"""`pnp-mocap inspect`: what a log holds, and what is wrong with it."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError
from .arguments import add_options, options_from
from .entry import UsageError
from .terminal import TerminalReporter, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="a log (file, folder or zip) or an .imu.npz")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument(
        "--plot",
        nargs="?",
        const=True,
        type=Path,
        metavar="FILE.svg",
        help="draw the signals, the gaps and the calibration window (default: the log's name, in this folder)",
    )
    parser.add_argument(
        "--save-column-map", type=Path, metavar="FILE.json", help="for a CSV in no known format, write a map to edit"
    )
    reading = ("rate", "sensors", "column_map", "skip_checks")
    add_options(
        parser, *reading, "calibration", "calibration_time", "calibration_file", "heading_corrections", "solver"
    )


def run(args: Namespace) -> int:
    from ..checks.inspection import inspect_log
    from ..checks.plot import inspection_svg
    from ..files import atomic_path
    from ..logs.unknown import save_proposed_map

    options = options_from(args)
    picture = Path(args.input.resolve().stem + ".inspect.svg") if args.plot is True else args.plot
    if picture and picture.suffix.lower() != ".svg":
        raise UsageError(f"--plot writes SVG, so its file must end in .svg, unlike {picture.name}.")
    if args.save_column_map:
        if args.save_column_map.exists():
            raise InputError(f"{args.save_column_map} is there already. Choose another name, or remove it.")
        save_proposed_map(args.input, args.save_column_map)
        say(f"Wrote {args.save_column_map}. Check its columns and units, then give it with --column-map.")
        return 0
    with TerminalReporter() as reporter:
        inspection = inspect_log(args.input, options, reporter, alone=True)
    found = inspection.to_json()
    print(json.dumps(found, indent=2) if args.json else _as_text(found))
    if picture:
        with atomic_path(picture) as scratch:
            scratch.write_text(inspection_svg(inspection), encoding="utf-8")
        say(f"Wrote {picture}.")
    return 0


def _as_text(found: dict[str, Any]) -> str:
    rows = [("sensor", "site", "samples", "rate", "duration", "measures")]
    for sensor in found["sensors"]:
        rate = f"{sensor['rate_hz']:.1f} Hz" if sensor["rate_hz"] else "-"
        numbers = (str(sensor["samples"]), rate, f"{sensor['duration_s']:.2f} s")
        rows.append((sensor["id"], sensor["site"] or "-", *numbers, ", ".join(sensor["measures"]).replace("_", " ")))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"Format: {found['format']}", ""]
    lines += ["  ".join(map("{:{}{}}".format, row, "<<>>><", widths)).rstrip() for row in rows]
    lines.append("")
    if held := found["calibration"]:
        lines.append(f"Still pose: {held['pose']}, from {held['start_s']:.1f} s to {held['end_s']:.1f} s.")
    lines += [f"note: {note}" for note in found["notes"]]
    lines += [f"{problem['severity']}: {problem['message']}" for problem in found["problems"]] or ["No faults found."]
    return "\n".join(lines)
