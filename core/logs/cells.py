"""What the text of one table cell means."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from math import nan

_MISSING = {"", "-", "--", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "ovf"}
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d?\d?([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d?\d?([.' ]\d{3})+(,\d*)?"),
}
_CLOCK = re.compile(r"(?:(\d{4})[-/](\d\d?)[-/](\d\d?)[T_ ]+)?(?:(\d\d?):)?(\d\d?):(\d\d?)(?:([.,:_])(\d+))?")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`name` without the letter case, spaces and punctuation that differ from one saved copy to the next."""
    return re.sub(r"[^\w*]|_", "", unicodedata.normalize("NFKC", name).casefold())


def number(cell: str, decimal_mark: str = ".") -> float:
    """NaN for a cell that says "missing". Raises ValueError for any other text."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if text.lower() in _MISSING:
        return nan
    if _GROUPED[decimal_mark].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal_mark}]", "", text)
    return float(text.replace(decimal_mark, "."))


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[.,]?\d([\d.,']|\s(?=\d{3}))*([eE][-+]?\d+)?", cell.strip()))


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """The mark that most of `cells` can only be using for decimals: "1,234" says nothing, and "0,234" does."""
    votes = {".": 0, ",": 0}
    for text in map(str.strip, filter(is_number, cells)):
        mark = text[max(text.rfind("."), text.rfind(","))]
        if mark in votes and not _GROUPED["," if mark == "." else "."].fullmatch(text):
            votes[mark] += 1
    return max((default, *votes), key=votes.__getitem__)


def clock_seconds(cell: str) -> float:
    """Seconds of a time of day such as "7:48:45.830", or since 1970 if a year-first date precedes it."""
    found = _CLOCK.search(cell)
    if not found:
        raise ValueError(cell)
    year, month, day, hours, minutes, seconds, mark, digits = found.groups()
    # After a colon or an underscore come milliseconds, which devices do not pad with zeros.
    fraction = 0.0 if not digits else int(digits) / (1000 if mark in ":_" else 10 ** len(digits))
    return _midnight(year, month, day) + int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds) + fraction


@lru_cache(maxsize=16)
def _midnight(year: str | None, month: str, day: str) -> int:
    return (date(int(year), int(month), int(day)) - date(1970, 1, 1)).days * 86400 if year else 0
