"""A one-page report of a motion's joint angles, as a self-contained HTML file."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..body.motion import Motion
from ..body.sites import ALL_SITES
from ..body.skeleton import stature
from ..export.text import text_file
from ..plots import Chart, charts_svg
from ..version import VERSION
from .model import ANGLE, COORDINATES, LOWER, NAMES, UPPER
from .projection import joint_angles

_STYLE = """
@page { size: A4; margin: 10mm }
body { font: 8pt sans-serif; max-width: 190mm; margin: auto }
h1 { font-size: 14pt; margin: 4pt 0 } p { margin: 4pt 0 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: right; padding: 0.5pt 4pt; border-bottom: 1px solid #ddd }
:is(th, td):nth-child(-n + 2) { text-align: left }
"""
_SIDES = {"_r": "right", "_l": "left"}
_AT_LIMIT = np.radians(0.01)


def write_report(motion: Motion, path: Path) -> None:
    angles = joint_angles(motion.rotations, motion.fps)
    title = escape(f"Joint angles: {path.stem}")
    with text_file(path) as file:
        file.write(
            f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>\n'
            f"<h1>{title}</h1>\n<p>{motion.duration:.1f} s at {motion.fps:g} Hz, "
            f"stature {stature(motion.offsets):.2f} m. Degrees, with OpenSim's names and signs. The angles at both "
            f"ends of a bone with no sensor are estimates. PNP Mocap {VERSION}.</p>\n"
            f"{charts_svg(_charts(np.degrees(angles), motion.fps), columns=4, row_height=155)}"
            f"{_range_table(angles, motion.angle_spread)}{_residuals(motion.residuals)}</html>\n"
        )


def _charts(degrees: Array, fps: float) -> list[Chart]:
    """One for each angle, with both sides together."""
    lines: dict[str, dict[str, Array]] = {}
    for name in NAMES:
        side = _SIDES.get(name[-2:], "")
        lines.setdefault(name[:-2] if side else name, {})[side] = degrees[:, ANGLE[name]]
    times = np.arange(len(degrees)) / fps
    return [Chart(title, times, sides) for title, sides in lines.items()]


def _range_table(angles: Array, spread: Array | None) -> str:
    at_limit = ((angles < LOWER + _AT_LIMIT) | (angles > UPPER - _AT_LIMIT)).mean(0)
    columns = {
        "Angle": NAMES,
        "Positive for": [coordinate.positive for coordinate in COORDINATES],
        "Minimum": _degrees(angles.min(0)),
        "Maximum": _degrees(angles.max(0)),
        "Range of motion": _degrees(np.ptp(angles, axis=0)),
        "Mean": _degrees(angles.mean(0)),
        "Limits": ["{} to {}".format(*coordinate.degrees) for coordinate in COORDINATES],
        "Time at a limit": [f"{share:.0%}" for share in at_limit],
    }
    if spread is not None and spread.shape == angles.shape:
        columns["Ensemble spread"] = _degrees(spread.mean(0))
    rows = [_row("th", columns), *(_row("td", cells) for cells in zip(*columns.values(), strict=True))]
    return f"<table>\n{''.join(rows)}</table>\n"


def _residuals(residuals: Array | None) -> str:
    if residuals is None:
        return ""
    worn = [(site, values[~np.isnan(values)]) for site, values in zip(ALL_SITES, np.degrees(residuals.T), strict=True)]
    cells = (f"{site} {np.sqrt(np.mean(values**2)):.1f}" for site, values in worn if len(values))
    return f"<p><b>RMS angle between each sensor and its bone:</b> {', '.join(cells)}.</p>\n"


def _degrees(radians: Array) -> Sequence[str]:
    return [f"{value:z.1f}" for value in np.degrees(radians)]


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>\n"
