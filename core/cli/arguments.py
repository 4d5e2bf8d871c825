"""The arguments that fill `Options`, shared by the subcommands."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..option_checks import check_options
from ..options import CALIBRATION_POSES, SOLVERS, Options
from .entry import UsageError


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"'{text}' is not a whole number of 0 or more")
    return int(text)


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number of 1 or more")
    return int(text)


def _site(text: str) -> str:
    return "_".join(text.lower().replace("-", " ").split())


def _placement(text: str) -> tuple[str, str]:
    sensor, _, site = text.rpartition("=")
    if not sensor.strip():
        raise ArgumentTypeError(f"'{text}' is not ID=SITE, such as 00B421E6=pelvis")
    return sensor.strip(), _site(site)


def _heading(text: str) -> tuple[str, float]:
    site, _, degrees = text.partition("=")
    try:
        return _site(site), float(degrees)
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not SITE=DEGREES, such as left_lower_leg=-20") from None


def _span(text: str) -> tuple[float, float]:
    start, _, end = text.partition(":")
    try:
        return float(start), float(end)
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not START:END in seconds, such as 1:4.5") from None


def _absolute(text: str) -> str:
    """Workers may run in another folder."""
    return str(Path(text).expanduser().absolute())


def _argument(flag: str, explanation: str, **settings: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"help": explanation, **settings}


def _switch(flag: str, explanation: str) -> tuple[str, dict[str, Any]]:
    return _argument(flag, explanation, action="store_true")


def _file(flag: str, explanation: str) -> tuple[str, dict[str, Any]]:
    return _argument(flag, explanation, type=_absolute, metavar="FILE")


_GROUPS = {
    "reading logs": {
        "rate": _argument("--rate", "sample rate, for a log that does not say", type=float, metavar="HZ"),
        "sensors": _argument(
            "--sensor",
            "where a sensor is worn, or none; repeatable",
            type=_placement,
            action="append",
            metavar="ID=SITE",
        ),
        "column_map": _file("--column-map", "a saved column map, for a CSV in no known format"),
        "skip_checks": _switch("--skip-checks", "go on although the sensor check finds a fault"),
    },
    "calibrating": {
        "calibration": _argument(
            "--calibration", "the still pose that was held (default: auto)", type=str.lower, choices=CALIBRATION_POSES
        ),
        "calibration_time": _argument(
            "--calibration-time", "when it was held, in the log's own seconds", type=_span, metavar="START:END"
        ),
        "calibration_file": _file("--calibration-file", "use a saved calibration in place of a still pose"),
        "save_calibration": _file("--save-calibration", "save the calibration that is found"),
        "heading_corrections": _argument(
            "--heading",
            "turn one sensor about the vertical, anticlockwise from above; repeat for each",
            type=_heading,
            action="append",
            metavar="SITE=DEGREES",
        ),
    },
    "solving": {
        "solver": _argument(
            "--solver", "default: offline, or orientation for a log with no acceleration", choices=SOLVERS
        ),
        "model": _file("--model", "a trained model in place of the shipped one"),
        "height": _argument(
            "--height", "the performer's stature (default: the take's own, or 1.75)", type=float, metavar="M"
        ),
        "flat_floor": _switch("--flat-floor", "keep every step on the floor, ruling out stairs"),
        "joint_limits": _switch("--joint-limits", "keep the joints within a human's ranges"),
        "dynamics": _switch("--dynamics", "estimate contact forces and joint torques"),
        "fps": _argument("--fps", "frame rate of the output (default: 60)", type=float, metavar="N"),
    },
}


def add_options(parser: ArgumentParser, *names: str) -> None:
    """Add the arguments for the named fields of `Options`, or for all of them."""
    for title, arguments in _GROUPS.items():
        group = parser.add_argument_group(title)
        for name, (flag, settings) in arguments.items():
            if name in names or not names:
                group.add_argument(flag, dest=name, **settings)


def options_from(args: Namespace) -> Options:
    """The checked `Options` that the arguments ask for."""
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    for name in ("sensors", "heading_corrections"):
        given[name] = _one_value_each(given[name] or [])
    try:
        return check_options(Options(**{name: value for name, value in given.items() if value is not None}))
    except InputError as error:
        raise UsageError(str(error)) from error


def _one_value_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    for key, value in pairs:
        if value is not values[key] and value != values[key]:
            raise UsageError(f"{key} is given as both {value} and {values[key]}. Keep one.")
    return values
