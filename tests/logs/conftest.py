"""One authored take, and writers that save it as each maker's program would."""

import json
import struct
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import GRAVITY
from pnp_mocap.core.logs import recording_csv
from pnp_mocap.core.reporting import Reporter
from pnp_mocap.core.synthesis.recording import synthesize_recording
from scipy.spatial.transform import Rotation

G = 9.80665
MVN_LABELS = ("LeftForeArm", "RightForeArm", "LeftLowerLeg", "RightLowerLeg", "Head", "Pelvis")
OPENSENSE_LABELS = ("radius_l_imu", "radius_r_imu", "tibia_l_imu", "tibia_r_imu", "head_imu", "pelvis_imu")


@pytest.fixture(scope="session")
def motion():
    return stroll(5, still_s=2.5, wave_s=2)


@pytest.fixture(scope="session")
def recording(motion):
    return synthesize_recording(motion, seed=3)


@pytest.fixture(scope="session")
def brief(recording):
    """Half a second of walking."""
    return with_streams(recording, lambda stream: rows_of(stream, slice(270, 300)))


@pytest.fixture
def heard():
    class Notes(list, Reporter):
        note = list.append

    return Notes()


@pytest.fixture(scope="session")
def edit():
    """Changes every stream of a recording, or the one at `site`."""
    return with_streams


@pytest.fixture(scope="session")
def cut():
    return rows_of


@pytest.fixture(scope="session")
def writers():
    """By name, functions that save a recording into a folder and return the path to read."""
    return {name.removeprefix("write_"): value for name, value in globals().items() if name.startswith("write_")}


def with_streams(recording, change, site=None):
    streams = (change(stream) if site in (None, stream.site) else stream for stream in recording.streams)
    return replace(recording, streams=tuple(stream for stream in streams if stream))


def rows_of(stream, rows):
    names = ("time", "orientation", "acceleration", "angular_velocity", "magnetic_field")
    return replace(stream, **{name: values[rows] for name in names if (values := getattr(stream, name)) is not None})


def table(path, header, *columns, delimiter=","):
    def cells(column):
        return [delimiter.join(f"{x:.7f}" for x in row) if np.ndim(row) else str(row) for row in column]

    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (delimiter.join(row) for row in zip(*map(cells, columns), strict=True))
    path.write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")


def names(pattern, parts="XYZ", delimiter=","):
    return delimiter.join(pattern.format(part) for part in parts)


def ticks(stream, per_second, start=0):
    return np.round(stream.time * per_second).astype(np.int64) + start


def angles(stream):
    return Rotation.from_quat(stream.orientation, scalar_first=True).as_euler("xyz", degrees=True)


def free_in_world(stream):
    return quaternions.rotate(stream.orientation, stream.acceleration) + GRAVITY


def gravity_in_sensor(stream):
    return quaternions.rotate(quaternions.inverse(stream.orientation), -GRAVITY)


def clock_text(stream):
    return (np.datetime64("2026-10-02T23:59:56") + ticks(stream, 1000).astype("timedelta64[ms]")).astype(str)


def zipped(folder, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*.*")):
            archive.write(file, file.relative_to(folder))
    return path


def write_csv(recording, folder):
    recording_csv.write_recording(recording, folder / "take.csv")
    return folder / "take.csv"


def write_dot(recording, folder):
    """Streamed and synchronised, with the clock wrapping during the take."""
    for stream in recording.streams:
        header = (
            f"sep=,\nDeviceTag:,{stream.site}\nSyncStatus:,Synced\nStartTime: ,2026-01-05_10:00:00_100 CET\n"
            "© Movella Technologies B. V.\n\n"
            f"PacketCounter,SampleTimeFine,{names('Quat_{}', 'WXYZ')},{names('FreeAcc_{}')}"
        )
        stamps = ticks(stream, 1e6, 2**32 - 4_700_000) % 2**32
        path = folder / f"{stream.site}_20260105_100000_100.csv"
        table(path, header, range(len(stamps)), stamps, stream.orientation, free_in_world(stream))
    return folder


def write_dot_onboard(recording, folder):
    """Each sensor on its own clock, zipped."""
    for index, stream in enumerate(recording.streams):
        header = (
            f"sep=,\nDeviceTag:,{stream.site}\nStartTime: ,2026-01-05_10:00:00_000 CET\n\n"
            f"PacketCounter,SampleTimeFine,{names('Euler_{}')},{names('Acc_{}')},{names('Gyr_{}')}"
        )
        stamps = ticks(stream, 1e6, 3_000_000 * index)
        signals = angles(stream), stream.acceleration, np.degrees(stream.angular_velocity)
        table(
            folder / f"dot/S{index}_D4CA6EF1770{index}_20260105_100000.csv",
            header,
            range(len(stamps)),
            stamps,
            *signals,
        )
    return zipped(folder / "dot", folder / "take.zip")


def write_dot_sdk(recording, folder):
    for stream in recording.streams:
        header = f"SampleTimeFine,{names('Quat_{}', 'WXYZ')},{names('FreeAcc_{}')}"
        path = folder / f"logfile_{stream.site}.csv"
        table(path, header, ticks(stream, 1e4, 77_000), stream.orientation, free_in_world(stream))
        path.write_text(path.read_text() + f"{ticks(stream, 1e4, 77_167)[-1]}\n")
    return folder


def write_mt_manager(recording, folder, settings="// Update Rate: 60.0Hz"):
    """With the counter wrapping during the take."""
    for index, stream in enumerate(recording.streams):
        matrix = [f"Mat[{row}][{column}]" for column in "123" for row in "123"]
        columns = ["PacketCounter", "SampleTimeFine", names("Acc_{}", delimiter="\t"), names("Gyr_{}", delimiter="\t")]
        counter = [f"{count % 65536:05}" for count in ticks(stream, 60, 65250)]
        by_column = quaternions.to_matrix(stream.orientation).transpose(0, 2, 1).reshape(-1, 9)
        signals = [""] * len(counter), stream.acceleration, stream.angular_velocity, by_column
        path = folder / f"MT_0120_{stream.site}_00B421E{index}.txt"
        table(
            path,
            f"// Start Time: Unknown\n{settings}\n" + "\t".join(columns + matrix),
            counter,
            *signals,
            delimiter="\t",
        )
    return folder


def write_ximu3(recording, folder):
    for index, stream in enumerate(recording.streams):
        device = folder / f"{stream.site.replace('_', ' ').title()} 64F0EDB{index} (UDP)"
        stamps = ticks(stream, 1e6, 917_418_209)
        header = f"Timestamp (us),{names('Gyroscope {} (deg/s)')},{names('Accelerometer {} (g)')}"
        table(device / "Inertial.csv", header, stamps, np.degrees(stream.angular_velocity), stream.acceleration / G)
        table(device / "Quaternion.csv", "Timestamp (us),W,X,Y,Z", stamps, stream.orientation)
        table(device / "HighGAccelerometer.csv", f"Timestamp (us),{names('{} (g)')}", stamps, stream.acceleration)
    return folder


def write_ximu3_earth(recording, folder):
    for stream in recording.streams:
        stamps = ticks(stream, 1e6)
        header = f"Timestamp (us),{names('{} (g)')}"
        table(folder / stream.site / "EarthAcceleration.csv", header, stamps, free_in_world(stream) / G)
        header = "Timestamp (us),Roll (deg),Pitch (deg),Yaw (deg)"
        table(folder / stream.site / "EulerAngles.csv", header, stamps, angles(stream))
    return folder


def write_witmotion_app(recording, folder):
    """All sensors in one file, across midnight."""
    columns = [names(pattern, delimiter="\t") for pattern in ("Acc{}(g)", "As{}(°/s)", "Angle{}(°)", "H{}(uT)")]
    parts = [
        (
            clock_text(s),
            [f"WT901({s.site})"] * len(s.time),
            s.acceleration / G,
            np.degrees(s.angular_velocity),
            angles(s),
        )
        for s in recording.streams
    ]
    order = np.argsort(np.concatenate([stream.time for stream in recording.streams]), kind="stable")
    joined = [np.concatenate(column)[order] for column in zip(*parts, strict=True)]
    header = "\t".join(["time", "DeviceName", *columns])
    table(folder / "take.txt", header, *joined, ["null\tnull\tnull"] * len(order), delimiter="\t")
    return folder / "take.txt"


def write_witmotion_pc(recording, folder):
    """Times of day across midnight, a stale quaternion, padded rows and a trailing comma."""
    for stream in recording.streams:
        columns = [names(pattern) for pattern in ("Acceleration {}(g)", "Angular velocity {}(°/s)", "Angle {}(°)")]
        header = ",".join(["\ufeffTime,Device name,Chip Time()", *columns, names("Quaternions {}()", "0123")])
        start = [f" {text[11:]}, {stream.site}, 2015-1-1 0:0:7:35" for text in clock_text(stream)]
        signals = stream.acceleration / G, np.degrees(stream.angular_velocity), angles(stream)
        table(folder / f"{stream.site}.csv", header, start, *signals, ["1,0,0,0,"] * len(start))
    return folder


def write_witmotion_old(recording, folder):
    for stream in recording.streams:
        columns = [names(pattern, "xyz", "\t") for pattern in ("a{}(g)", "w{}(deg/s)", "Angle{}(deg)")]
        signals = stream.acceleration / G, np.degrees(stream.angular_velocity), angles(stream)
        header = "StartTime: 2026-01-05 10:00:00.000\n" + "\t".join(["Time(s)", *columns])
        table(folder / f"{stream.site}.txt", header, (stream.time + 43200)[:, None], *signals, delimiter="\t")
    return folder


def write_witmotion_card(recording, folder):
    def packet(kind, body):
        return bytes([0x55, kind, *body, (0x55 + kind + sum(body)) % 256])

    for stream in recording.streams:
        counts = np.stack(
            [stream.acceleration / G / 16, np.degrees(stream.angular_velocity) / 2000, angles(stream) / 180], 1
        )
        data = b""
        for ms, triples in zip(
            ticks(stream, 1000), np.round(counts * 32768).clip(-32768, 32767).astype(int), strict=True
        ):
            data += packet(0x50, struct.pack("<6BH", 26, 1, 5, 10, 0, *divmod(ms, 1000)))
            data += b"".join(packet(0x51 + k, struct.pack("<4h", *triple, 0)) for k, triple in enumerate(triples))
        (folder / f"{stream.site}.TXT").write_bytes(data)
    return folder


def write_apdm(recording, folder):
    quantities = [("Acceleration", "XYZ"), ("Angular Velocity", "XYZ"), ("Orientation", ["Scalar", *"XYZ"])]
    columns = [names(f"{s.site}/{name}/{{}}", parts) for s in recording.streams for name, parts in quantities]
    header = f"Test Name:,Stroll 01\nSample Rate:,60,Hz\nTime,{','.join(columns)}\ns" + ",m/s^2,m/s^2,m/s^2,,,,,,," * 6
    signals = [values for s in recording.streams for values in (s.acceleration, s.angular_velocity, s.orientation)]
    table(folder / "take.csv", header, recording.streams[0].time[:, None], *signals)
    return folder / "take.csv"


def write_apdm_7(recording, folder):
    labels = ("Left Wrist", "Right Wrist", "Left Ankle", "Right Ankle", "Head", "Lumbar")
    header = "\n".join(
        [
            "Format=7" + "".join(f",{5700 + k},,,{label}" + "," * 10 for k, label in enumerate(labels)),
            "Time" + ",Accelerometer,,,Gyroscope,,,Magnetometer,,,Barometer,Orientation,,," * 6,
            ",X,Y,Z,X,Y,Z,X,Y,Z,,S,X,Y,Z" * 6,
        ]
    )
    signals = [
        values
        for s in recording.streams
        for values in (s.acceleration, s.angular_velocity, s.magnetic_field, [101] * len(s.time), s.orientation)
    ]
    table(folder / "take.csv", header, ticks(recording.streams[0], 1e6, 1550879504438281), *signals)
    return folder / "take.csv"


def write_opensense(recording, folder):
    header = "\nDataRate=60.000000\nDataType=Quaternion\nversion=3\nendheader\n" + "\t".join(
        ["time", *OPENSENSE_LABELS]
    )
    cells = [[",".join(map(str, q)) for q in stream.orientation] for stream in recording.streams]
    table(folder / "take.sto", header, recording.streams[0].time, *cells, delimiter="\t")
    return folder / "take.sto"


def write_mvnx(recording, folder, segments=None, t_pose=(1, 0, 0, 0) * 6):
    """`segments` are (T, 6, 4) orientations in MVN's convention. Without them the file has sensors alone."""

    def element(tag, values):
        return f"<{tag}>{' '.join(f'{x:.6f}' for x in np.ravel(values))}</{tag}>"

    orientation = np.stack([stream.orientation for stream in recording.streams], 1)
    acceleration = np.stack([free_in_world(stream) for stream in recording.streams], 1)
    frames = [
        f'<frame time="{round(index / 0.06)}" index="{index}" type="normal">'
        + (element("orientation", segments[index]) if segments is not None else "")
        + element("sensorFreeAcceleration", acceleration[index])
        + element("sensorOrientation", orientation[index])
        + "</frame>\n"
        for index in range(len(orientation))
    ]
    segment_list, sensor_list = (
        "".join(f'<{tag} label="{name}"/>' for name in MVN_LABELS) for tag in ("segment", "sensor")
    )
    (folder / "take.mvnx").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<mvnx xmlns="http://www.xsens.com/mvn/mvnx"><subject frameRate="60">'
        f"<segments>{segment_list}</segments><sensors>{sensor_list}</sensors><frames>\n"
        f'<frame time="0" index="" type="identity">{element("orientation", [1, 0, 0, 0] * 6)}</frame>\n'
        f'<frame time="0" index="" type="tpose">{element("orientation", t_pose)}</frame>\n'
        f"{''.join(frames)}</frames></subject></mvnx>\n"
    )
    return folder / "take.mvnx"


def sensor_logger_tables(stream, is_ios):
    sign = -1 if is_ios else 1
    return {
        "Accelerometer": ("zyx", sign * (stream.acceleration - gravity_in_sensor(stream))[:, ::-1]),
        "AccelerometerUncalibrated": ("zyx", stream.acceleration / G),
        "Gravity": ("zyx", sign * gravity_in_sensor(stream)[:, ::-1]),
        "Gyroscope": ("zyx", stream.angular_velocity[:, ::-1]),
        "Orientation": (["qz", "qy", "qx", "qw"], stream.orientation[:, ::-1]),
    }


def write_sensor_logger(recording, folder):
    """A folder of zips, half of them from iPhones."""
    (folder / "take").mkdir()
    for index, stream in enumerate(recording.streams):
        phone = folder / "phones" / stream.site
        for name, (columns, values) in sensor_logger_tables(stream, index % 2).items():
            stamps = ticks(stream, 1e9, 1_790_000_000 * 10**9)
            table(phone / f"{name}.csv", f"time,seconds_elapsed,{','.join(columns)}", stamps, stream.time, values)
        (phone / "Metadata.csv").write_text(f"version,platform\n3,{'ios' if index % 2 else 'android'}\n")
        (phone / "Annotation.csv").touch()
        zipped(phone, folder / "take" / f"{stream.site}-2026-09-21_12-00-00.zip")
    return folder / "take"


def write_sensor_logger_json(recording, folder):
    for stream in recording.streams:
        stamps = ticks(stream, 1e9, 1_790_000_000 * 10**9)
        records = [
            {
                "sensor": name,
                "time": str(stamp),
                "seconds_elapsed": "0",
                **dict(zip(columns, map(str, row), strict=True)),
            }
            for name, (columns, values) in sensor_logger_tables(stream, True).items()
            for stamp, row in zip(stamps, values, strict=True)
        ]
        (folder / f"{stream.site}.json").write_text(json.dumps(records))
    return folder


def write_phyphox(recording, folder):
    """A zip of folders. Each phone's clock starts at its own moment."""
    for index, stream in enumerate(recording.streams):
        phone, time = folder / "phones" / stream.site, (stream.time + index / 4)[:, None]
        header = '"Time (s)";' + names('"Acceleration {} (m/s^2)"', "xyz", ";")
        table(phone / "Accelerometer.csv", header, time, stream.acceleration, delimiter=";")
        table(phone / "Gyroscope.csv", '"Time (s)",' + names('"{} (rad/s)"'), time, stream.angular_velocity)
        table(phone / "Magnetometer.csv", '"Time (s)",' + names('"{} (µT)"'), time, stream.magnetic_field)
        header = '"event","experiment time","system time","system time text"'
        table(phone / "meta/time.csv", header, [f'"START",0.0E0,{1790000000 - index / 4},"2026-09-21"'])
    return zipped(folder / "phones", folder / "take.zip")
