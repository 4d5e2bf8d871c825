"""Binary logs, which hold what the device would have sent down its cable."""

import math
import re

import numpy as np

from ..arrays import Array
from ..devices.bno08x import RvcDecoder
from ..devices.decoder import Decoder
from ..devices.witmotion import WitMotionDecoder, WitMotionWifiDecoder
from ..devices.xbus import XbusDecoder
from ..devices.ximu3 import Ximu3Decoder
from ..errors import InputError
from .recording import QUANTITY_WIDTHS, SensorStream

# Each format's decoder, and bytes that any capture of it holds, which rule other files out quickly.
_FORMATS: dict[str, tuple[type[Decoder], bytes]] = {
    "Xsens Xbus capture": (XbusDecoder, rb"\xfa\xff\x36"),
    "WitMotion WiFi capture": (WitMotionWifiDecoder, rb"WT\w{10}.{40}\r\n"),
    "WitMotion binary log": (WitMotionDecoder, rb"\x55[\x51-\x61].{9,26}\x55[\x50-\x61]"),
    "BNO08x RVC capture": (RvcDecoder, rb"\xaa\xaa.{17}\xaa\xaa"),
    "x-IMU3 log": (Ximu3Decoder, rb"\n[\xc1\xc5\xc9\xcc\xd1\xd2]|\n[AEILQR], ?\d+,"),
}
_HEAD_BYTES = 2**16
_BLOCK_BYTES = 2**18


def capture_format(head: bytes) -> str | None:
    """The name of the format of a file that starts with `head`, if it is one of these."""
    for name, (decoder_type, telltale) in _FORMATS.items():
        if re.search(telltale, head, re.DOTALL) and (name == "x-IMU3 log" or not head.isascii()):
            decoder = decoder_type("")
            if len(decoder.feed(head[:_HEAD_BYTES])) > 2 * decoder.dropped:
                return name
    return None


def read_capture(data: bytes, name: str, rate: float | None) -> list[SensorStream]:
    """The sensors in a capture, with their own times. `name` is the id of a sensor that does not send one."""
    found = capture_format(data[:_HEAD_BYTES])
    if found is None:
        raise InputError(f"{name} holds no packets of a known device. Check that it is a sensor's log.")
    decoder = _FORMATS[found][0](name)
    blocks: dict[str, list[Array]] = {}
    for start in range(0, len(data), _BLOCK_BYTES):
        rows: dict[str, list[tuple[float, ...]]] = {}
        for sample in decoder.feed(data[start : start + _BLOCK_BYTES]):
            rows.setdefault(sample.sensor, []).append((math.nan if sample.time is None else sample.time, *sample.row()))
        for sensor, block in rows.items():
            blocks.setdefault(sensor, []).append(np.array(block))
    return [_stream(sensor, np.concatenate(parts), rate) for sensor, parts in blocks.items()]


def _stream(sensor: str, table: Array, rate: float | None) -> SensorStream:
    timed = np.isfinite(table[:, 0])
    if timed.mean() > 0.5:
        table = table[timed]
    elif rate:
        table[:, 0] = np.arange(len(table)) / rate
    else:
        raise InputError(f"{sensor} was logged with no clock. Give its sample rate, with --rate or in the panel.")
    parts = np.split(table[:, 1:], np.cumsum(list(QUANTITY_WIDTHS.values()))[:-1], axis=1)
    parts[0] /= np.linalg.norm(parts[0], axis=1, keepdims=True)
    return SensorStream(sensor, None, table[:, 0], *(None if np.isnan(part).all() else part for part in parts))
