"""What all protocols share: bytes go in, in pieces of any size, and samples come out."""

import struct
from collections.abc import Mapping
from typing import ClassVar

from .sample import Sample

_LONGEST_LINE = 4096


class Decoder:
    """Decodes what one device sends. Malformed input is counted in `dropped`, and never raises."""

    setup: ClassVar[tuple[bytes, ...]] = ()
    """Commands that make the device send what is needed. They change its settings, so are sent only on request."""
    greeting: ClassVar[bytes] = b""
    """What asks the device to start sending, and changes nothing."""
    shares_clocks: ClassVar[bool] = False
    """Whether sensors whose times agree are likely to be on one clock."""
    skips_samples: ClassVar[bool] = False
    """Whether a pause in samples that carry no time means that some were left out, and not that they are late."""

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        self.name = name
        """The sensor's id, in protocols that send none."""
        self.options = options or {}
        self.dropped = 0
        self.replies: list[bytes] = []
        """To be sent to the device, and then cleared."""
        self.batteries: dict[str, float] = {}
        """Charge of each sensor, from 0 to 1."""
        self.sites: dict[str, str] = {}
        """Where the device says that its sensors are worn."""
        self._samples: list[Sample] = []

    def feed(self, data: bytes) -> list[Sample]:
        """The samples that `data` completes."""
        self._consume(data)
        samples, self._samples = self._samples, []
        return samples

    def feed_datagram(self, data: bytes) -> list[Sample]:
        """Like `feed`, for data that ends where a message does."""
        return self.feed(data)

    def tick(self, now: float) -> list[Sample]:
        """Let time pass. Returns the samples that the device's silence stands for."""
        return []

    def _consume(self, data: bytes) -> None:
        self._try(data)

    def _decode(self, message: bytes) -> None:
        """Take in one whole message, or raise ValueError, IndexError or struct.error."""
        raise NotImplementedError

    def _try(self, message: bytes) -> None:
        try:
            self._decode(message)
        except (ValueError, IndexError, struct.error):
            self.dropped += 1

    def _emit(self, sample: Sample) -> None:
        if sample.is_usable():
            self._samples.append(sample)
        else:
            self.dropped += 1


class LineDecoder(Decoder):
    """For messages that end in a line feed."""

    _rest = b""

    def feed_datagram(self, data: bytes) -> list[Sample]:
        return self.feed(data + b"\n")

    def _consume(self, data: bytes) -> None:
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in filter(None, lines):
            self._try(line)
        if len(self._rest) > _LONGEST_LINE:
            self._rest = b""
            self.dropped += 1


class FrameDecoder(Decoder):
    """For messages that start with a marker, which can also occur inside them."""

    marker: ClassVar[bytes]
    _rest = b""
    _in_step = False

    def _frame_length(self, data: bytes, start: int) -> int:
        """Length of the frame at `start`, or 0 if there is none. Raises IndexError if more data must come first."""
        raise NotImplementedError

    def _consume(self, data: bytes) -> None:
        data, position = self._rest + data, 0
        while len(data) - position >= len(self.marker):
            try:
                length = self._frame_length(data, position) if data.startswith(self.marker, position) else 0
            except IndexError:
                break
            if length:
                self._try(data[position : position + length])
                position += length
            else:
                self.dropped += self._in_step or not self.dropped
                found = data.find(self.marker, position + 1)
                position = found if found >= 0 else len(data) - len(self.marker) + 1
            self._in_step = bool(length)
        self._rest = data[position:]


class Unwrapper:
    """Turns a counter that wraps at `period` into one that does not. A late value may step back."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._last: float | None = None

    def __call__(self, value: float) -> float:
        if self._last is not None:
            value += self._period * round((self._last - value) / self._period)
        self._last = value
        return value
