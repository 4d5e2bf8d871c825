"""Source URLs, such as `udp://127.0.0.1:9750` and `witmotion:///dev/ttyUSB0?baud=9600&site=head`."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from ..body.sites import ALL_SITES
from ..errors import InputError
from .bno08x import RvcDecoder
from .decoder import Decoder
from .dot import DotBridgeDecoder
from .slimevr import SlimeVrDecoder
from .text import TextDecoder
from .witmotion import WitMotionDecoder, WitMotionWifiDecoder
from .xbus import XbusDecoder
from .ximu3 import Ximu3Decoder

LOOPBACK = "127.0.0.1"
_DEFAULT_BAUD = 115200
SERIAL_PORT = re.compile(r"/.+|COM\d+", re.IGNORECASE)
_OPTIONS = {
    "baud": r"[1-9]\d{2,7}",
    "site": "|".join(ALL_SITES),
    "configure": "1",
    "device": r"[\w.-]+(:\d+)?",
    "axes": "ned",
    "yaw": "flip",
    "offset": "0|90|180|270",
}


class _Scheme(NamedTuple):
    serial: type[Decoder] | None
    udp: type[Decoder] | None
    port: int = 0


_SCHEMES = {
    "udp": _Scheme(None, TextDecoder, 9750),
    "serial": _Scheme(TextDecoder, None),
    "slimevr": _Scheme(None, SlimeVrDecoder, 6969),
    "witmotion": _Scheme(WitMotionDecoder, WitMotionWifiDecoder, 1399),
    "ximu3": _Scheme(Ximu3Decoder, Ximu3Decoder, 8001),
    "xsens": _Scheme(XbusDecoder, None),
    "bno08x": _Scheme(RvcDecoder, None),
    "dot": _Scheme(None, DotBridgeDecoder, 8777),
}


@dataclass(frozen=True, eq=False)
class Address:
    url: str
    decoder: type[Decoder]
    options: dict[str, str]
    serial_port: str | None = None
    endpoint: tuple[str, int] | None = None
    """Host and UDP port."""
    log: str | None = None
    """Path of a log to replay; empty for the built-in walk."""

    @property
    def baud(self) -> int:
        return int(self.options.get("baud", _DEFAULT_BAUD))


def parse_address(url: str) -> Address:
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower()
    if scheme == "replay":
        return Address(url, TextDecoder, {}, log=re.sub(r"^/(?=\w:)", "", rest))
    if scheme not in _SCHEMES:
        raise InputError(f"'{url}' is not a source. Start it with one of: {'://, '.join([*_SCHEMES, 'replay'])}://.")
    place, _, query = rest.partition("?")
    options = dict(parse_qsl(query, keep_blank_values=True))
    for key, value in options.items():
        if key not in _OPTIONS:
            raise InputError(f"{url}: there is no option '{key}'. The options are: {', '.join(_OPTIONS)}.")
        if not re.fullmatch(_OPTIONS[key], value):
            raise InputError(f"{url}: '{value}' is not a value of '{key}'. The manual's page on devices lists them.")
    serial, udp, port = _SCHEMES[scheme]
    if serial and place and (not udp or SERIAL_PORT.fullmatch(place)):
        return Address(url, serial, options, serial_port=re.sub(r"(?i)^/(?=COM\d+$)", "", unquote(place)))
    if not udp:
        raise InputError(f"{url} names no serial port. Write it like {scheme}:///dev/ttyUSB0 or {scheme}://COM3.")
    return Address(url, udp, options, endpoint=parse_endpoint(place, port))


def parse_endpoint(text: str, default_port: int) -> tuple[str, int]:
    """Host and port of `HOST:PORT`, `HOST` or `PORT`. With no host, it is this computer alone."""
    match = re.fullmatch(r"(?:(?!\d+/?$)([A-Za-z\d][A-Za-z\d.-]{0,62}))?(?:(?:^|:)(\d{1,5}))?/?", text.strip())
    if not match or not 0 < int(match[2] or default_port) < 2**16 or ".." in text:
        raise InputError(f"'{text}' is not a host and a port from 1 to 65535. Write it like {LOOPBACK}:{default_port}.")
    return match[1] or LOOPBACK, int(match[2] or default_port)
