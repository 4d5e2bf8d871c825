"""The worker's newest pose and status, in a file that both processes map into memory.

Nothing queues, so a slow reader neither falls behind nor holds the worker up. A checksum exposes a half-written slot.
"""

import json
import mmap
import struct
import zlib
from pathlib import Path
from typing import Any

_HEADER = struct.Struct("<II")
POSE, STATUS, _SIZE = 0, 2**18, 2**19


class Mailbox:
    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), _SIZE)
        self._taken: dict[int, bytes] = {}

    @classmethod
    def create(cls, path: Path) -> "Mailbox":
        path.write_bytes(bytes(_SIZE))
        return cls(path)

    def put(self, slot: int, value: Any) -> None:
        """Replace the JSON value in the POSE or the STATUS slot."""
        data = json.dumps(value).encode()
        self._memory[slot : slot + _HEADER.size + len(data)] = _HEADER.pack(len(data), zlib.crc32(data)) + data

    def take(self, slot: int) -> Any:
        """The slot's value if it has changed since it was last taken, or else None."""
        header = self._memory[slot : slot + _HEADER.size]
        if header == self._taken.get(slot):
            return None
        length, checksum = _HEADER.unpack(header)
        data = self._memory[slot + _HEADER.size : slot + _HEADER.size + length]
        if not length or zlib.crc32(data) != checksum:
            return None
        self._taken[slot] = header
        return json.loads(data)

    def close(self) -> None:
        self._memory.close()
