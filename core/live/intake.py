"""From bytes on any link to samples of known sensors, on the session's clock."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ..devices.decoder import Decoder
from ..devices.sample import Sample
from ..devices.slimevr import SlimeVrDecoder
from .acceleration_axes import AccelerationAxes, turned
from .clocks import SessionClock
from .links import Arrival, Link, Peer
from .sensors import SILENT_S, Roster, Sensor

_MAX_DEVICES = 256
_LONGEST_BANNER = 2000
_FIRST_PROTOCOL_WITH_TURNED_ACCELERATION = 22


@dataclass
class _Device:
    link: Link
    peer: Peer
    decoder: Decoder
    carries_worn_sensor: bool = False
    bytes_since_sample: int = 0


class Intake:
    def __init__(self, roster: Roster, on_sample: Callable[[Sample, float], None]) -> None:
        self.axes = AccelerationAxes()
        self.malformed = 0
        self.strays = 0
        """Packets and samples from devices that are not paired."""
        self.button_presses = 0
        self._roster, self._on_sample = roster, on_sample
        self._clock = SessionClock()
        self._devices: dict[tuple[Link, Peer], _Device] = {}

    def receive(self, arrival: Arrival) -> None:
        link, peer, data, now = arrival
        if data is None:
            self._reconnected(link)
            return
        device = self._devices.get((link, peer)) or self._meet(link, peer)
        decoder = device.decoder
        samples = decoder.feed_datagram(data) if peer else decoder.feed(data)
        device.bytes_since_sample = 0 if samples else device.bytes_since_sample + len(data)
        self.malformed, decoder.dropped = self.malformed + decoder.dropped, 0
        if isinstance(decoder, SlimeVrDecoder):
            if self._is_strange_board(decoder):
                self.strays += 1
                del self._devices[link, peer]
                return
            self.button_presses, decoder.button_presses = self.button_presses + decoder.button_presses, 0
        self._take(device, samples, now)

    def tick(self, now: float) -> None:
        for device in self._devices.values():
            self._take(device, device.decoder.tick(now), now)

    def problems(self) -> list[str]:
        return [
            f"{device.decoder.name} sends data that is not understood. Check the baud rate and the kind of device."
            for device in self._devices.values()
            if not device.peer and device.bytes_since_sample > _LONGEST_BANNER
        ]

    def _meet(self, link: Link, peer: Peer) -> _Device:
        if len(self._devices) >= _MAX_DEVICES:
            del self._devices[min(self._devices, key=lambda key: self._devices[key].carries_worn_sensor)]
        address = link.address
        if peer and address.endpoint:
            name = f"{peer[0]}:{address.endpoint[1]}"
        else:
            name = re.split(r"[/\\]", address.serial_port or "")[-1]
        self._devices[link, peer] = _Device(link, peer, address.decoder(name, address.options))
        return self._devices[link, peer]

    def _reconnected(self, link: Link) -> None:
        self._devices.pop((link, None), None)
        for sensor in self._roster.sensors.values():
            if sensor.origin == (link, None):
                self._clock.forget(sensor.name)

    def _is_strange_board(self, decoder: SlimeVrDecoder) -> bool:
        """Such a board gets no answer, so it stays free to attach to its own server."""
        roster = self._roster
        return roster.is_paired and not any(name.startswith(f"{decoder.board}/") for name in roster.sites)

    def _take(self, device: _Device, samples: list[Sample], now: float) -> None:
        decoder = device.decoder
        while decoder.replies:
            device.link.send(device.peer, decoder.replies.pop(0))
        if not samples:
            return
        behind = Counter([sample.sensor for sample in samples if sample.time is None])
        for sample in samples:
            sensor = self._sensor(device, sample.sensor, now)
            if sensor is None:
                self.strays += 1
                continue
            if sample.time is not None:
                time = self._clock.stamped(sensor.name, sample.time, now, decoder.shares_clocks)
            else:
                behind[sensor.name] -= 1
                time = self._clock.unstamped(sensor.name, now, behind[sensor.name], decoder.skips_samples)
            if isinstance(decoder, SlimeVrDecoder):
                sample = self._with_true_axes(sample, time, decoder)
            if math.isfinite(charge := decoder.batteries.get(sensor.name, math.nan)):
                sensor.battery = min(max(charge, 0), 1)
            sensor.hear(sample, time, now, may_repeat=decoder.skips_samples)
            self._on_sample(sample, time)

    def _sensor(self, device: _Device, name: str, now: float) -> Sensor | None:
        """The sensor of that name, unless the device is not the one that it belongs to."""
        roster, origin = self._roster, (device.link, device.peer and device.peer[0])
        is_known = name in roster.sensors or name in roster.sites or device.carries_worn_sensor or not device.peer
        if roster.is_paired and not is_known:
            return None
        sensor = roster.sensors.get(name) or roster.admit(name, origin, now)
        if sensor is None or (sensor.origin != origin and now - sensor.heard < SILENT_S):
            return None
        sensor.origin = origin
        if name not in roster.sites:
            roster.suggest(name, device.link.address.options.get("site") or device.decoder.sites.get(name))
        device.carries_worn_sensor |= name in roster.sites
        return sensor

    def _with_true_axes(self, sample: Sample, time: float, decoder: SlimeVrDecoder) -> Sample:
        if "offset" in decoder.options:
            return turned(sample, int(decoder.options["offset"]) // 90)
        first_guess = 0 if decoder.protocol >= _FIRST_PROTOCOL_WITH_TURNED_ACCELERATION else 3
        return self.axes.corrected(sample, time, decoder.build, first_guess)
