"""The sensor check as the add-on's worker runs it."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..logs.formats import identify
from ..logs.sources import log_files
from ..logs.unknown import first_table, propose_map
from ..options import Options
from ..reporting import Reporter
from .inspection import inspect_log

_PREVIEW_ROWS = 3


def check(path: str, options: dict[str, Any], reporter: Reporter) -> dict[str, Any]:
    """The inspection's JSON, or an "error"; and the "table" and a "proposed" map, if the log needs a column map."""
    try:
        found = inspect_log(Path(path), Options(**options), reporter).to_json()
    except InputError as error:
        found = {"error": str(error)}
    files = log_files(Path(path))
    if not any(map(identify, files)) and (table := first_table(files)):
        rows = table.preview[:_PREVIEW_ROWS]
        found["table"] = [
            [name, [row[index].strip()[:24] for row in rows if index < len(row)]]
            for index, name in enumerate(table.names)
            if name
        ]
        found["proposed"] = propose_map(table).to_json()
    return found
