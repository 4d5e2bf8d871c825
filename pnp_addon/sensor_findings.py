"""Putting the result of a sensor check into the sidebar."""

from typing import Any

from .sensor_settings import PNP_SensorSettings, site_label

_GUESSED = "The format is not known, so the column map below is a guess. Correct its columns and units, then bake."


def show_findings(settings: PNP_SensorSettings, log_path: str, found: dict[str, Any]) -> None:
    """`found` is the result of `core.checks.job.check` for the log at `log_path`."""
    settings.checked_path = log_path
    _show_sensors(settings, found.get("sensors", []))
    settings.table.clear()
    for name, cells in found.get("table", []):
        column = settings.table.add()
        column.name, column.values = name, "   ".join(cells)
    findings = [("note", note) for note in found.get("notes", [])]
    problems = found.get("problems", [])
    findings += [
        (problem["severity"], problem["message"]) for problem in problems if problem["fault"] != "unknown_columns"
    ]
    if "proposed" in found and not settings.channels:
        settings.show_column_map(found["proposed"])
        findings.insert(0, ("warning", _GUESSED))
    elif "proposed" in found and not settings.use_column_map:
        findings = [("stop", "The format is not known. Turn on Column Map, or press Guess.")]
    elif "error" in found:
        findings.append(("stop", found["error"]))
    elif not problems:
        findings.insert(0, ("note", "No faults found."))
    if held := found.get("calibration"):
        pose = held["pose"].capitalize()
        findings.append(("note", f"{pose} from {held['start_s']:.1f} s to {held['end_s']:.1f} s."))
    settings.findings.clear()
    for severity, text in findings:
        finding = settings.findings.add()
        finding.severity, finding.text = severity, text


def _show_sensors(settings: PNP_SensorSettings, sensors: list[dict[str, Any]]) -> None:
    for index, sensor in reversed(list(enumerate(settings.sensors))):
        sensor.summary = ""
        if sensor.site == "auto":
            settings.sensors.remove(index)
    for found in sensors:
        site = site_label(found["site"] or "no site")
        settings.sensor(found["id"]).summary = f"{site}, {found['rate_hz'] or 0:.0f} Hz, {found['duration_s']:.0f} s"
