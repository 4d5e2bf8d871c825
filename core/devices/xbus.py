"""Xsens MTi: MTData2 messages in Xbus frames."""

import struct
from collections.abc import Mapping

from .decoder import FrameDecoder, Unwrapper
from .sample import Floats, Sample, from_euler, from_matrix, from_north_east_down, is_rotation, specific_force

MEASUREMENT, GO_TO_MEASUREMENT, GO_TO_CONFIG, SET_OUTPUTS = 0x36, 0x10, 0x30, 0xC0
COUNTER, FINE_TIME, QUATERNION, ACCELERATION, ANGULAR_VELOCITY = 0x1020, 0x1060, 0x2010, 0x4020, 0x8020
_MATRIX, _EULER, _FREE_ACCELERATION, _MAGNETIC_FIELD = 0x2020, 0x2030, 0x4030, 0xC020
_SIZES = {QUATERNION: 4, _MATRIX: 9} | dict.fromkeys(
    (_EULER, ACCELERATION, _FREE_ACCELERATION, ANGULAR_VELOCITY, _MAGNETIC_FIELD), 3
)
TICKS_PER_SECOND = 10_000
_NORTH_EAST_DOWN = 0x4
_LONGEST_PAYLOAD = 2048


def frame(message: int, payload: bytes = b"") -> bytes:
    """An Xbus frame around up to 254 bytes."""
    body = bytes([0xFF, message, len(payload)]) + payload
    return b"\xfa" + body + bytes([-sum(body) & 0xFF])


_OUTPUTS = (COUNTER, 0xFFFF, FINE_TIME, 0xFFFF, QUATERNION, 100, ACCELERATION, 100, ANGULAR_VELOCITY, 100)


class XbusDecoder(FrameDecoder):
    marker = b"\xfa\xff"
    setup = (frame(GO_TO_CONFIG), frame(SET_OUTPUTS, struct.pack(">10H", *_OUTPUTS)))
    greeting = frame(GO_TO_MEASUREMENT)

    def __init__(self, name: str, options: Mapping[str, str] | None = None) -> None:
        super().__init__(name, options)
        self._ticks = Unwrapper(2**32)

    def _frame_length(self, data: bytes, start: int) -> int:
        size, header = data[start + 3], 4
        if size == 0xFF:
            size, header = data[start + 4] << 8 | data[start + 5], 6
        end = start + header + size
        if size > _LONGEST_PAYLOAD or (data[end] + sum(data[start + 1 : end])) & 0xFF:
            return 0
        return header + size + 1

    def _decode(self, message: bytes) -> None:
        if message[2] != MEASUREMENT:
            return
        position, time, down = 6 if message[3] == 0xFF else 4, None, False
        found: dict[int, Floats] = {}
        while position < len(message) - 1:
            identifier, size = struct.unpack_from(">HB", message, position)
            data = message[position + 3 : position + 3 + size]
            position += 3 + size
            quantity = identifier & 0xFFF0
            if quantity == FINE_TIME:
                time = self._ticks(*struct.unpack(">I", data)) / TICKS_PER_SECOND
            elif quantity in _SIZES:
                found[quantity] = _numbers(data, _SIZES[quantity], identifier & 3)
                down |= quantity <= _EULER and identifier & 0xC == _NORTH_EAST_DOWN
        if not found:
            return
        orientation, force = _orientation(found), found.get(ACCELERATION)
        if orientation and down:
            orientation = from_north_east_down(orientation)
        if orientation and is_rotation(orientation) and not force and _FREE_ACCELERATION in found:
            x, y, z = found[_FREE_ACCELERATION]
            force = specific_force(orientation, world=(x, -y, -z) if down else (x, y, z))
        self._emit(Sample(self.name, time, orientation, force, found.get(ANGULAR_VELOCITY), found.get(_MAGNETIC_FIELD)))


def _orientation(found: dict[int, Floats]) -> Floats | None:
    if QUATERNION in found:
        return found[QUATERNION]
    if _EULER in found:
        return from_euler(*found[_EULER])
    if _MATRIX in found:
        columns = found[_MATRIX]
        return from_matrix(columns[::3] + columns[1::3] + columns[2::3])
    return None


def _numbers(data: bytes, count: int, precision: int) -> Floats:
    if precision == 1:
        return tuple(value / 2**20 for value in struct.unpack(f">{count}i", data))
    if precision == 2:
        parts = struct.unpack(">" + "Ih" * count, data)
        return tuple(whole + fraction / 2**32 for fraction, whole in zip(parts[::2], parts[1::2], strict=True))
    return struct.unpack(f">{count}{'d' if precision else 'f'}", data)
