"""Xsens MVNX, read as a stream: only the sensors' numbers are kept."""

from array import array
from collections import defaultdict
from xml.parsers import expat

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..errors import InputError
from ..reporting import Reporter
from .limits import MAX_SENSORS, MAX_XML_DEPTH
from .raw_sensor import RawSensor
from .signals import Signal
from .sources import LogFile

_QUANTITIES = {
    "sensorOrientation": "quaternion",
    "sensorFreeAcceleration": "world_acceleration",
    "sensorAcceleration": "acceleration",
    "sensorAngularVelocity": "angular_velocity",
    "sensorMagneticField": "magnetic_field",
}
_SEGMENTS = "orientation"
_MAX_TEXT = 2**20
# MVN's T-pose faces +X, and ours -Y.
_BONE_TO_SEGMENT = quaternions.about("z", np.pi / 2)


def is_mvnx(head: bytes) -> bool:
    return b"<mvnx" in head[:4096]


def read_mvnx(file: LogFile, reporter: Reporter) -> list[RawSensor]:
    content = _Content(file.name)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = content.start, content.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = content.text, content.entity
    try:
        with file.open() as stream:
            while block := stream.read(2**20):
                parser.Parse(block)
                reporter.progress("Reading", stream.tell() / file.size)
    except (expat.ExpatError, LookupError) as error:
        raise InputError(f"{file.name} is damaged ({error}). Export it again.") from error
    if not content.stamps["sensorOrientation"]:
        raise InputError(f"{file.name} has no sensor orientations. Export it again with the sensor data ticked.")
    if content.depth:
        reporter.note(f"{file.name} is cut short, and is read as far as it goes.")
    return content.sensors(reporter)


class _Content:
    """Hears the parser."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.depth = 0
        self.rate = 0.0
        self.labels: dict[str, list[str]] = {"segment": [], "sensor": []}
        self.time: float | None = None
        self.words: str | None = None
        self.in_t_pose = False
        self.t_pose: dict[str, Array] = {}
        """Each segment's orientation in it. Older versions' arms are at rest when they hang."""
        self.stamps: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.numbers: dict[str, array[float]] = defaultdict(lambda: array("d"))

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_XML_DEPTH:
            raise InputError(f"{self.name} nests over {MAX_XML_DEPTH} levels deep, which no MVNX file does.")
        self.words = "" if tag in _QUANTITIES or tag == _SEGMENTS else None
        if tag == "frame":
            self.in_t_pose = attributes.get("type") == "tpose"
            self.time = self._frame_time(attributes) if attributes.get("type") == "normal" else None
        elif tag == "subject" and not self.stamps:
            self.rate = float(attributes.get("frameRate") or 0)
        elif tag in self.labels:
            if self.stamps or len(self.labels[tag]) == MAX_SENSORS:
                raise InputError(f"{self.name} has several people, or over {MAX_SENSORS} sensors. Export one person.")
            self.labels[tag].append(attributes.get("label", ""))

    def text(self, text: str) -> None:
        if self.words is not None and len(self.words) < _MAX_TEXT:
            self.words += text

    def end(self, tag: str) -> None:
        self.depth -= 1
        if self.words and self.in_t_pose and tag == _SEGMENTS:
            turns = np.array(self.words.split(), float).reshape(-1, 4)
            self.t_pose = dict(zip(self.labels["segment"], quaternions.normalize(turns), strict=False))
        elif self.words and self.time is not None:
            numbers = self.words.split()
            if len(numbers) == len(self.labels["segment" if tag == _SEGMENTS else "sensor"]) * _width(tag):
                self.numbers[tag].extend(map(float, numbers))
                self.stamps[tag].append(self.time)
        self.words = None

    def entity(self, *_: object) -> None:
        raise InputError(f"{self.name} declares XML entities, which no MVNX file does.")

    def sensors(self, reporter: Reporter) -> list[RawSensor]:
        sensors = [RawSensor(label) for label in self.labels["sensor"]]
        for column, sensor in enumerate(sensors):
            for tag, quantity in _QUANTITIES.items():
                sensor.add(quantity, *self._rows(tag, column), reporter)
            segment = RawSensor(sensor.id)
            if sensor.id in self.labels["segment"]:
                segment.add("quaternion", *self._rows(_SEGMENTS, self.labels["segment"].index(sensor.id)), reporter)
            if segment.signals and "orientation" in sensor.signals:
                t_pose = self.t_pose.get(sensor.id, quaternions.IDENTITY)
                sensor.mounting = _mounting(sensor.signals["orientation"], segment.signals["orientation"], t_pose)
        return sensors

    def _frame_time(self, attributes: dict[str, str]) -> float:
        # The index is exact, where the time is rounded to milliseconds.
        if self.rate > 0 and attributes.get("index"):
            return float(attributes["index"]) / self.rate
        return float(attributes["time"]) / 1000

    def _rows(self, tag: str, column: int) -> tuple[Array, Array]:
        count = len(self.labels["segment" if tag == _SEGMENTS else "sensor"])
        return np.asarray(self.stamps[tag]), np.asarray(self.numbers[tag]).reshape(-1, count, _width(tag))[:, column]


def _width(tag: str) -> int:
    return 4 if tag.lower().endswith("orientation") else 3


def _mounting(sensor: Signal, segment: Signal, t_pose: Array) -> Array:
    """(4,) bone to sensor: the mean over the take, as the principal direction of its quaternions."""
    each = quaternions.multiply(quaternions.inverse(sensor.values), segment.at(sensor.time))
    to_segment = quaternions.multiply(quaternions.inverse(t_pose), _BONE_TO_SEGMENT)
    return quaternions.multiply(np.linalg.eigh(each.T @ each)[1][:, -1], to_segment)
