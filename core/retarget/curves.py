"""The keys of a whole take on one rig."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..files import write_arrays


class Channel(NamedTuple):
    bone: str
    name: str
    """The pose bone's property."""
    frames: Array
    """(K,)"""
    values: Array
    """(K, N) for a property of N numbers."""


@dataclass(frozen=True)
class Curves:
    channels: list[Channel]
    markers: list[tuple[str, int]]
    frame_range: tuple[int, int]

    def save(self, path: Path) -> None:
        """For handing over from a worker process; not a format that users keep."""
        arrays = {}
        for index, channel in enumerate(self.channels):
            arrays[f"frames{index}"], arrays[f"values{index}"] = channel.frames, channel.values
        names = [channel[:2] for channel in self.channels]
        write_arrays(path, arrays | {"contents": json.dumps([names, self.markers, self.frame_range])})

    @classmethod
    def load(cls, path: Path) -> "Curves":
        with np.load(path) as file:
            names, markers, (first, last) = json.loads(file["contents"].item())
            channels = [
                Channel(bone, name, file[f"frames{n}"], file[f"values{n}"]) for n, (bone, name) in enumerate(names)
            ]
        return cls(channels, markers, (first, last))
