"""A picture of a log: each sensor's signals, its gaps, and the calibration window."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..logs.recording import SensorStream
from ..plots import Chart, charts_svg
from .health import gaps
from .inspection import Inspection
from .recording import span_of

_CHARTS = (("orientation", "wxyz", ""), ("acceleration", "xyz", ", m/s²"), ("angular_velocity", "xyz", ", rad/s"))


def inspection_svg(inspection: Inspection) -> str:
    """One row of charts for each sensor."""
    take = span_of(inspection.recording)
    window = [inspection.window] if inspection.window else []
    charts = []
    for stream in inspection.recording.streams:
        silent = gaps(stream, take)
        # A missing value in each gap breaks the lines, and one at each end gives every chart the same time axis.
        breaks = np.array([take[0], *np.mean(np.reshape(silent, (-1, 2)), axis=1), take[1]])
        places = np.searchsorted(stream.time, breaks)
        places[-1] = len(stream.time)
        times = np.insert(stream.time, places, breaks)
        for quantity, axes, unit in _CHARTS:
            values = _drawn(stream, quantity)
            lines = {} if values is None else dict(zip(axes, np.insert(values, places, np.nan, 0).T, strict=True))
            title = f"{(stream.site or stream.id)[:24]}: {quantity.replace('_', ' ')}{unit}"
            note = "not measured" if values is None else ""
            if quantity == "orientation":
                note += f" (yellow: {inspection.pose})" * bool(window) + " (red: gaps)" * bool(silent)
            charts.append(Chart(title, times, lines, window, note, gaps=silent))
    return charts_svg(charts, columns=len(_CHARTS), width=1440)


def _drawn(stream: SensorStream, quantity: str) -> Array | None:
    values = getattr(stream, quantity)
    return quaternions.continuous(values) if quantity == "orientation" and values is not None else values
