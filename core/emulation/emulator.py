"""Turns a log into the packets that a set of devices would send, and says when. Touches no port and no clock."""

import heapq
import random
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..errors import InputError
from ..logs.recording import Recording, SensorStream
from ..logs.recording_csv import row_values
from ..logs.signals import Signal, turn_rates
from . import boards
from .slimevr import SlimeVrBoard

DEVICES: dict[str, type[boards.Board]] = {
    "text": boards.TextBoard,
    "slimevr": SlimeVrBoard,
    "witmotion": boards.WitMotionBoard,
    "witmotion-ble": boards.WitMotionBluetoothBoard,
    "witmotion-wifi": boards.WitMotionWifiBoard,
    "ximu3": boards.Ximu3Board,
    "xsens": boards.XsensBoard,
    "bno08x": boards.Bno08xBoard,
    "dot": boards.DotBridge,
}
FAULTS = {
    "loss": "a tenth of the samples never arrive",
    "weak-link": "the second sensor loses half of its samples",
    "reorder": "a twentieth of the packets are up to 30 ms late",
    "stalls": "every few seconds a board holds its packets back for 240 ms",
    "skew": "each sensor has an unrelated clock, up to 200 ppm fast or slow",
    "wrap": "the clocks wrap a third of the way through",
    "drift": "each sensor has its own heading, which drifts by up to 1° a minute",
    "reboot": "halfway through, the first sensor restarts, at a new address and with its clock at zero",
    "unplug": "three quarters of the way through, the last board is disconnected for 2 s",
    "mid-packet": "each connection starts in the middle of a packet",
    "factory-rate": "10 samples a second",
}
_OUTAGE_S = 2.0
_STALL_S = 0.24


class Packet(NamedTuple):
    time: float
    """Seconds from the start."""
    board: int
    data: bytes | None
    """None when the board's connection goes down. The next packet opens a new one."""


class _Timeline(NamedTuple):
    """The samples of one sensor that reach its board."""

    time: Array
    clock: Array
    values: Array


class Emulator:
    def __init__(
        self, device: str, log: Recording, faults: Collection[str] = (), seed: int = 0, acceleration_offset: int = 0
    ) -> None:
        kind = DEVICES[device]
        names = [stream.site or stream.id for stream in log.streams]
        self.boards = [
            kind(number, names[first : first + kind.capacity])
            for number, first in enumerate(range(0, len(names), kind.capacity))
        ]
        for board in self.boards:
            if isinstance(board, SlimeVrBoard):
                board.acceleration_offset = acceleration_offset
        self._kind, self._faults, self._random = kind, faults, random.Random(seed)
        self._start = min(float(stream.time[0]) for stream in log.streams)
        self.duration = max(float(stream.time[-1]) for stream in log.streams) - self._start
        self._reboot_time, self._unplug_time = self.duration / 2, self.duration * 3 / 4
        rng = np.random.default_rng(seed)
        self._timelines = [self._timeline(index, stream, rng) for index, stream in enumerate(log.streams)]

    def packets(self) -> Iterator[Packet]:
        """In order of time. Each is made only when it is asked for, so boards react to what they hear meanwhile."""
        late: list[tuple[float, int, Packet]] = []
        for order, packet in enumerate(self._punctual_packets()):
            now = packet.time
            if packet.data is not None:
                packet = packet._replace(time=self._delayed(packet))
            heapq.heappush(late, (packet.time, order, packet))
            while late and late[0][0] <= now:
                yield heapq.heappop(late)[2]
        yield from (packet for _, _, packet in sorted(late))

    def _punctual_packets(self) -> Iterator[Packet]:
        outages = [(self._reboot_time, 0)] if "reboot" in self._faults else []
        outages += [(self._unplug_time, len(self.boards) - 1)] if "unplug" in self._faults else []
        joining = set(range(len(self.boards)))
        for time, sensor, clock, values in heapq.merge(*map(self._samples, range(len(self._timelines)))):
            if outages and time >= outages[0][0]:
                when, number = outages.pop(0)
                if when == self._reboot_time:
                    self.boards[number].restart()
                joining.add(number)
                yield Packet(time, number, None)
            number, slot = divmod(sensor, self._kind.capacity)
            for data in self.boards[number].encode(slot, clock, values):
                cut = number in joining and "mid-packet" in self._faults
                joining.discard(number)
                yield Packet(time, number, data[len(data) // 2 :] if cut else data)

    def _samples(self, sensor: int) -> Iterator[tuple[float, int, float, tuple[float, ...]]]:
        for time, clock, values in zip(*self._timelines[sensor], strict=True):
            yield float(time), sensor, float(clock), tuple(values.tolist())

    def _delayed(self, packet: Packet) -> float:
        time = packet.time
        if "stalls" in self._faults:
            time += max(_STALL_S - (time + 1) % (3 + packet.board / 3), 0)
            time = round(time, 6)  # the same instant for all that were held back, which keeps their order
        if "reorder" in self._faults and self._random.random() < 0.05:
            time += self._random.uniform(0, 0.03)
        return time

    def _timeline(self, sensor: int, stream: SensorStream, rng: np.random.Generator) -> _Timeline:
        faults, number = self._faults, sensor // self._kind.capacity
        speed = 1 + rng.uniform(-200e-6, 200e-6) * ("skew" in faults)
        rate = 10 if "factory-rate" in faults else self._kind.rate
        if rate:
            time = np.arange(int(self.duration * rate * speed) + 1) / (rate * speed)
            readings, epoch = _resampled(stream, self._start + time), 0.0
        else:
            time, readings, epoch = stream.time - self._start, row_values(stream), self._start
        if "wrap" in faults and self._kind.clock_period:
            epoch = self._kind.clock_period - round(self.duration / 3) - sensor * ("skew" in faults)
        elif "skew" in faults:
            epoch = float(rng.integers(4000))
        clock = epoch + time * speed

        kept = rng.random(len(time)) >= (0.5 if "weak-link" in faults and sensor == 1 else 0.1 * ("loss" in faults))
        heading = rng.uniform(-np.pi, np.pi) + np.radians(rng.uniform(-1, 1)) * time / 60
        if "reboot" in faults and number == 0 and (sensor == 0 or self._kind is SlimeVrBoard):
            after = time >= self._reboot_time
            kept &= ~after | (time >= self._reboot_time + _OUTAGE_S)
            clock[after] -= clock[after & kept][:1].sum()
            heading[after] += rng.uniform(-np.pi, np.pi)
        if "unplug" in faults and number == len(self.boards) - 1:
            kept &= (time < self._unplug_time) | (time >= self._unplug_time + _OUTAGE_S)
        if "drift" in faults:
            turned = quaternions.multiply(quaternions.about("z", heading), readings[:, boards.ORIENTATION])
            readings[:, boards.ORIENTATION] = turned
        return _Timeline(time[kept], clock[kept], self.boards[number].prepare(readings)[kept])


def _resampled(stream: SensorStream, times: Array) -> Array:
    """(N, 13) readings at `times`."""
    orientation, force, turn_rate = (
        Signal.of(stream.time, values) for values in (stream.orientation, stream.acceleration, stream.angular_velocity)
    )
    if not orientation or not force:
        raise InputError(f"{stream.id} lacks orientation or acceleration, which this device sends. Emulate 'text'.")
    attitude = orientation.at(times)
    turning = turn_rate.at(times) if turn_rate else turn_rates(times, attitude)
    return np.hstack([attitude, force.at(times), turning, np.zeros((len(times), 3))])
