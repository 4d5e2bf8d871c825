"""From the inputs and the output that a user names to one job for each log."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..export.formats import FORMATS, ExportSettings, extension_of
from ..option_checks import check_options
from ..options import Options
from .host import BLENDER_FORMATS, HostWriter
from .inputs import absolute, gather
from .job import TAKE_FORMAT, Job
from .naming import output_stems
from .summary import Summary

_OPTIONS, _SETTINGS, _NO_HOST = Options(), ExportSettings(), HostWriter()


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    summary: Summary | None
    """None where the output is one file."""
    host: HostWriter


def plan_jobs(
    inputs: Iterable[Path | str],
    output: Path | str,
    options: Options = _OPTIONS,
    formats: Sequence[str] = (),
    settings: ExportSettings = _SETTINGS,
    host: HostWriter = _NO_HOST,
) -> Plan:
    """`output` is a file if it has a known extension, else a folder, in which each log gets each of `formats`."""
    check_options(options)
    target = absolute(output)
    named_as_folder = target.is_dir() or os.fspath(output).endswith(("/", os.sep))
    extension = None if named_as_folder else extension_of(target, (*FORMATS, TAKE_FORMAT, *BLENDER_FORMATS))
    logs = gather(inputs, options)
    if extension:
        summary = None
        outputs = {log: {_format_of_file(target, extension, formats, list(logs)): target} for log in logs}
    elif os.path.lexists(target) and not target.is_dir():
        raise InputError(f"{target} is a file of no known format. Name a folder, or use one of: {_choices(host)}.")
    else:
        summary = Summary(target)
        sources = set(map(str, logs))
        # Where the output folder is searched too, what an earlier run made from these logs is not another log.
        logs = {log: folder for log, folder in logs.items() if summary.maker_of(log).get("input") not in sources}
        names = formats or host.formats[:1] or ("npz",)
        outputs = {log: {name: target / f"{stem}.{name}" for name in names} for log, stem in output_stems(logs).items()}
    for name in {name for paths in outputs.values() for name in paths}:
        _check_format(name, host)
    if options.save_calibration and len(logs) > 1:
        raise InputError(f"There are {len(logs)} logs, and one file can save the calibration of only one.")
    return Plan([Job(log, paths, options, settings) for log, paths in outputs.items()], summary, host)


def _format_of_file(target: Path, extension: str, formats: Sequence[str], logs: list[Path]) -> str:
    if len(logs) > 1:
        raise InputError(f"There are {len(logs)} logs, and {target.name} is one file. Name a folder as the output.")
    if len(formats) > 1 or (formats and not f".{extension}".endswith(f".{formats[0]}")):
        raise InputError(f"{target.name} cannot hold {' and '.join(formats)}. Name a folder, or change the extension.")
    if extension == TAKE_FORMAT and not formats and logs[0].suffix.lower() == ".npz":
        return "npz"  # past calibration already, so what is wanted is its motion
    return formats[0] if formats and extension == TAKE_FORMAT else extension


def _check_format(name: str, host: HostWriter) -> None:
    if name in (*FORMATS, TAKE_FORMAT, *host.formats):
        return
    if name in BLENDER_FORMATS:
        raise InputError(
            f"Only Blender writes .{name}. Install the add-on, and run: blender -b -c pnp_mocap convert ..."
        )
    raise InputError(f"'{name}' is not a format. Choose from: {_choices(host)}.")


def _choices(host: HostWriter) -> str:
    return ", ".join((*host.formats, *FORMATS, TAKE_FORMAT))
