"""Giving each sensor of a log its site."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..body.sites import ALL_SITES
from ..errors import InputError
from ..reporting import Reporter
from .cells import plain
from .raw_sensor import RawSensor
from .site_names import site_of

UNUSED = "none"


def place(sensors: Sequence[RawSensor], chosen: Mapping[str, str], reporter: Reporter) -> list[str | None]:
    """Each sensor's site: the one `chosen` for its id, else the one that its names tell.

    An id in `chosen` that the log lacks is only noted, so that one set of choices serves many logs.
    """
    indices = {name: _called(name, sensors) for name in chosen}
    given = {index: _known_site(chosen[name]) for name, index in indices.items() if index is not None}
    if absent := [name for name, index in indices.items() if index is None]:
        reporter.note(f"A site was given for {', '.join(absent)}, but no one sensor in this log is called so.")
    if twice := [site for site, count in Counter(given.values()).items() if site and count > 1]:
        raise InputError(f"Two sensors were given the site {twice[0]}. Give each its own.")
    told = [next(filter(None, map(site_of, [sensor.id, *sensor.aliases])), None) for sensor in sensors]
    # A sensor that is called exactly by a site's name outranks one whose name only hints at it.
    exact = {sensor.id.lower() for index, sensor in enumerate(sensors) if index not in given}
    told = [
        None if site in exact and sensor.id.lower() != site else site
        for sensor, site in zip(sensors, told, strict=True)
    ]
    claims = Counter(given.get(index, site) for index, site in enumerate(told))
    return [given.get(index, site if claims[site] == 1 else None) for index, site in enumerate(told)]


def _known_site(site: str) -> str | None:
    if not (known := site_of(site)) and site != UNUSED:
        raise InputError(f"{site!r} is not a site. The sites are: {', '.join(ALL_SITES)}.")
    return known


def _called(name: str, sensors: Sequence[RawSensor]) -> int | None:
    """The one sensor that has this id, or else this other name, or else a name with this serial number in it."""
    wanted = plain(name)
    names = [[plain(text) for text in (sensor.id, *sensor.aliases)] for sensor in sensors]
    for fits in (
        [sensor.id == name for sensor in sensors],
        [own[0] == wanted for own in names],
        [wanted in own for own in names],
        [len(wanted) >= 4 and any(wanted in text for text in own) for own in names],
    ):
        if sum(fits) == 1:
            return fits.index(True)
    return None
