"""Putting a recording's sensors on one 60 Hz clock."""

import numpy as np

from ..arrays import Array
from ..body.sites import ALL_SITES
from ..body.skeleton import FPS
from ..errors import InputError
from ..limits import MAX_DURATION_S
from ..reporting import SILENT, Reporter
from .fusion import fuse, is_usable_field
from .recording import AlignedSensors, Recording, SensorStream
from .signals import Signal, sample_period, turn_rates

_PASS_BAND_HZ = 24
_FILTER_REACH = 4  # frames on each side
_MIN_FUSED_SAMPLES = 10


def align(recording: Recording, reporter: Reporter = SILENT, causal: bool = False) -> AlignedSensors:
    """The sensors that have a site, from the log's first sample to its last.

    Those with no orientation are fused; `causal` keeps that from using later samples.
    """
    placed = {stream.site: stream for stream in recording.streams if stream.site}
    sites = tuple(site for site in ALL_SITES if site in placed)
    if not sites:
        raise InputError("No sensor has a site. Give each one, with --sensor ID=SITE or in the Sensors panel.")
    streams = [placed[site] for site in sites]
    start = min(float(stream.time[0]) for stream in recording.streams)
    duration = max(float(stream.time[-1]) for stream in recording.streams) - start
    if duration > MAX_DURATION_S:
        raise InputError(f"The log lasts over {MAX_DURATION_S // 3600} hours. Check its time unit, or split the take.")
    times = start + np.arange(round(duration * FPS) + 1) / FPS

    orientation, acceleration, angular_velocity = (np.full((len(times), len(sites), n), np.nan) for n in (4, 3, 3))
    for column, stream in enumerate(streams):
        reporter.progress("Aligning", column / len(streams))
        force, turning = Signal.of(stream.time, stream.acceleration), Signal.of(stream.time, stream.angular_velocity)
        attitude = Signal.of(stream.time, stream.orientation) or _fused(stream, force, turning, causal, reporter)
        if attitude:
            orientation[:, column] = attitude.measured_at(times)
        if force:
            acceleration[:, column] = _band_limited(force, times)
        angular_velocity[:, column] = (
            _band_limited(turning, times) if turning else turn_rates(times, orientation[:, column])
        )
    reporter.progress("Aligning", 1)
    mountings = [stream.mounting for stream in streams if stream.mounting is not None]
    mounting = np.array(mountings) if len(mountings) == len(streams) else None
    return AlignedSensors(sites, start, orientation, acceleration, angular_velocity, mounting)


def _fused(
    stream: SensorStream, force: Signal | None, turning: Signal | None, causal: bool, reporter: Reporter
) -> Signal | None:
    if not force or not turning or len(turning.time) < _MIN_FUSED_SAMPLES:
        return None
    field = Signal.of(stream.time, stream.magnetic_field)
    if field and not is_usable_field(field):
        reporter.note(f"{stream.id}: the magnetic field's strength varies too much to steer by, so it is not used.")
        field = None
    return fuse(turning, force, field, causal)


def _band_limited(signal: Signal, times: Array) -> Array:
    """`signal` at the frame `times`, without what is too fast for them and would fold back as slow motion."""
    speed = 1 / (FPS * sample_period(signal.time))
    if not speed > 1.1:
        return signal.measured_at(times)
    factor = min(int(np.ceil(speed - 0.01)), 32)
    offsets = np.arange(-_FILTER_REACH * factor, _FILTER_REACH * factor + 1) / (FPS * factor)
    taps = np.sinc(2 * _PASS_BAND_HZ * offsets) * np.hamming(len(offsets))
    fine = signal.at(times[0] + offsets[0] + np.arange((len(times) - 1) * factor + len(taps)) / (FPS * factor))
    windows = np.lib.stride_tricks.sliding_window_view(fine, len(taps), axis=0)[::factor]
    return np.where(signal.covers(times)[:, None], np.einsum("nck,k->nc", windows, taps / taps.sum()), np.nan)
