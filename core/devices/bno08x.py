"""BNO08x boards in UART-RVC mode."""

import struct
from collections.abc import Mapping

from .decoder import FrameDecoder, Unwrapper
from .sample import STANDARD_GRAVITY, Sample, from_euler, scaled

RATE = 100


class RvcDecoder(FrameDecoder):
    marker = b"\xaa\xaa"

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self._counter = Unwrapper(256)
        self._yaw_sign = -1 if self.options.get("yaw") == "flip" else 1

    def _frame_length(self, data: bytes, start: int) -> int:
        return 19 if data[start + 18] == sum(data[start + 2 : start + 18]) & 0xFF else 0

    def _decode(self, message: bytes) -> None:
        counter, yaw, pitch, roll, *milli_g = struct.unpack_from("<B6h", message, 2)
        # The packet's own gravity shows the order to be Rz(yaw) Rx(pitch) Ry(roll), whatever the data sheet says.
        # That is the usual order seen from axes a quarter turn about Z away.
        w, x, y, z = from_euler(roll / 100, -pitch / 100, self._yaw_sign * yaw / 100)
        force = scaled(tuple(milli_g), STANDARD_GRAVITY / 1000)
        self._emit(Sample(self.name, self._counter(counter) / RATE, (w, -y, x, z), force))
