"""Instructions in the viewport, large enough to read from where the performer stands."""

import math
import textwrap
from typing import Any

import blf
import bpy

_FONT = 0
_WHITE, _RED = (1, 1, 1, 1), (1, 0.25, 0.2, 1)


def _instructions(status: dict[str, Any], is_replay: bool) -> tuple[str, str]:
    """A headline of a word or a number, and a sentence. Both are empty when there is nothing to do."""
    calibration = status["calibration"]
    if status["awaiting_shake"]:
        return "Shake", f"the {status['awaiting_shake'].replace('_', ' ')} sensor"
    if is_replay and calibration["phase"] in ("countdown", "step"):
        return "", "Calibrating on the log…"
    if calibration["phase"] == "countdown":
        return str(max(math.ceil(calibration["seconds_left"]), 1)), calibration["message"]
    if calibration["phase"] in ("waiting", "step"):
        return "Step" * (calibration["phase"] == "step"), calibration["message"]
    return "", ""


def elapsed(take: dict[str, Any]) -> str:
    return "{}:{:02}".format(*divmod(int(take["seconds"]), 60))


class Overlay:
    def __init__(self, is_replay: bool) -> None:
        self._is_replay = is_replay
        self._texts = ("", "", "")
        self._handle = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_PIXEL")

    def show(self, status: dict[str, Any]) -> bool:
        """Take the worker's newest status, and say whether the viewport must be drawn again."""
        before = self._texts
        self._texts = (
            *_instructions(status, self._is_replay),
            f"● {elapsed(status['take'])}" if status["take"] else "",
        )
        return self._texts != before

    def close(self) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")

    def _draw(self) -> None:
        headline, sentence, recording = self._texts
        area, region = bpy.context.area, bpy.context.region
        width = region.width - sum(each.width for each in area.regions if each.type == "UI")
        unit = min(region.height, width) / 100
        lines = [(headline, 20 * unit, 0.7 * region.height, _WHITE), (recording, 6 * unit, 4 * unit, _RED)]
        for row, line in enumerate(textwrap.wrap(sentence, 40)):
            lines.append((line, 4.5 * unit, 0.7 * region.height - (9 + 6 * row) * unit, _WHITE))
        blf.enable(_FONT, blf.SHADOW)
        blf.shadow(_FONT, 5, 0, 0, 0, 1)
        for text, size, height, colour in lines:
            blf.size(_FONT, size)
            blf.color(_FONT, *colour)
            blf.position(_FONT, (width - blf.dimensions(_FONT, text)[0]) / 2, height, 0)
            blf.draw(_FONT, text)
        blf.disable(_FONT, blf.SHADOW)
