"""Turning the time stamps that a sensor's rows carry into the times at which it measured."""

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..reporting import Reporter
from .limits import MAX_SILENCE_S

# Seconds after which common clocks start again: 16 bits of milliseconds, 32 of microseconds, a day, 32 of milliseconds.
_USUAL_WRAPS = (2**16 / 1e3, 2**32 / 1e6, 86400.0, 2**32 / 1e3)
_JUMP_S = 2.0
_OUT_OF_LINE_S = 0.5
_STRAY_ROWS = 5
_STRAY_AFTER_S = 10.0


def steady_times(
    stamps: Array, values: Array, wrap: float | None, sensor: str, reporter: Reporter
) -> tuple[Array, Array]:
    """Which rows to keep, in order, and their strictly rising times.

    `stamps` (N,) are finite seconds in the file's order, on a clock that starts again after `wrap` seconds.
    `values` (N, k) tell a row that was sent twice from two that arrived together.
    """
    rows = np.arange(len(stamps))
    if np.count_nonzero(np.diff(stamps) < 0) > max(2, 0.3 * len(stamps)):  # sorted by something else
        rows = np.argsort(stamps, kind="stable")
    rows = rows[~_out_of_line(stamps[rows])]
    time = _unwrapped(stamps[rows], wrap)
    restarts = np.flatnonzero(np.diff(time) < -_JUMP_S)
    restart = time[restarts[0] : restarts[0] + 2] if len(restarts) else None
    order = np.argsort(time, kind="stable")
    kept = order[_without_strays(time[order])]
    if len(kept) < len(stamps):
        reporter.note(
            f"{sensor}: left out {len(stamps) - len(kept)} sample(s) whose time stamp is far from the others."
        )
    rows, time = rows[kept], time[kept]
    repeated = _repeats(time, values, rows)
    rows, time = rows[~repeated], time[~repeated]
    if restart is not None and _is_interleaved(rows):
        raise InputError(
            f"{sensor}: the time goes back from {restart[0]:.3f} s to {restart[1]:.3f} s, as after a restart or where "
            "two takes were joined. Split the log there."
        )
    _check_span(time, sensor)
    if _arrived_in_bursts(time):
        time = _evened(time)
    rising = np.diff(time, prepend=-np.inf) > 1e-6
    return rows[rising], time[rising]


def _out_of_line(stamps: Array) -> Array:
    """Stamps far from the middle of their neighbours. None of a rising series is, however long its gaps."""
    if len(stamps) < 3 or (np.diff(stamps) >= 0).all():
        return np.zeros(len(stamps), bool)
    padded = np.pad(stamps, _STRAY_ROWS, "edge")
    middle = np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * _STRAY_ROWS + 1), axis=1)
    # Beside a wrap the middle is a few samples off.
    return np.abs(stamps - middle) > max(_OUT_OF_LINE_S, 2 * _STRAY_ROWS * np.median(np.diff(stamps)))


def _unwrapped(stamps: Array, wrap: float | None) -> Array:
    steps = np.diff(stamps, prepend=stamps[:1])
    added = np.zeros(len(stamps))
    for period in _USUAL_WRAPS if wrap is None else (wrap,):
        slack = _JUMP_S / 4 if wrap is None else wrap / 4
        added[(np.abs(steps + period) < slack) & (stamps - steps < period)] = period
        added[(np.abs(steps - period) < min(slack, _JUMP_S)) & (np.cumsum(added) > 0)] = -period  # a late packet
    return stamps + np.cumsum(added)


def _without_strays(time: Array) -> slice:
    """The sorted `time` without a few samples that lie long before or after all the rest."""
    few = min(max(_STRAY_ROWS, len(time) // 1000), (len(time) - 1) // 3)
    steps = np.diff(time)
    breaks = np.flatnonzero(steps > max(_STRAY_AFTER_S, 50 * np.median(steps) if few else 0)) + 1
    return slice(max(breaks[breaks <= few], default=0), min(breaks[breaks >= len(time) - few], default=len(time)))


def _repeats(time: Array, values: Array, rows: Array) -> Array:
    """Rows that are copies of the one before, unless so many share a stamp that it must be their time of arrival."""
    repeated = np.zeros(len(time), bool)
    same_time = np.flatnonzero(np.diff(time) == 0) + 1
    copies = (values[rows[same_time]] == values[rows[same_time - 1]]).all(axis=1)
    if np.count_nonzero(~copies) < 0.02 * len(time):
        repeated[same_time] = True
    return repeated


def _is_interleaved(rows: Array) -> bool:
    """Whether sorting by time has shuffled two long runs of rows into each other."""
    return bool(np.count_nonzero(np.diff(rows) < -10 * _STRAY_ROWS) > 2 * _STRAY_ROWS)


def _check_span(time: Array, sensor: str) -> None:
    steps = np.diff(time)
    if len(steps) and steps.max() > MAX_SILENCE_S:
        jump = int(steps.argmax())
        raise InputError(
            f"{sensor}: the time jumps from {time[jump]:.6g} s to {time[jump + 1]:.6g} s, over the limit of "
            f"{MAX_SILENCE_S // 60} minutes with no sample. Check the time's unit, or split the log there."
        )
    if len(time) > 100 and time[-1] - time[0] < 1e-6:
        raise InputError(f"{sensor}: every row has the same time. A spreadsheet may have rounded it: use the original.")


def _pace(time: Array) -> tuple[int, float]:
    """A number of samples that spans a few seconds, and the usual seconds a sample over so many."""
    stride = min(256, len(time) // 6)
    spans = time[stride:] - time[:-stride]
    low, high = np.quantile(spans, [0.25, 0.75])
    return stride, float(spans[spans <= high + 1.5 * (high - low) + 1e-6].mean() / stride)


def _arrived_in_bursts(time: Array) -> bool:
    if len(time) < 20:
        return False
    steps = np.diff(time)
    return bool(np.mean(steps < 0.2 * _pace(time)[1]) > 0.05)


def _evened(arrival: Array) -> Array:
    """Times of measurement, from times of arrival. A sample is never early, so the promptest ones fix the clock.

    After a stall the samples catch up, and after a loss they do not: only the loss is left as a gap.
    """
    stride, period = _pace(arrival)
    ideal = np.arange(len(arrival)) * period
    delay = arrival - ideal
    reach = max(4, stride // 2)
    windows = np.lib.stride_tricks.sliding_window_view
    least = windows(np.pad(delay, (0, reach - 1), "edge"), reach).min(axis=1)
    return np.maximum.accumulate(ideal + least - np.arange(len(arrival)) * period / 2) + ideal / 2
