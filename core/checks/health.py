"""Whether a sensor kept measuring: too slow, silent, frozen or saturated."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..logs.recording import SensorStream
from ..logs.signals import Signal, longest_bridged_gap, sample_period
from .problems import CORRECTED, STOP, WARNING, Problem

Span = tuple[float, float]

MIN_RATE_HZ = 20
GOOD_RATE_HZ = 38
LONGEST_DROPOUT_S = 10.0
_RAGGED_END_S = 1.0
_FROZEN_AFTER_S = 0.5
_UNCHANGED_AFTER_S = 3.0  # for one quantity alone, which may just have few digits
_CLEAR_TURN = np.radians(15)
_MAX_CLIPPED_SHARE = 0.02
# The quantity, its sensor, its unit, and a size below which no sensor's range ends.
_RANGES = (("acceleration", "accelerometer", "m/s²", 10.5), ("angular_velocity", "gyroscope", "rad/s", 0.2))


def lead_signal(stream: SensorStream) -> Signal | None:
    """The quantity that the sensor's orientation comes from, or failing that any."""
    quantities = (stream.orientation, stream.angular_velocity, stream.acceleration, stream.magnetic_field)
    return next(filter(None, (Signal.of(stream.time, values) for values in quantities)), None)


def gaps(stream: SensorStream, take: Span) -> list[Span]:
    """When the sensor was silent. Sensors start and stop a little apart, which does not count."""
    signal = lead_signal(stream)
    if not signal:
        return [take]
    time = signal.time
    inside = np.flatnonzero(np.diff(time) > longest_bridged_gap(time))
    early, late = (
        [span] if span[1] - span[0] > _RAGGED_END_S else [] for span in ((take[0], time[0]), (time[-1], take[1]))
    )
    return [*early, *zip(time[inside].tolist(), time[inside + 1].tolist(), strict=True), *late]


def check_rate(stream: SensorStream) -> Iterator[Problem]:
    signal = lead_signal(stream)
    if not signal or len(signal.time) < 3:
        return
    rate = 1 / sample_period(signal.time)
    # A slow sensor that is polled quickly repeats itself.
    fresh = signal.time[_changes(signal.values)]
    steps = np.diff(fresh)
    if len(steps) > 20 and (renewed := 1 / np.quantile(steps, 0.1)) < 0.6 * rate:
        rate = renewed
    if rate < GOOD_RATE_HZ:
        advice = "Set it to 60 Hz or more." if rate > 1 else "Check that the time is in seconds, not milliseconds."
        message = f"{stream.id} is too slow: its rate is {rate:.3g} Hz, so quick movements are lost. {advice}"
        yield Problem(stream.id, "slow", message, STOP if rate < MIN_RATE_HZ - 0.5 else WARNING)


def check_gaps(stream: SensorStream, take: Span, others: Sequence[SensorStream]) -> Iterator[Problem]:
    if spans := gaps(stream, take):
        # Where all are silent the recording was paused, and no movement is wrong.
        alone = [span for span in spans if any(_heard(other, span) for other in others)]
        severity = STOP if alone and _is_long(alone, take) else WARNING
        advice = "Check its battery and radio range." if severity == STOP else "The solver bridges that."
        yield Problem(stream.id, "gaps", f"{stream.id} has {_describe(spans, 'gap')}. {advice}", severity)
    elif (signal := lead_signal(stream)) and len(signal.time) > 50:
        lost = 1 - (len(signal.time) - 1) * sample_period(signal.time) / (signal.time[-1] - signal.time[0])
        if lost > 0.25:
            message = f"{stream.id} lost {lost:.0%} of its samples, in short gaps, which are filled in."
            yield Problem(stream.id, "gaps", message, WARNING)


def check_frozen(
    stream: SensorStream, take: Span, others: Sequence[SensorStream]
) -> tuple[SensorStream, list[Problem]]:
    """The stream with what it only repeated marked as not measured, and what was found."""
    problems = []
    if stream.orientation is not None and stream.angular_velocity is not None and not stream.angular_velocity.any():
        stream = replace(stream, angular_velocity=None)
        message = f"{stream.id}: the gyroscope is frozen at zero, so the orientation's own turning stands in for it."
        problems += [Problem(stream.id, "frozen", message, CORRECTED)] if _travel(stream, take) > _CLEAR_TURN else []
    frozen: dict[str, list[Span]] = {}
    for quantity in ("orientation", "acceleration", "angular_velocity"):
        signal = Signal.of(stream.time, getattr(stream, quantity))
        if spans := signal and [span for span in _repeats(signal) if _should_move(stream, span, others)]:
            frozen[quantity] = spans
    for quantity, spans in frozen.items():
        values = getattr(stream, quantity).copy()
        for start, end in np.searchsorted(stream.time, spans, "right"):
            values[start:end] = np.nan
        stream = replace(stream, **{quantity: values})
    if frozen:
        quantity, spans = next(iter(frozen.items()))
        severity = STOP if _is_long(spans, take) else WARNING
        advice = "Check its battery and wiring." if severity == STOP else "The solver bridges that."
        says = f"its {quantity.replace('_', ' ')} does not change for {_describe(spans, 'spell')}"
        problems.append(Problem(stream.id, "frozen", f"{stream.id} is frozen: {says}. {advice}", severity))
    elif _travel(stream, take) < np.radians(2) and _usual_travel(others, take) > 3 * _CLEAR_TURN:
        message = f"{stream.id} is frozen, or was not worn: it never turns, while the others do. Check it."
        problems.append(Problem(stream.id, "frozen", message))
    return stream, problems


def check_saturation(stream: SensorStream) -> Iterator[Problem]:
    for quantity, device, unit, least_range in _RANGES:
        signal = Signal.of(stream.time, getattr(stream, quantity))
        if not signal or (limit := np.abs(signal.values).max()) < least_range:
            continue
        at_limit = np.abs(signal.values) > 0.999 * limit
        # A peak is round; a range's end is flat, and is met again and again while the other axes move on.
        rows = np.flatnonzero(at_limit.any(axis=1))
        sizes = np.abs(signal.values[rows]).max(axis=1)
        distinct = rows[_changes(signal.values[rows])]
        if len(distinct) >= 4 and np.unique(sizes, return_counts=True)[1].max() >= max(4, len(rows) / 7):
            share = len(rows) / len(signal.time)
            message = (
                f"{stream.id}: the {device} is saturated: {len(rows)} samples ({share:.1%}) are clipped at "
                f"{limit:.3g} {unit}. Record with a wider range."
            )
            yield Problem(stream.id, "saturated", message, STOP if share > _MAX_CLIPPED_SHARE else WARNING)


def _changes(values: Array) -> Array:
    """Which rows differ from the one before. The first does."""
    return np.concatenate([[True], quaternions.length(np.diff(values, axis=0)) > 0])


def _repeats(signal: Signal) -> list[Span]:
    first = np.flatnonzero(_changes(signal.values))
    last = np.append(first[1:], len(signal.time)) - 1
    long = (signal.time[last] - signal.time[first] > _FROZEN_AFTER_S) & (last - first >= 5)
    return list(zip(signal.time[first[long]].tolist(), signal.time[last[long]].tolist(), strict=True))


def _should_move(stream: SensorStream, span: Span, others: Sequence[SensorStream]) -> bool:
    """Whether a value that stood still during `span` cannot simply have had nothing to report."""
    force = None if stream.acceleration is None else stream.acceleration[slice(*np.searchsorted(stream.time, span))]
    if force is not None and np.count_nonzero(_changes(force)) <= 2:  # a live accelerometer is never free of noise
        return max(_travel(stream, span), _usual_travel(others, span)) > _CLEAR_TURN
    if span[1] - span[0] < _UNCHANGED_AFTER_S:
        return False
    if force is None:
        return _usual_travel(others, span, 0.25) > _CLEAR_TURN
    return _travel(stream, span) > 2 * _CLEAR_TURN


def _usual_travel(streams: Sequence[SensorStream], span: Span, quantile: float = 0.5) -> float:
    return float(np.quantile([_travel(stream, span) for stream in streams], quantile)) if streams else 0.0


def _travel(stream: SensorStream, span: Span) -> float:
    """Radians of the furthest that the sensor turns during `span`, by its orientation or by the way gravity pulls."""
    start, end = np.searchsorted(stream.time, span)
    rows = slice(start, end + 1, max(1, (end - start) // 500))
    furthest = 0.0
    for values, factor in ((stream.orientation, 2), (stream.acceleration, 1)):
        signal = None if values is None else Signal.of(stream.time[rows], values[rows])
        if signal and (sizes := quaternions.length(signal.values)).all():
            cosines = np.abs(signal.values @ signal.values[0]) / (sizes * sizes[0])
            furthest = max(furthest, factor * np.arccos(min(cosines.min(), 1)))
    return furthest


def _heard(stream: SensorStream, span: Span) -> bool:
    start, end = np.searchsorted(stream.time, span)
    return bool(end - start > 10 * (span[1] - span[0]))


def _is_long(spans: Sequence[Span], take: Span) -> bool:
    lengths = [end - start for start, end in spans]
    return max(lengths) > LONGEST_DROPOUT_S or sum(lengths) > 0.4 * (take[1] - take[0])


def _describe(spans: Sequence[Span], noun: str) -> str:
    start, end = max(spans, key=lambda span: span[1] - span[0])
    longest = f"{end - start:.1f} s, from {start:.1f} s"
    total = sum(end - start for start, end in spans)
    return (
        f"a {noun} of {longest}"
        if len(spans) == 1
        else f"{len(spans)} {noun}s, {total:.1f} s in all, the longest {longest}"
    )
