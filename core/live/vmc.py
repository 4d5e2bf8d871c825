"""Sends the pose in the Virtual Motion Capture protocol: OSC over UDP, with Unity's bones and axes."""

import socket
import struct
import time
from contextlib import suppress

import numpy as np

from ..arrays import Array
from ..devices.address import parse_endpoint
from ..errors import InputError

DEFAULT_PORT = 39539
# In the order of the skeleton's joints.
_BONES = (
    "Hips", "LeftUpperLeg", "RightUpperLeg", "Spine", "LeftLowerLeg", "RightLowerLeg", "Chest", "LeftFoot",
    "RightFoot", "UpperChest", "LeftToes", "RightToes", "Neck", "LeftShoulder", "RightShoulder", "Head",
    "LeftUpperArm", "RightUpperArm", "LeftLowerArm", "RightLowerArm", "LeftHand", "RightHand",
)  # fmt: skip


def _text(text: str) -> bytes:
    return text.encode() + bytes(4 - len(text) % 4)


def _element(message: bytes) -> bytes:
    return struct.pack(">i", len(message)) + message


_BUNDLE = _text("#bundle") + struct.pack(">Q", 1)  # to be acted on at once
_READY = _element(_text("/VMC/Ext/OK") + _text(",i") + struct.pack(">i", 1))
_ROOT = _element(_text("/VMC/Ext/Root/Pos") + _text(",sfffffff") + _text("root") + struct.pack(">7f", *[0] * 6, 1))
_BONE_HEADS = [_text("/VMC/Ext/Bone/Pos") + _text(",sfffffff") + _text(bone) for bone in _BONES]


class VmcSender:
    def __init__(self, address: str) -> None:
        host, port = parse_endpoint(address.rpartition("://")[2], DEFAULT_PORT)
        try:
            self._endpoint = socket.gethostbyname(host), port
        except OSError as error:
            raise InputError(f"Cannot find the VMC receiver {host}. Check its name, or give its IP address.") from error
        self._start = time.monotonic()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def send(self, rotations: Array, translation: Array, offsets: Array) -> None:
        """(22, 4) local `rotations` and the pelvis's (3,) `translation`, on a skeleton of (22, 3) `offsets`."""
        places = np.vstack([translation, offsets[1:]])
        # Unity is left-handed, with Y up and the avatar facing +Z. The mirroring also reverses each turn.
        transforms = np.hstack([places[:, [0, 2, 1]] * (-1, 1, -1), rotations[:, [1, 3, 2, 0]] * (1, -1, 1, 1)])
        bones = [
            _element(head + row.tobytes()) for head, row in zip(_BONE_HEADS, transforms.astype(">f4"), strict=True)
        ]
        clock = _element(_text("/VMC/Ext/T") + _text(",f") + struct.pack(">f", time.monotonic() - self._start))
        with suppress(OSError):  # a receiver that is not there yet is no reason to stop
            self._socket.sendto(b"".join([_BUNDLE, _READY, clock, _ROOT, *bones]), self._endpoint)

    def close(self) -> None:
        self._socket.close()
