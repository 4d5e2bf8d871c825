"""Line charts over time, as SVG text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from .arrays import Array

COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # told apart by the colour-blind too
_LEFT, _TOP, _RIGHT, _BOTTOM = 38, 20, 12, 20  # pixels round each chart


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    times: Array
    """(T,) seconds, rising."""
    lines: Mapping[str, Array]
    """(T,) values by label. NaN is a gap."""
    spans: Sequence[tuple[float, float]] = ()
    """Stretches of time to shade."""
    note: str = ""
    gaps: Sequence[tuple[float, float]] = ()
    """Stretches of time to shade in red."""


def charts_svg(charts: Sequence[Chart], columns: int = 1, width: int = 960, row_height: int = 120) -> str:
    """The charts in a grid, row by row."""
    height = -(-len(charts) // columns) * row_height
    cell_width = width // columns
    cells = (
        f'<g transform="translate({index % columns * cell_width + _LEFT},{index // columns * row_height + _TOP})">'
        f"{_draw(chart, cell_width - _LEFT - _RIGHT, row_height - _TOP - _BOTTOM)}</g>\n"
        for index, chart in enumerate(charts)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" '
        f'font-size="10">\n<rect width="{width}" height="{height}" fill="white"/>\n{"".join(cells)}</svg>\n'
    )


def _draw(chart: Chart, width: int, height: int) -> str:
    lines = {label: _thinned(chart.times, values, width) for label, values in chart.lines.items()}
    start, end = _extent(chart.times)
    low, high = _extent(np.concatenate([[], *(values for _, values in lines.values())]))

    def across(time: Array) -> Array:
        return np.interp(time, (start, end), (0, width))

    def down(value: Array) -> Array:
        return np.interp(value, (low, high), (height - 2, 2))

    parts = [
        f'<rect x="{left:.1f}" width="{right - left:.1f}" height="{height}" fill="{shade}"/>'
        for spans, shade in ((chart.spans, "#fdf0c2"), (chart.gaps, "#f8c8c8"))
        for left, right in across(np.reshape(spans, (-1, 2)))
    ]
    for tick in _ticks(low, high, height / 25):
        parts.append(f'<path d="M0 {down(tick):.1f}h{width}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="-4" y="{down(tick) + 3:.1f}" text-anchor="end">{tick:g}</text>')
    for tick in _ticks(start, end, width / 60):
        parts.append(f'<text x="{across(tick):.1f}" y="{height + 12}" text-anchor="middle">{tick:.10g} s</text>')
    legend = ""
    for index, (label, (times, values)) in enumerate(lines.items()):
        colour = COLOURS[index % len(COLOURS)]
        parts.append(f'<path d="{_path(across(times), down(values))}" fill="none" stroke="{colour}"/>')
        legend += f' <tspan fill="{colour}">{escape(label)}</tspan>'
    parts.append(f'<rect width="{width}" height="{height}" fill="none" stroke="#999"/>')
    parts.append(f'<text y="-5"><tspan font-weight="bold">{escape(chart.title)}</tspan> {escape(chart.note)}</text>')
    parts.append(f'<text x="{width}" y="-5" text-anchor="end">{legend}</text>')
    return "".join(parts)


def _thinned(times: Array, values: Array, width: int) -> tuple[Array, Array]:
    """The least and the greatest value in each half pixel, if there are more values than that."""
    if len(times) <= 4 * width:
        return times, values
    starts = np.linspace(0, len(times), 2 * width, endpoint=False).astype(int)
    extremes = np.stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)], 1)
    return np.repeat(times[starts], 2), extremes.ravel()


def _extent(values: Array) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    return (low, high) if high - low > 1e-3 else (low - 1, high + 1)


def _ticks(low: float, high: float, most: float) -> Array:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = (high - low) / max(most, 2)
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[np.abs(np.log(steps / rough)).argmin()]
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0  # adding zero turns -0 into 0


def _path(x: Array, y: Array) -> str:
    drawn = np.isfinite(x + y)
    commands = np.where(np.diff(drawn, prepend=False), "M", "L")
    return "".join(f"{c}{a:.1f} {b:.1f}" for c, a, b in zip(commands[drawn], x[drawn], y[drawn], strict=True))
