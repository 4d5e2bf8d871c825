"""A calibrated take at the solvers' rate."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .. import quaternions
from ..arrays import Array
from ..calibration.take import CalibratedTake


def resampled_take(take: CalibratedTake, fps: float) -> CalibratedTake:
    """Starts with the take's first frame and lasts as long. A gap stays a gap."""
    if abs(take.fps - fps) < 1e-3:
        return take
    step = take.fps / fps
    position = np.arange(int((len(take) - 1) / step + 1e-6) + 1) * step
    before = position.astype(int)
    after, fraction = np.minimum(before + 1, len(take) - 1), (position - before)[:, None]

    def vectors(values: Array) -> Array:
        if step > 1:  # so that impacts do not alias
            values = gaussian_filter1d(values, 0.4 * np.sqrt(step**2 - 1), axis=0, mode="nearest")
        return values[before] + (values[after] - values[before]) * fraction[..., None]

    return replace(
        take,
        fps=fps,
        orientation=quaternions.slerp(take.orientation[before], take.orientation[after], fraction),
        acceleration=vectors(take.acceleration),
        angular_velocity=vectors(take.angular_velocity),
    )
