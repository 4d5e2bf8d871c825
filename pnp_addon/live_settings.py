"""The scene's choices about live capture: where the sensors are heard, and where takes and poses go."""

from typing import NamedTuple

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Scene

from .settings import PATH_OPTIONS, absolute_path


class SourceKind(NamedTuple):
    label: str
    description: str
    scheme: str
    address: str = ""
    """Where it listens at first; empty for a serial port. Only what is always on WiFi listens to the network."""
    configurable: bool = False


# .blend files store a source's key.
KINDS = {
    "REPLAY": SourceKind("Replay a Log", "Play a log in real time. It needs no hardware", "replay"),
    "SLIMEVR": SourceKind(
        "SlimeVR (WiFi)", "SlimeVR trackers. Quit the SlimeVR server first", "slimevr", "0.0.0.0:6969"
    ),
    "TEXT_SERIAL": SourceKind("Text (Serial)", "A board that prints the rows of a recording", "serial"),
    "TEXT_UDP": SourceKind("Text (UDP)", "Rows of a recording, in datagrams", "udp", "127.0.0.1:9750"),
    "WITMOTION_SERIAL": SourceKind("WitMotion (Serial)", "One WitMotion sensor on a cable", "witmotion", "", True),
    "WITMOTION_WIFI": SourceKind("WitMotion (WiFi)", "WT901WIFI sensors in UDP mode", "witmotion", "0.0.0.0:1399"),
    "XIMU3_SERIAL": SourceKind("x-IMU3 (Serial)", "One x-IMU3 on USB, or paired as a Bluetooth port", "ximu3"),
    "XIMU3_WIFI": SourceKind("x-IMU3 (WiFi)", "One x-IMU3, at the UDP port that it sends to", "ximu3", "0.0.0.0:8001"),
    "XSENS": SourceKind("Xsens MTi (Serial)", "One MTi on a cable", "xsens", "", True),
    "BNO08X": SourceKind("BNO08x RVC (Serial)", "One BNO08x in UART-RVC mode", "bno08x"),
    "DOT": SourceKind("Movella DOT (Bridge)", "DOT sensors, forwarded by a bridge program", "dot", "127.0.0.1:8777"),
}


def _serial_ports(self: "PNP_LiveSource", context: Context, text: str) -> list[tuple[str, str]]:
    from serial.tools.list_ports import comports

    return [(port.device, port.description) for port in sorted(comports())]


class PNP_LiveSource(bpy.types.PropertyGroup):
    kind: StringProperty(description="The kind of device")
    address: StringProperty(
        name="Listen On",
        description="HOST:PORT. With 127.0.0.1 only this computer can send; with 0.0.0.0 your network can",
    )
    port: StringProperty(name="Port", description="The serial port", search=_serial_ports)
    baud: IntProperty(name="Baud", description="The port's speed", default=115200, min=300)
    configure: BoolProperty(
        name="Set Up Device", description="Change the device's settings, so that it sends what is needed at 100 Hz"
    )
    log_path: StringProperty(
        name="Log",
        description="The log to replay. Leave it empty for a built-in walk",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )

    def url(self) -> str:
        kind = KINDS[self.kind]
        if self.kind == "REPLAY":
            return f"replay://{absolute_path(self.log_path) if self.log_path else ''}"
        if kind.address:
            return f"{kind.scheme}://{self.address}"
        port, _, options = self.port.partition("?")
        return f"{kind.scheme}://{port}?baud={self.baud}{'&configure=1' * self.configure}&{options}".rstrip("&")


class PNP_LiveSettings(bpy.types.PropertyGroup):
    sources: CollectionProperty(type=PNP_LiveSource, description="Where the sensors are heard")
    pose: EnumProperty(
        name="Pose",
        description="The pose that the performer holds to calibrate",
        items=[
            ("n-pose", "Arms Down", "Stand straight, arms hanging, palms to the thighs"),
            ("t-pose", "T-Pose", "Stand straight, arms level with the shoulders, palms down"),
        ],
    )
    countdown: IntProperty(
        name="Countdown", description="Seconds to get into the pose, after pressing Calibrate", default=3, min=0, max=30
    )
    folder: StringProperty(
        name="Takes",
        description="The folder for raw takes. Until the .blend is saved, // is the folder PNP Mocap in your home",
        default="//takes",
        subtype="DIR_PATH",
        options=PATH_OPTIONS,
    )
    bake: BoolProperty(name="Bake When Stopped", description="Solve each take again and key it", default=True)
    last_take: StringProperty(description="The file of the take that was recorded last")
    last_take_frame: IntProperty(description="The frame at which that take began")
    send_vmc: BoolProperty(name="Send VMC", description="Send the pose to a VTuber program, in the VMC protocol")
    vmc_address: StringProperty(name="To", description="HOST:PORT of the receiving program", default="127.0.0.1:39539")


classes = (PNP_LiveSource, PNP_LiveSettings)


def register() -> None:
    Scene.pnp_live = PointerProperty(type=PNP_LiveSettings)


def unregister() -> None:
    del Scene.pnp_live
