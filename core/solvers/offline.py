"""The solver for whole takes: bidirectional networks, then a pass that grounds the result."""

from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import DEFAULT_HEIGHT, FPS, rest_offsets
from ..body.splicing import blend
from ..calibration.take import CalibratedTake
from ..curves import ease
from ..networks.model_file import load_model
from ..networks.signals import STRIDE, SignalConditioner
from ..options import Options
from ..physics.estimate import Estimate
from ..physics.grounding import ground_estimate
from ..reporting import SILENT, Reporter
from .lulls import at_every_frame, telling_frames

_WINDOW = 40 * FPS
_OVERLAP = 8 * FPS


def solve(take: CalibratedTake, options: Options, reporter: Reporter = SILENT) -> Motion:
    """From a 60 Hz take of the six SITES."""
    height = options.height or take.height or DEFAULT_HEIGHT
    frames = telling_frames(take)
    estimate = at_every_frame(estimate_take(take[frames], height, options.model, reporter), frames)
    return ground_estimate(estimate, rest_offsets(height), options.flat_floor)


def estimate_take(
    take: CalibratedTake, height: float, model: str | Path | None = None, reporter: Reporter = SILENT
) -> Estimate:
    """Run the networks over a 60 Hz take of the six SITES, in overlapping windows that hand their state on.

    They also solve its mirror image, which they get wrong in other ways, and the two answers are averaged.
    """
    session = load_model("offline", model).session
    size = height / DEFAULT_HEIGHT
    direct, mirror = _Pass(session, size), _Pass(session, size)
    fade = ease(np.linspace(-0.5, 1.5, _OVERLAP))
    whole: list[Array] = []
    for start in range(0, max(len(take) - _OVERLAP, 1), _WINDOW - _OVERLAP):
        reporter.progress("Solving", start / len(take))
        window = take[start : start + _WINDOW]
        outputs = _mean(direct.run(window), mirror.run(window.mirrored()).mirrored())
        whole = whole or [np.empty((len(take), *output.shape[1:])) for output in outputs]
        for values, output in zip(whole, outputs, strict=True):
            before = values[start : start + _OVERLAP]
            if start and values is whole[0]:
                output[:_OVERLAP] = blend(before, output[:_OVERLAP], fade)
            elif start:
                output[:_OVERLAP] = (before.T * (1 - fade) + output[:_OVERLAP].T * fade).T
            values[start : start + len(window)] = output
    return Estimate(quaternions.normalize(whole[0]), *whole[1:]).scaled(size)


class _Pass:
    def __init__(self, session: InferenceSession, size: float) -> None:
        self._session, self._size = session, size
        self._memory = np.zeros(session.get_inputs()[-1].shape, np.float32)

    def run(self, window: CalibratedTake) -> Estimate:
        padded = np.minimum(np.arange(len(window) + -len(window) % STRIDE), len(window) - 1)
        signals = (window.orientation[padded], window.acceleration[padded], window.angular_velocity[padded])
        inputs = SignalConditioner(causal=False, size=self._size).feed(*signals)
        *outputs, self._memory = self._session.run(None, inputs._asdict() | {"memory": self._memory})
        return Estimate(*(output[: len(window)] for output in outputs))


def _mean(first: Estimate, second: Estimate) -> Estimate:
    sides = np.sign((first.rotations * second.rotations).sum(-1, keepdims=True))
    rotations = quaternions.normalize(first.rotations + sides * second.rotations)
    return Estimate(rotations, *((one + other) / 2 for one, other in zip(first[1:], second[1:], strict=True)))
