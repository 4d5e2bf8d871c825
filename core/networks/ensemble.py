"""The orientation-only network over a whole take: once for each of several window sizes, then averaged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import make_interp_spline

from .. import quaternions
from ..arrays import Array
from ..biomechanics.model import LOWER, UPPER, mirrored_angles
from ..body.motion import OPPOSITE_SUPPORTS
from ..body.sites import SITES, opposite_site
from ..reporting import SILENT, Reporter
from .model_file import Model
from .orientation_inputs import OUTPUTS, WINDOW_FRAMES, orientation_features
from .signals import STRIDE

# Frames. Every second member sees the take in a mirror, which makes its errors differ more from the others'.
WINDOW_SIZES = (WINDOW_FRAMES, 150, 225, 600)
_STEPS_IN_A_CALL = 4000
_OPPOSITE_SITES = [SITES.index(opposite_site(site)) for site in SITES]
_SPLITS = np.cumsum(list(OUTPUTS.values()))


class Outputs(NamedTuple):
    """The members' mean of each of the OUTPUTS, (T, size)."""

    angles: Array
    pelvis_turn: Array
    velocity: Array
    stillness: Array
    clearance: Array
    climb: Array
    spread: Array
    """(T, 26) the members' standard deviation of each angle."""


def run_ensemble(
    orientation: Array, model: Model, window_sizes: Sequence[int] = WINDOW_SIZES, reporter: Reporter = SILENT
) -> Outputs:
    """From (T, 6, 4) orientations at 60 Hz, where any sensor but the pelvis may be NaN."""
    frames = len(orientation)
    total, squares = np.zeros((frames, _SPLITS[-1])), np.zeros((frames, len(LOWER)))
    for member, size in enumerate(window_sizes):
        reporter.progress("Estimating joint angles", member / len(window_sizes))
        # Members step through different frames, from before the take to after it so that no frame is extrapolated.
        steps = np.arange(-(member % STRIDE) - STRIDE, frames + 2 * STRIDE, STRIDE)
        run = _in_a_mirror if member % 2 else _in_windows
        outputs = run(orientation[steps.clip(0, frames - 1)], model, size // STRIDE)
        outputs = make_interp_spline(steps, outputs)(np.arange(frames))
        total += outputs
        squares += outputs[:, : len(LOWER)] ** 2
    angles, turn, velocity, stillness, clearance, climb = np.split(total / len(window_sizes), _SPLITS[:-1], 1)
    spread = np.sqrt(np.maximum(squares / len(window_sizes) - angles**2, 0))
    return Outputs(angles.clip(LOWER, UPPER), turn, velocity, stillness.clip(0, 1), clearance, climb, spread)


def _in_a_mirror(orientation: Array, model: Model, size: int) -> Array:
    outputs = _in_windows(quaternions.mirrored(orientation[:, _OPPOSITE_SITES]), model, size)
    angles, turn, velocity, stillness, clearance, climb = np.split(outputs, _SPLITS[:-1], 1)
    return np.hstack(
        [
            mirrored_angles(angles),
            turn * (1, -1, -1),
            velocity * (-1, 1, 1),
            stillness[:, OPPOSITE_SUPPORTS],
            clearance,
            climb,
        ]
    )


def _in_windows(orientation: Array, model: Model, size: int) -> Array:
    """The outputs side by side, from windows of `size` steps that overlap by half, each trusted most in its middle."""
    steps = len(orientation)
    size = min(size, steps)
    starts = np.unique(np.minimum(np.arange(0, steps, size // 2), steps - size))
    trust = np.hanning(size + 2)[1:-1, None]
    total, weight = np.zeros((steps, _SPLITS[-1])), np.zeros((steps, 1))
    for batch in np.array_split(starts, -(-len(starts) * size // _STEPS_IN_A_CALL)):
        features = orientation_features(orientation[batch[0] : batch[-1] + size])
        windows = sliding_window_view(features, size, 0)[batch - batch[0]].transpose(2, 0, 1)
        outputs = np.concatenate(model.session.run(None, {"features": np.ascontiguousarray(windows)}), 2)
        for start, output in zip(batch, outputs.swapaxes(0, 1), strict=True):
            total[start : start + size] += trust * output
            weight[start : start + size] += trust
    return total / weight
