import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.devices.address import parse_address
from pnp_mocap.core.emulation.emulator import Emulator
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.logs.captures import capture_format, read_capture
from pnp_mocap.core.logs.recording import Recording
from pnp_mocap.core.synthesis.recording import synthesize_recording


@pytest.fixture(scope="module")
def shank():
    return synthesize_recording(stroll(2, still_s=0, wave_s=0), rate=100).streams[2]


def capture(device, stream, faults=()):
    return b"".join(packet.data for packet in Emulator(device, Recording((stream,)), faults).packets())


@pytest.mark.parametrize("device", ["witmotion", "witmotion-ble", "witmotion-wifi", "ximu3", "xsens", "bno08x"])
def test_a_capture_of_each_device_reads_back(device, shank):
    (stream,) = read_capture(capture(device, shank, ["wrap"]), "file", rate=100)
    count = len(stream.time)
    assert count >= len(shank.time) - 3
    assert np.diff(stream.time) == pytest.approx(0.01, abs=1e-5)
    assert np.degrees(quaternions.angle_between(stream.orientation, shank.orientation[:count])).max() < 0.02
    assert stream.acceleration == pytest.approx(shank.acceleration[:count], abs=0.01)
    if device != "bno08x":
        assert stream.angular_velocity == pytest.approx(shank.angular_velocity[:count], abs=0.001)


def test_a_capture_with_no_clock_asks_for_the_rate(shank):
    with pytest.raises(InputError, match="--rate"):
        read_capture(capture("witmotion", shank, ["mid-packet"]), "file", rate=None)


def test_other_files_are_not_taken_for_captures(shank):
    noise = np.random.default_rng(0).bytes(2**16)
    assert [capture_format(data) for data in (b"", noise, capture("text", shank), "UQ°,Ua\n".encode() * 99)] == [
        None
    ] * 4


@pytest.mark.parametrize(
    ("url", "serial_port", "endpoint"),
    [
        ("udp://", None, ("127.0.0.1", 9750)),
        ("udp://:5000", None, ("127.0.0.1", 5000)),
        ("slimevr://", None, ("127.0.0.1", 6969)),
        ("witmotion://0.0.0.0", None, ("0.0.0.0", 1399)),
        ("witmotion://com3?baud=9600", "com3", None),
        ("SERIAL:///dev/ttyUSB0?baud=115200", "/dev/ttyUSB0", None),
    ],
)
def test_source_urls(url, serial_port, endpoint):
    address = parse_address(url)
    assert (address.serial_port, address.endpoint) == (serial_port, endpoint)


@pytest.mark.parametrize(
    "url", ["9750", "tcp://x", "udp://:99999", "udp://a b", "serial://", "serial://COM1?baud=fast", "udp://?bored=1"]
)
def test_a_bad_source_url_is_explained(url):
    with pytest.raises(InputError):
        parse_address(url)
