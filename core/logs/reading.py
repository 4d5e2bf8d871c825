"""From a file, folder or zip in any known format to a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ..errors import InputError
from ..limits import MAX_DURATION_S
from ..options import Options
from ..reporting import SILENT, Reporter
from .column_map import ColumnMap
from .discovery import siblings_of, takes_of
from .formats import LogPart, identify
from .limits import MAX_SENSORS
from .phones import finish_phyphox, finish_sensor_logger
from .placing import place
from .raw_sensor import RawSensor
from .recording import Recording
from .relating import relate_clocks
from .sources import LogFile, log_files
from .table_formats import PHYPHOX, SENSOR_LOGGER
from .unknown import explain_unknown

_FINISHERS = {SENSOR_LOGGER.name: finish_sensor_logger, PHYPHOX.name: finish_phyphox}


def read_recording(
    path: Path, options: Options | None = None, reporter: Reporter = SILENT, *, alone: bool = False
) -> Recording:
    """The log at `path`. One sensor's file brings the rest of its take with it, unless it is to be read `alone`."""
    options = options or Options()
    column_map = ColumnMap.load(Path(options.column_map)) if options.column_map else None
    return assemble(find_take(Path(path), column_map, alone), options, reporter)


def find_take(path: Path, column_map: ColumnMap | None, alone: bool) -> list[LogPart]:
    files = log_files(path)
    takes = takes_of([part for file in files if (part := identify(file, column_map))])
    if not takes:
        raise explain_unknown(path, files, column_map)
    # Beside a take of many files there may be single ones that were converted from it.
    spread = [take for take in takes if len(take) > 1]
    if len(spread or takes) > 1:
        names = ", ".join(take[0].origin.name for take in takes[:3])
        raise InputError(f"{path.name} holds {len(takes)} logs, such as {names}. Give one of them.")
    take = (spread or takes)[0]
    return (
        take
        if alone or len({part.origin for part in take}) > 1
        else max(siblings_of(take[0], path, column_map), take, key=len)
    )


def assemble(take: Sequence[LogPart], options: Options, reporter: Reporter) -> Recording:
    by_origin: dict[tuple[PurePath, str], RawSensor] = {}
    said: set[str] = set()
    for index, part in enumerate(take):
        found = part.read(options.rate, _Share(reporter, index, len(take), said))
        for sensor in (sensor for sensor in found if sensor.signals):
            known = by_origin.setdefault((part.origin, sensor.id), sensor)
            known.signals = sensor.signals | known.signals
        if len(by_origin) > MAX_SENSORS:
            raise InputError(f"The log has over {MAX_SENSORS} sensors. Give the files of one take.")
    sensors, name = list(by_origin.values()), take[0].format
    if not sensors:
        raise InputError(f"{take[0].origin.name} has no samples. Record or export it again.")
    if len({sensor.id for sensor in sensors}) < len(sensors):
        raise InputError(f"{take[0].origin.parent.name} holds several takes of one sensor. Give one of its files.")
    for (origin, _), sensor in by_origin.items() if name in _FINISHERS else ():
        _FINISHERS[name](sensor, _beside(origin))
    relate_clocks(sensors, reporter, trust_start_times=name == PHYPHOX.name)
    starts, ends = zip(*(sensor.span for sensor in sensors), strict=True)
    if max(ends) - min(starts) > MAX_DURATION_S:
        raise InputError(f"The log lasts over {MAX_DURATION_S // 3600} hours. Check its time unit, or split the take.")
    for sensor in () if take[0].own_time else sensors:
        sensor.shift(-min(starts))
    sites = place(sensors, options.sensors, reporter)
    return Recording(tuple(sensor.stream(site) for sensor, site in zip(sensors, sites, strict=True)), name)


def _beside(home: PurePath) -> list[LogFile]:
    """The files in a device's folder, which may lie in a zip."""
    on_disk = next(Path(path) for path in (home, *home.parents) if Path(path).exists())
    return [file for file in log_files(on_disk) if home in file.path.parents]


@dataclass
class _Share(Reporter):
    """Reports one file's progress as its share of the whole, and says once what holds for each of its quantities."""

    whole: Reporter
    index: int
    count: int
    said: set[str]

    def progress(self, stage: str, fraction: float) -> None:
        self.whole.progress(stage, (self.index + min(fraction, 1)) / self.count)

    def note(self, message: str) -> None:
        if message not in self.said:
            self.said.add(message)
            self.whole.note(message)
