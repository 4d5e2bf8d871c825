"""Movella DOT sensors, through a program that forwards their Bluetooth data as datagrams."""

import struct
from collections import defaultdict
from collections.abc import Mapping

from ..body.sites import SITES
from .decoder import Decoder, Unwrapper
from .sample import Sample, is_rotation, specific_force

CLOCK_PERIOD_S = 2**32 / 1e6


class DotBridgeDecoder(Decoder):
    """For n sensors, a datagram is 8n floats: n times, n quaternions, and n gravity-free world accelerations."""

    shares_clocks = True

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self._clocks: dict[str, Unwrapper] = defaultdict(lambda: Unwrapper(CLOCK_PERIOD_S))
        self._stamps: dict[str, float] = {}

    def _decode(self, message: bytes) -> None:
        count = len(message) // 32
        values = struct.unpack(f"<{8 * max(count, 1)}f", message)
        for index, stamp in enumerate(values[:count]):
            sensor = f"dot-{index}"
            orientation = values[count + 4 * index : count + 4 * index + 4]
            if not (is_rotation(orientation) and abs(stamp) < 1e9):
                self.dropped += 1
            elif stamp != self._stamps.get(sensor):  # a sensor with nothing new is repeated
                self._stamps[sensor] = stamp
                force = specific_force(orientation, world=values[5 * count + 3 * index : 5 * count + 3 * index + 3])
                self._emit(Sample(sensor, self._clocks[sensor](stamp), orientation, force))
                if count == len(SITES):
                    self.sites[sensor] = SITES[index]
