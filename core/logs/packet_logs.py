"""Logs of a device's own packets: as raw bytes, or as JSON lines of hexadecimal with their times of arrival."""

import json
import re
from contextlib import suppress

import numpy as np

from ..devices.witmotion import WitMotionDecoder
from ..reporting import Reporter
from .captures import read_capture
from .raw_sensor import RawSensor
from .recording import QUANTITY_WIDTHS, SensorStream
from .sources import LogFile


def read_packets(file: LogFile, rate: float | None, reporter: Reporter) -> list[RawSensor]:
    return [_raw(stream, file, reporter) for stream in read_capture(file.whole(), file.path.stem, rate)]


def is_notification_log(head: bytes) -> bool:
    return head.startswith(b"{") and bool(re.search(rb'"hex": ?"5561', head))


def read_notifications(file: LogFile, reporter: Reporter) -> list[RawSensor]:
    """A WitMotion sensor's Bluetooth notifications, one {"hex": ..., "t": seconds} a line."""
    decoder = WitMotionDecoder(file.path.stem)
    rows = []
    for line in file.whole().splitlines():
        with suppress(ValueError, KeyError, TypeError, OverflowError, RecursionError):
            record = json.loads(line)
            arrival = float(record["t"])
            rows += [(arrival, *sample.row()) for sample in decoder.feed(bytes.fromhex(record["hex"]))]
    table = np.array(rows).reshape(-1, 1 + sum(QUANTITY_WIDTHS.values()))
    time, *quantities = np.split(table, np.cumsum([1, *QUANTITY_WIDTHS.values()])[:-1], axis=1)
    return [_raw(SensorStream(decoder.name, None, time[:, 0], *quantities), file, reporter)]


def _raw(stream: SensorStream, file: LogFile, reporter: Reporter) -> RawSensor:
    sensor = RawSensor(stream.id, [file.path.stem])
    for name in QUANTITY_WIDTHS:
        if (values := getattr(stream, name)) is not None:
            sensor.add("quaternion" if name == "orientation" else name, stream.time, values, reporter)
    return sensor
