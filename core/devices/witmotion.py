"""WitMotion: 11-byte serial packets, the 20- and 28-byte frames of the Bluetooth models, and WiFi records."""

import calendar
import math
import struct
from collections.abc import Mapping

from .decoder import FrameDecoder
from .sample import STANDARD_GRAVITY, Floats, Sample, from_euler, scaled

# What one count of each 16-bit value is worth.
ACCELERATION_STEP = 16 * STANDARD_GRAVITY / 32768
ANGULAR_VELOCITY_STEP = math.radians(2000) / 32768
DEGREE_STEP = 180 / 32768

TIME, ACCELERATION, ANGULAR_VELOCITY, ANGLES, MAGNETIC_FIELD, QUATERNION = 0x50, 0x51, 0x52, 0x53, 0x54, 0x59
_LAST_MEASUREMENT, _REGISTERS, _COMBINED, _COMBINED_REGISTERS = 0x5A, 0x5F, 0x61, 0x71
_COMBINED_HEADERS = (b"\x55\x61", b"\x55\x71")
_EMPTY_VOLTS, _FULL_VOLTS = 3.4, 4.1


class WitMotionDecoder(FrameDecoder):
    """One sensor on a serial port or an SD card, in either framing."""

    marker = b"\x55"
    # Unlock; send acceleration, angular velocity and angles; at 100 Hz. Unsaved, so gone at the next power-on.
    setup = tuple(map(bytes.fromhex, ("FFAA6988B5", "FFAA020E00", "FFAA6988B5", "FFAA030900")))

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self._run: dict[int, bytes] = {}
        self._previous_kind = 0
        self._final_kind = 0
        self._combined_length = 0

    def _frame_length(self, data: bytes, start: int) -> int:
        kind = data[start + 1]
        if TIME <= kind <= _REGISTERS:
            return 11 if data[start + 10] == sum(data[start : start + 10]) & 0xFF else 0
        if kind == _COMBINED:
            if not (self._in_step and self._combined_length):
                self._combined_length = _spacing(data, start)
            length = self._combined_length
        else:
            length = 20 if kind == _COMBINED_REGISTERS and self._in_step else 0
        if start + length > len(data):
            raise IndexError
        return length

    def _decode(self, message: bytes) -> None:
        kind = message[1]
        if kind == _COMBINED:
            time = _seconds(message[20:]) if len(message) == 28 else None
            self._emit(_sample(self.name, time, message[2:8], message[8:14], message[14:20]))
        elif kind <= _LAST_MEASUREMENT:
            # A sample is a run of rising kinds. Knowing where the last run ended saves waiting for the next to start.
            if kind <= self._previous_kind:
                self._final_kind = self._previous_kind
                self._finish_run()
            self._run[kind], self._previous_kind = message[2:10], kind
            if kind == self._final_kind >= ANGLES:
                self._finish_run()

    def _finish_run(self) -> None:
        run, self._run = self._run, {}
        if not run.keys() & {ANGULAR_VELOCITY, ANGLES, QUATERNION}:
            return
        time = _seconds(run[TIME]) if TIME in run else None
        sample = _sample(self.name, time, *map(run.get, (ACCELERATION, ANGULAR_VELOCITY, ANGLES, MAGNETIC_FIELD)))
        if QUATERNION in run:
            sample = sample._replace(orientation=scaled(struct.unpack("<4h", run[QUATERNION]), 1 / 32768))
        self._emit(sample)


class WitMotionWifiDecoder(FrameDecoder):
    marker = b"WT"

    def _frame_length(self, data: bytes, start: int) -> int:
        ends_line = data[start + 53] == 10 and data[start + 52] == 13
        return 54 if ends_line and data[start : start + 12].isalnum() else 0

    def _decode(self, message: bytes) -> None:
        sensor = message[:12].decode()
        time = _seconds(message[12:20])
        self._emit(_sample(sensor, time, message[20:26], message[26:32], message[38:44], message[32:38]))
        volts = struct.unpack_from("<h", message, 46)[0] / 100
        self.batteries[sensor] = (volts - _EMPTY_VOLTS) / (_FULL_VOLTS - _EMPTY_VOLTS)


def _spacing(data: bytes, start: int) -> int:
    """Combined frames have no checksum, so only the next two headers can prove one, and tell its length."""
    if start + 58 > len(data):
        raise IndexError
    follows = (n for n in (20, 28) if all(data.startswith(_COMBINED_HEADERS, start + k * n) for k in (1, 2)))
    return next(follows, 0)


def _sample(
    sensor: str,
    time: float | None,
    force: bytes | None,
    rate: bytes | None,
    angles: bytes | None,
    field: bytes | None = None,
) -> Sample:
    degrees = _triple(angles, DEGREE_STEP)
    return Sample(
        sensor,
        time,
        from_euler(*degrees) if degrees else None,
        _triple(force, ACCELERATION_STEP),
        _triple(rate, ANGULAR_VELOCITY_STEP),
        _triple(field, 1.0),
    )


def _triple(data: bytes | None, step: float) -> Floats | None:
    return scaled(struct.unpack_from("<3h", data), step) if data else None


def _seconds(data: bytes) -> float:
    """Since 1970. A clock that was never set counts from month 0."""
    year, month, day, hour, minute, second, milliseconds = struct.unpack("<6BH", data)
    return calendar.timegm((2000 + year, min(max(month, 1), 12), day, hour, minute, second)) + milliseconds / 1000
