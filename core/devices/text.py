"""The text protocol: the rows of a recording CSV, without the header."""

import math
import re

from ..logs.recording_csv import parse_row
from .decoder import LineDecoder
from .sample import Sample

# The tail of a line that was joined halfway has a measurement where the id should be.
_SENSOR_ID = re.compile(r"(?![-+]?\d*\.\d+([eE][-+]?\d+)?$).{1,64}")


class TextDecoder(LineDecoder):
    shares_clocks = True

    def _decode(self, message: bytes) -> None:
        line = message.decode("utf-8-sig").strip()
        if not line or line.startswith(("#", "time,")):
            return
        row = parse_row(line)
        if row is None or not (_SENSOR_ID.fullmatch(row[1]) and row[1].isprintable()):
            raise ValueError("not a row")
        time, sensor, values = row
        self._emit(Sample.from_row(sensor, None if math.isnan(time) else time, values.tolist()))
