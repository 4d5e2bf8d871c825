"""Tables as people and spreadsheets save them, column maps, and the limits."""

import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.logs import sources
from pnp_mocap.core.logs.column_map import ColumnMap
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.recording_csv import HEADER, format_row, parse_row, row_values, write_recording
from pnp_mocap.core.logs.unknown import UnknownColumns, propose_map
from pnp_mocap.core.options import Options


def with_delimiter(text, delimiter):
    return re.sub("[,\t]", delimiter, text)


def each_row(text, change):
    return "\n".join(change(line) if line.count(",") + line.count("\t") > 3 else line for line in text.split("\n"))


RESAVED = {
    "semicolons": lambda text: with_delimiter(text, ";"),
    "tabs": lambda text: with_delimiter(text, "\t"),
    "decimal commas": lambda text: with_delimiter(text, ";").replace(".", ","),
    "quoted decimal commas": lambda text: each_row(
        text, lambda row: f'"{with_delimiter(row, "|")}"'.replace(".", ",").replace("|", '","')
    ),
    "grouped digits": lambda text: re.sub(
        r"(?<=;)[1-9]\d{3,}(?=;-?\d,)", lambda n: f"{int(n[0]):_}".replace("_", "."), RESAVED["decimal commas"](text)
    ),
    "byte-order mark": lambda text: "\ufeff" + text,
    "upper case": str.upper,
    "title rows": lambda text: "Session 3, left handed\nRecorded on:,2026-01-05\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n").replace("\n\n", "\n,,,,\n", 9),
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "spaces": lambda text: with_delimiter(text, ", "),
    "trailing separator": lambda text: each_row(with_delimiter(text, ","), lambda row: row + ","),
    "minus signs": lambda text: re.sub(r"(?<=[,\t])-", "−", text),
}


def assert_same(found, expected, rows=slice(None)):
    for stream, original in zip(found.streams, expected.streams, strict=True):
        assert stream.site == original.site
        np.testing.assert_allclose(stream.time, original.time[rows], atol=1e-6)
        np.testing.assert_allclose(row_values(stream), row_values(original)[rows], rtol=1e-5, atol=2e-6)


@pytest.mark.parametrize("change", RESAVED)
@pytest.mark.parametrize("name", ["csv", "dot", "mt_manager", "apdm_7"])
def test_a_resaved_file_reads_the_same(name, change, writers, brief, tmp_path, heard):
    log = writers[name](brief, tmp_path)
    expected = read_recording(log)
    for file in tmp_path.iterdir():
        file.write_bytes(RESAVED[change](file.read_text("utf-8")).encode())
    assert_same(read_recording(log, reporter=heard), expected)
    assert heard == []


def test_absent_quantities_empty_cells_and_negative_times_survive(brief, edit, tmp_path):
    def sparse(stream):
        acceleration = stream.acceleration.copy()
        acceleration[3:5] = np.nan
        return replace(stream, time=stream.time - 5, acceleration=acceleration, magnetic_field=None)

    written = edit(edit(brief, sparse), lambda stream: replace(stream, orientation=None), "head")
    write_recording(written, tmp_path / "take.csv")
    read = read_recording(tmp_path / "take.csv")
    assert_same(read, written)
    assert read.streams[4].orientation is None and read.streams[0].magnetic_field is None


def test_columns_are_found_by_name(tmp_path):
    (tmp_path / "a.csv").write_text("az,note,Sensor,ay,time,ax\n9.5,ok,Head,2,0,1\n9.6,,head ,2,0.02,1\n")
    (stream,) = read_recording(tmp_path / "a.csv").streams
    assert (stream.site, stream.acceleration.tolist()) == ("head", [[1, 2, 9.5], [1, 2, 9.6]])


def test_the_live_protocol_needs_no_header(writers, brief, tmp_path):
    log = writers["csv"](brief, tmp_path)
    log.write_text(log.read_text().replace(HEADER, "Tracker ready"))
    assert_same(read_recording(log), brief)


@given(st.text(min_size=1).map(lambda name: " ".join(name.split())).filter(str.isprintable).filter(len))
def test_any_sensor_name_stays_one_cell_of_text(name):
    line = format_row(1.5, name, [0.5] * 4 + [np.nan] * 9)
    time, sensor, values = parse_row(line)
    assert (time, sensor, values[3], np.isnan(values[4:]).all()) == (1.5, name, 0.5, True)
    assert line[len("1.500000,") :].lstrip('"')[0] not in "=+-@"


@given(st.text(alphabet='0123456789,.-e" \nnai'))
def test_any_line_is_a_row_or_nothing(line):
    row = parse_row(line)
    assert row is None or not np.isinf(row[2]).any()


@pytest.mark.parametrize("lost", [2, 5, 11, 40, 100])
def test_a_last_row_cut_short_loses_only_itself(lost, writers, brief, tmp_path):
    log = writers["apdm"](brief, tmp_path)
    expected = read_recording(log)
    log.write_bytes(log.read_bytes()[:-lost])
    assert_same(read_recording(log), expected, slice(-1))


@pytest.mark.parametrize("damage", [lambda row: row[:40] + row[70:], lambda row: row + row, lambda row: row + "x"])
def test_a_damaged_row_is_left_out_and_named(damage, writers, brief, tmp_path, heard):
    log = writers["csv"](brief, tmp_path)
    lines = log.read_text().split("\n")
    lines[49] = damage(lines[49])
    log.write_text("\n".join(lines))
    assert [len(stream.time) for stream in read_recording(log, reporter=heard).streams] == [29] + [30] * 5
    assert "line 50" in heard[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace(".", ","), "line 2 has too many cells"),
        (lambda text: re.sub(r"(\d)\n", r"\1 uT\n", text), "line 2 has '.* uT' under 'mz'"),
        (lambda text: text.replace("gy,", "other,"), "lacks the column 'gy'"),
        (lambda text: re.sub(r"[-.\de]+\n", "\n", text), "no values under 'mz'"),
        (lambda text: text.replace("mx,my,mz", "ax,ay,az"), "two columns called 'ax'"),
        (lambda text: text.replace("time,", "when,"), "needs a 'time' column"),
        (lambda text: HEADER, "no samples"),
        (lambda text: "", "is empty"),
    ],
)
def test_an_ambiguous_table_gets_its_cause(change, message, writers, brief, tmp_path):
    log = writers["csv"](brief, tmp_path)
    log.write_text(change(log.read_text()))
    with pytest.raises(InputError, match=message):
        read_recording(log)


def test_an_unknown_table_is_read_through_a_saved_map(brief, edit, tmp_path):
    header = ["millis"] + [
        f"{s.site}.{name}" for s in brief.streams for name in ("q1", "q2", "q3", "q0", "accX", "accY", "accZ")
    ]
    columns = [part for s in brief.streams for part in (np.roll(s.orientation, -1, 1), s.acceleration / 9.80665)]
    log = tmp_path / "diy.csv"
    np.savetxt(
        log,
        np.column_stack([brief.streams[0].time * 1000, *columns]),
        delimiter=";",
        header=";".join(header),
        comments="",
    )
    with pytest.raises(UnknownColumns, match="--column-map") as unknown:
        read_recording(log)
    propose_map(unknown.value.table).save(tmp_path / "map.json")
    expected = edit(brief, lambda s: replace(s, time=s.time - s.time[0], angular_velocity=None, magnetic_field=None))
    assert_same(read_recording(log, Options(column_map=str(tmp_path / "map.json"))), expected)


def test_a_map_can_number_the_columns_of_one_file_a_sensor(brief, edit, tmp_path):
    for stream in brief.streams:
        np.savetxt(tmp_path / f"{stream.site}.log", np.roll(stream.orientation, -1, 1), delimiter=",")
    (tmp_path / "map.json").write_text(json.dumps({"version": 1, "quaternion": {"columns": [4, 1, 2, 3]}}))
    read = read_recording(tmp_path, Options(column_map=str(tmp_path / "map.json"), rate=60))
    for stream in read.streams:
        original = next(other for other in brief.streams if other.site == stream.site)
        np.testing.assert_allclose(stream.orientation, original.orientation, atol=1e-6)
    assert len(read.streams) == 6


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"version": 1}, "no measured columns"),
        ({"version": 1, "euler": {"columns": ["a", "b"]}}, "roll, pitch, yaw"),
        ({"version": 1, "acceleration": {"columns": ["a", "b", "c"], "unit": "mph"}}, "m/s2, g"),
        ([], "no version"),
    ],
)
def test_a_bad_map_is_refused_by_name(stored, message, tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=message):
        ColumnMap.load(tmp_path / "map.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<mvnx>" + "<a>" * 100, "levels deep"),
        ('<!DOCTYPE x [<!ENTITY a "b">]><mvnx>&a;</mvnx>', "entities"),
        (HEADER + "".join(f"\n0,s{index},1,0,0,0" for index in range(300)), "over 256 sensors"),
        (HEADER + "".join(f"\n{index * 1000},head,1,0,0,0" for index in range(50)), "over 12 hours"),
    ],
    ids=["nesting", "entities", "sensors", "duration"],
)
def test_limits(text, message, tmp_path):
    (tmp_path / "log").write_text(text)
    with pytest.raises(InputError, match=message):
        read_recording(tmp_path / "log")


def test_a_zip_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", bytes(2**21))
    with pytest.raises(InputError, match="unpacks to over"):
        read_recording(tmp_path / "big.zip")
