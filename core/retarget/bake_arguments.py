"""The command line's arguments for baking onto a rig."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path

from .bake_options import MAX_SMOOTHING_S, PARTS, RIGIFY_MODES, ROOT_MOTIONS, BakeOptions


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("baking, for blend, fbx and glb (defaults: the open file's Bake panel)")
    add = group.add_argument
    add("--armature", metavar="NAME", help="the open file's armature (default: its only one, or the built-in rig)")
    add("--bone-map", type=Path, metavar="FILE", help="a saved bone map in place of the armature's own")
    add("--root-motion", choices=ROOT_MOTIONS, help="what carries the travel over the floor")
    add("--rigify", choices=RIGIFY_MODES, help="which of Rigify's limb controls get keys")
    add("--parts", type=_parts, metavar="PART,...", help=f"key only some of: {', '.join(PARTS)}")
    add("--frames", type=_frames, metavar="FIRST:LAST", help="key only these of the scene's frames")
    add("--smoothing", type=_up_to(MAX_SMOOTHING_S), metavar="S", help="the width of a blur in time")
    add("--max-angle-error", type=_up_to(45), metavar="DEGREES", help="drop keys within this error of each bone")
    add("--max-distance-error", type=_up_to(1), metavar="M", help="and within this error of each location")
    for flag, explanation in {
        "--lock-feet": "keep planted feet still",
        "--use-rig-facing": "start out the way that the rig faces, not towards -Y",
        "--contact-markers": "mark each footfall",
        "--push-to-nla": "put the action on a new NLA track",
    }.items():
        add(flag, action=BooleanOptionalAction, help=explanation)


def options_from(args: Namespace, defaults: BakeOptions) -> BakeOptions:
    given = {field.name: getattr(args, field.name) for field in fields(BakeOptions)}
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})


def _parts(text: str) -> tuple[str, ...]:
    parts = tuple(part.strip().lower().replace("-", "_") for part in text.split(","))
    if not set(parts) <= set(PARTS):
        raise ArgumentTypeError(f"'{text}' is not a list of: {', '.join(PARTS)}")
    return parts


def _frames(text: str) -> tuple[int, int]:
    first, _, last = text.partition(":")
    if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last)):
        raise ArgumentTypeError(f"'{text}' is not FIRST:LAST, such as 100:250")
    return int(first), int(last)


def _up_to(limit: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 <= float(text) <= limit:
            raise ArgumentTypeError(f"{text} is not between 0 and {limit:g}")
        return float(text)

    return number
