"""Orientation, sample by sample, for sensors that do not report one."""

import numpy as np
import vqf

from ..devices.sample import Floats, Sample
from ..logs.fusion import is_usable_field
from ..logs.signals import BRIDGED_GAP_S, Signal, sample_period

_WARM_UP_SAMPLES = 16


class LiveFusion:
    """VQF takes even steps, so it starts once the first samples have shown the sensor's rate."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._fields: list[Floats] = []
        self._filter: vqf.VQF | None = None
        self._period = self._time = 0.0
        self._steers_by_field = False

    def orientation(self, sample: Sample, time: float) -> Floats | None:
        """Sensor to a Z-up world, for a sample with acceleration and angular velocity."""
        if self._filter is None:
            self._warm_up(sample, time)
            return None
        if time > self._time:
            # A lost sample's turn is made up for by repeating this one, unless there was a real outage.
            elapsed, self._time = time - self._time, time
            steps = max(round(elapsed / self._period), 1) if elapsed < BRIDGED_GAP_S else 1
            field = np.array(sample.magnetic_field) if self._steers_by_field and sample.magnetic_field else None
            for _ in range(steps):
                self._filter.update(np.array(sample.angular_velocity), np.array(sample.acceleration), field)
        return tuple((self._filter.getQuat9D() if self._steers_by_field else self._filter.getQuat6D()).tolist())

    def _warm_up(self, sample: Sample, time: float) -> None:
        if self._times and time <= self._time:
            return
        self._time = time
        self._times.append(time)
        self._fields += [sample.magnetic_field] if sample.magnetic_field else []
        if len(self._times) == _WARM_UP_SAMPLES:
            self._period = max(sample_period(np.array(self._times)), 1e-4)
            self._filter = vqf.VQF(self._period)
            fields = np.array(self._fields)
            self._steers_by_field = bool(self._fields) and is_usable_field(Signal(np.arange(len(fields)), fields))
