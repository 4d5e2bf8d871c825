"""Decoders against packets that no code of this project made: the makers' examples, and real captures."""

import json
import math
import re
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.devices import xbus
from pnp_mocap.core.devices.bno08x import RvcDecoder
from pnp_mocap.core.devices.dot import DotBridgeDecoder
from pnp_mocap.core.devices.sample import STANDARD_GRAVITY as G
from pnp_mocap.core.devices.sample import from_euler
from pnp_mocap.core.devices.slimevr import SlimeVrDecoder
from pnp_mocap.core.devices.text import TextDecoder
from pnp_mocap.core.devices.witmotion import WitMotionDecoder, WitMotionWifiDecoder
from pnp_mocap.core.devices.xbus import XbusDecoder
from pnp_mocap.core.devices.ximu3 import Ximu3Decoder
from scipy.spatial.transform import Rotation

DECODERS = [
    TextDecoder,
    SlimeVrDecoder,
    WitMotionDecoder,
    WitMotionWifiDecoder,
    XbusDecoder,
    Ximu3Decoder,
    RvcDecoder,
    DotBridgeDecoder,
]
HALF = math.sqrt(0.5)


def angles(sample):
    return Rotation.from_quat(sample.orientation, scalar_first=True).as_euler("xyz", degrees=True)


def world_force(sample):
    return quaternions.rotate(np.array(sample.orientation), np.array(sample.acceleration))


@pytest.fixture(scope="module")
def quoted(reference_data):
    """Finds the real packet that starts with the given bytes in the reference notes."""
    notes = "".join(path.read_text("utf-8") for path in reference_data.parent.glob("*.md"))
    blocks = [
        " ".join(re.findall(r"^    ((?:[0-9A-F]{2})+(?: {1,2}(?:[0-9A-F]{2})+\b)*)", block, re.M))
        for block in notes.split("\n\n")
    ]
    return lambda start: next(data for data in map(bytes.fromhex, blocks) if data.startswith(bytes.fromhex(start)))


@given(st.tuples(*[st.floats(-180, 180)] * 3))
def test_euler_angles_agree_with_scipy(degrees):
    expected = Rotation.from_euler("xyz", degrees, degrees=True).as_quat(scalar_first=True)
    assert quaternions.angle_between(np.array(from_euler(*degrees)), expected) < 1e-9


@pytest.mark.parametrize("kind", DECODERS)
@given(
    st.lists(
        st.binary(max_size=80) | st.sampled_from([b"Ua", b"UQ", b"WT", b"\xfa\xff6", b"\xaa\xaa", b"\nI,", b"1,a,"])
    )
)
def test_no_bytes_make_a_decoder_raise_or_give_an_impossible_sample(kind, pieces):
    decoder = kind("port")
    decoder.feed(struct.pack(">IQ", 3, 0))
    assert all(sample.is_usable() for piece in pieces for sample in decoder.feed(piece))


def test_text_rows_may_leave_quantities_out():
    decoder = TextDecoder("port")
    rows = b"booting\r\n# note\r\n1.5,head,1,0,0,0\r\n,7,,,,,0,0,9.8,0,0,1\n2,head,1,0,0,0,0,0,9.8,,,,1,2,3\n2.1,he"
    oriented, raw, full = decoder.feed(rows)
    assert oriented == ("head", 1.5, (1, 0, 0, 0), None, None, None)
    assert raw == ("7", None, None, (0, 0, 9.8), (0, 0, 1), None)
    assert full.magnetic_field == (1, 2, 3)
    assert decoder.feed(b"ad,1,0,0,0\n")[0].time == 2.1
    assert decoder.dropped == 1


@pytest.mark.parametrize(
    "row",
    [b"1,head,0,0,0,0", b"1,head,1,0,0,0,5", b"1,head,nan,0,0,1", b"0.5,0.25,0.5,0.5,0.5,0.5", b"\xff\xfe", b"1,head"],
)
def test_damaged_text_is_counted_and_dropped(row):
    decoder = TextDecoder("port")
    assert decoder.feed_datagram(row) == []
    assert decoder.dropped == 1


def test_real_witmotion_packets(quoted):
    data = quoted("5551")
    decoder = WitMotionDecoder("port")
    samples = [sample for byte in data[3:] + data * 2 for sample in decoder.feed(bytes([byte]))]
    assert len(samples) == 3  # the last one without waiting for the next to start
    assert np.divide(samples[-1].acceleration, G) == pytest.approx([0.0015, 0.0054, 1.0376], abs=1e-4)
    assert np.degrees(samples[-1].angular_velocity) == pytest.approx([-0.671, -1.343, 1.282], abs=1e-3)
    assert angles(samples[-1]) == pytest.approx([0.319, -0.181, 0.154], abs=1e-3)
    assert samples[-1].magnetic_field == (338, 239, -782)


def test_real_witmotion_frame_with_a_time(quoted):
    samples = WitMotionDecoder("port").feed(quoted("5561") * 3)
    assert len(samples) == 3
    assert angles(samples[0]) == pytest.approx([22.03, -25.75, -165.23], abs=0.01)
    assert np.degrees(samples[0].angular_velocity) == pytest.approx([27.04, 15.56, -0.31], abs=0.01)
    assert samples[0].time % 86400 == pytest.approx(14 * 3600 + 41 * 60 + 1.793)


def test_real_witmotion_notifications_joined_halfway(reference_data):
    lines = (reference_data / "samples/witmotion/ble_notifications_100hz.jsonl").read_text("utf-8").splitlines()[1:]
    data = b"".join(bytes.fromhex(json.loads(line)["hex"]) for line in lines)
    assert len(WitMotionDecoder("port").feed(data[7:])) == len(data) // 20 - 1


def test_witmotion_wifi_record():
    values = struct.pack("<16h", 0, 0, 2048, 16384, 0, 0, 1, 2, 3, 0, 0, 16384, 2500, 375, -40, 1)
    decoder = WitMotionWifiDecoder("port")
    (sample,) = decoder.feed(b"WTxx" + b"WT5300001234" + bytes([26, 1, 2, 0, 0, 3, 244, 1]) + values + b"\r\n")
    assert (sample.sensor, sample.time % 60) == ("WT5300001234", 3.5)
    assert sample.orientation == pytest.approx((HALF, 0, 0, HALF))
    assert sample.acceleration + sample.angular_velocity == pytest.approx((0, 0, G, math.radians(1000), 0, 0))
    assert decoder.batteries == {"WT5300001234": pytest.approx(0.5)}


def test_real_xbus_capture_equals_another_decoders_values(reference_data):
    folder = reference_data / "samples/xsens_xbus"
    decoder = XbusDecoder("port")
    samples = decoder.feed((folder / "output.bin").read_bytes())
    golden = (folder / "output.client.golden").read_text("utf-8")

    def expected(name):
        return np.array(re.findall(name + r"\n\t&\{X:(\S+) Y:(\S+) Z:(\S+)\}", golden), float)

    assert (len(samples), decoder.dropped) == (96, 0)  # four more messages hold only a GNSS fix
    assert np.diff([sample.time for sample in samples]) == pytest.approx(0.01)
    assert np.array([sample.acceleration for sample in samples]) == pytest.approx(expected("\tAcceleration"))
    assert np.array([sample.angular_velocity for sample in samples]) == pytest.approx(expected("RateOfTurn"))
    oriented = [sample for sample in samples if sample.orientation]
    assert np.array([angles(sample) for sample in oriented]) == pytest.approx(expected("EulerAngles"))
    assert np.mean([world_force(sample) for sample in oriented], 0) == pytest.approx([0, 0, 9.8], abs=0.1)


def test_xbus_commands_and_number_formats():
    assert XbusDecoder.greeting == bytes.fromhex("FAFF1000F1")
    assert XbusDecoder.setup[1][-1] == 0x35
    fixed = struct.pack(">HB3i", 0x4021, 12, -(2**19), 0, 2**20)
    long_fixed = struct.pack(">HB" + "Ih" * 3, 0x8022, 18, 2**31, -2, 0, 0, 2**30, 1)
    north_east_down = struct.pack(">HB4d", 0x2017, 32, 0, 1, 0, 0)
    unknown = struct.pack(">HB2s", 0x7777, 2, b"\xfa\xff")
    (sample,) = XbusDecoder("port").feed(xbus.frame(0x36, fixed + unknown + long_fixed + north_east_down))
    assert sample.acceleration + sample.angular_velocity == (-0.5, 0, 1, -1.5, 0, 1.25)
    assert np.abs(sample.orientation).tolist() == [1, 0, 0, 0]


def test_ximu3_joins_inertial_and_orientation_messages():
    decoder = Ximu3Decoder("port")
    binary = (
        struct.pack("<BQ6f", 0xC9, 10**6, 90, 0, 0, 0, 0, 1) + b"\n" + struct.pack("<BQ4f", 0xD1, 10**6, 1, 0, 0, 0)
    )
    text = b'\n{"ping":{}}\nB,5,80,4,0\nA,2000000,0,0,90\r\nI,2000000,0,0,0,0,0,1\r\n'
    stuffed = b"\xc5\xdb\xdc\xdb\xdd" + bytes(6) + struct.pack("<7f", 1, 0, 0, 0, 1, 0, 0) + b"\nQ,1,1,0,0,0\n"
    first, second, third = decoder.feed(binary + text + stuffed)
    assert first[:5] == ("port", 1.0, (1, 0, 0, 0), (0, 0, G), (math.pi / 2, 0, 0))
    assert second.orientation == pytest.approx((HALF, 0, 0, HALF))
    assert (third.time, third.acceleration) == (0xDB0A / 1e6, (G, 0, G))
    assert (decoder.batteries, decoder.dropped) == ({"port": 0.8}, 0)


def test_rvc_example_has_gravity_where_its_angles_say(quoted):
    (sample,) = RvcDecoder("port").feed(b"%banner\r\n\xaa" + quoted("AAAA"))
    assert sample.time == 2.22
    assert quaternions.normalize(world_force(sample)) == pytest.approx([0, 0, 1], abs=0.003)


def test_dot_bridge_unwraps_time_and_skips_repeats():
    decoder = DotBridgeDecoder("port")
    rest = struct.pack("<14f", 1, 0, 0, 0, HALF, HALF, 0, 0, 0, 0, 0, 0, 0, 1)
    flat, upright = decoder.feed(struct.pack("<2f", 4294.96, 7) + rest)
    (wrapped,) = decoder.feed(struct.pack("<2f", 0.01, 7) + rest)
    assert flat.acceleration + upright.acceleration == pytest.approx((0, 0, G, 0, G + 1, 0), abs=1e-5)
    assert wrapped.time - flat.time == pytest.approx(0.0173, abs=1e-3)


def slimevr_packet(kind, number, payload=b""):
    return struct.pack(">IQ", kind, number) + payload


@pytest.fixture
def tracker():
    decoder = SlimeVrDecoder("address")
    identity = struct.pack(">7i", 9, 4, 1, 0, 0, 0, 22) + b"\x061.2.3\0" + bytes.fromhex("0A0B0C0D0E0F")
    decoder.feed(slimevr_packet(3, 0, identity))
    assert decoder.replies.pop()[:13] == b"\x03Hey OVR =D 5"
    return decoder


def test_real_slimevr_sensor_info_is_acknowledged(tracker, quoted):
    tracker.feed(quoted("0000000F"))
    assert (tracker.replies, tracker.sites) == ([bytes([0, 0, 0, 15, 0, 1])], {})


def test_slimevr_single_bundled_and_compact_packets_agree(tracker):
    rotation, acceleration = struct.pack(">BB4fB", 1, 1, 0, 0, HALF, HALF, 0), struct.pack(">3fB", 1, 0, -0.5, 1)
    bundle = struct.pack(">HI", 23, 17) + rotation + bytes(2) + struct.pack(">HI", 17, 4) + acceleration
    compact = struct.pack(">3B7h", 16, 23, 1, 0, 0, 23170, 23170, 128, 0, -64)
    packets = [(17, 1, rotation), (4, 2, acceleration), (100, 3, bundle), (101, 5, compact), (101, 4, compact)]
    samples = [sample for packet in packets for sample in tracker.feed(slimevr_packet(*packet))]
    assert (len(samples), tracker.dropped) == (3, 1)  # the last packet was overtaken
    for sample in samples:
        assert sample.sensor == "0A0B0C0D0E0F/1"
        assert sample.orientation + sample.acceleration == pytest.approx((HALF, 0, 0, HALF, 1, 0, G - 0.5), abs=1e-4)


def test_a_still_slimevr_sensor_is_repeated_while_its_board_answers(tracker):
    tracker.feed(slimevr_packet(23, 1, struct.pack(">B7h", 0, 0, 0, 0, 32767, 0, 0, 0)))
    held = [len(tracker.tick(step / 100)) for step in range(300)]
    assert sum(held[:100]) > 90
    assert not any(held[130:])
    assert tracker.replies == [slimevr_packet(1, 0)] * 6


def test_slimevr_ignores_a_sender_that_has_not_shaken_hands():
    decoder = SlimeVrDecoder("address")
    assert decoder.feed(slimevr_packet(23, 1, struct.pack(">B7h", 0, 0, 0, 0, 32767, 0, 0, 0))) == []
    assert (decoder.tick(1), decoder.replies, decoder.dropped) == ([], [], 1)
