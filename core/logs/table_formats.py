"""The tables that devices and their programs write, each described as a column map."""

from collections.abc import Iterable

from .column_map import Channel, Clock, ColumnMap


def _each(pattern: str, parts: Iterable[str] = "xyz") -> tuple[str, ...]:
    return tuple(pattern.format(part) for part in parts)


_XSENS_MATRIX = Channel("matrix", tuple(f"Mat[{row}][{column}]" for row in "123" for column in "123"))
_XSENS_VECTORS = (
    Channel("acceleration", _each("Acc_{}"), "m/s2"),
    Channel("world_acceleration", _each("FreeAcc_{}"), "m/s2"),
    Channel("magnetic_field", _each("Mag_{}")),
)

RECORDING = ColumnMap(
    name="recording",
    clocks=(Clock("time"), Clock("time (s)"), Clock("time (ms)", "ms"), Clock("time (us)", "us")),
    sensor_columns=("sensor",),
    channels=(
        Channel("quaternion", _each("q{}", "wxyz")),
        Channel("acceleration", _each("a{}"), "m/s2"),
        Channel("angular_velocity", _each("g{}"), "rad/s"),
        Channel("magnetic_field", _each("m{}")),
    ),
)

MT_MANAGER = ColumnMap(
    name="Xsens MT Manager",
    clocks=(Clock("SampleTimeFine", "100us", 2**32), Clock("PacketCounter", "count", 2**16), Clock("", "count")),
    channels=(
        Channel("quaternion", _each("Quat_q{}", "0123")),
        _XSENS_MATRIX,
        Channel("euler", ("Roll", "Pitch", "Yaw"), "deg"),
        Channel("angular_velocity", _each("Gyr_{}"), "rad/s"),
        Channel("world_acceleration", _each("FreeAcc_{}", "ENU"), "m/s2"),
        *_XSENS_VECTORS,
    ),
)

DOT = ColumnMap(
    name="Movella DOT",
    clocks=(Clock("SampleTimeFine", "us", 2**32),),
    channels=(
        Channel("quaternion", _each("Quat_{}", "wxyz")),
        Channel("euler", _each("Euler_{}"), "deg"),
        Channel("angular_velocity", _each("Gyr_{}"), "deg/s"),
        *_XSENS_VECTORS,
    ),
)

DOT_SDK = ColumnMap(
    name="Movella DOT SDK",
    clocks=(Clock("SampleTimeFine", "100us", 2**32, max_step=3000), *DOT.clocks),
    channels=DOT.channels,
)

XIMU3 = ColumnMap(
    name="x-IMU3",
    clocks=(Clock("Timestamp (us)", "us"),),
    channels=(
        Channel("quaternion", tuple("WXYZ")),
        Channel("quaternion", _each("Quaternion {}", "wxyz")),
        Channel("matrix", tuple(row + column for row in "XYZ" for column in "XYZ")),
        Channel("euler", ("Roll (deg)", "Pitch (deg)", "Yaw (deg)"), "deg"),
        Channel("angular_velocity", _each("Gyroscope {} (deg/s)"), "deg/s"),
        Channel("acceleration", _each("Accelerometer {} (g)"), "g"),
        Channel("world_acceleration", _each("Acceleration {} (g)"), "g", "EarthAcceleration"),
        Channel("world_acceleration", _each("{} (g)"), "g", "EarthAcceleration"),
        Channel("free_acceleration", _each("Acceleration {} (g)"), "g", "LinearAcceleration"),
        Channel("free_acceleration", _each("{} (g)"), "g", "LinearAcceleration"),
        Channel("magnetic_field", _each("{} (a.u.)")),
    ),
)

# The angles come before the quaternion, which these devices refresh far less often.
WITMOTION = ColumnMap(
    name="WitMotion",
    clocks=(Clock("Time(s)"), Clock("Time(s)", "date"), Clock("Time", "date"), Clock("Chip Time()", "date")),
    sensor_columns=("Device name", "Address"),
    channels=(
        Channel("euler", _each("Angle {}(°)"), "deg"),
        Channel("euler", _each("Angle{}(deg)"), "deg"),
        Channel("quaternion", _each("Quaternions {}()", "0123")),
        Channel("quaternion", _each("q{}", "0123")),
        *(Channel("acceleration", _each(name + "{}(g)"), "g") for name in ("Acceleration ", "Acc", "a")),
        *(Channel("angular_velocity", _each(name + "{}..."), "deg/s") for name in ("Angular velocity ", "As", "w")),
        *(Channel("magnetic_field", _each(name + "{}...")) for name in ("Magnetic field ", "H")),
    ),
)

APDM = ColumnMap(
    name="APDM",
    clocks=(Clock("Time"), Clock("Epoch time", "us")),
    channels=(
        Channel("quaternion", _each("*/Orientation/{}", ("Scalar", *"XYZ"))),
        Channel("quaternion", _each("*/Orientation/{}", "SXYZ")),
        *(Channel("acceleration", _each(f"*/{name}/{{}}"), "m/s2") for name in ("Acceleration", "Accelerometer")),
        *(Channel("angular_velocity", _each(f"*/{name}/{{}}"), "rad/s") for name in ("Angular Velocity", "Gyroscope")),
        *(Channel("magnetic_field", _each(f"*/{name}/{{}}")) for name in ("Magnetic Field", "Magnetometer")),
    ),
)

OPENSENSE = ColumnMap(
    name="OpenSense", clocks=(Clock("time"),), channels=(Channel("quaternion", _each("*/{}", "wxyz")),)
)

SENSOR_LOGGER = ColumnMap(
    name="Sensor Logger",
    clocks=(Clock("time", "ns"),),
    channels=(
        Channel("quaternion", _each("q{}", "wxyz"), file="Orientation"),
        Channel("acceleration", _each("{}"), "m/s2", "TotalAcceleration"),
        Channel("free_acceleration", _each("{}"), "m/s2", "Accelerometer"),
        Channel("gravity", _each("{}"), "m/s2", "Gravity"),
        Channel("angular_velocity", _each("{}"), "rad/s", "Gyroscope"),
        Channel("magnetic_field", _each("{}"), file="Magnetometer"),
    ),
)

PHYPHOX = ColumnMap(
    name="phyphox",
    clocks=(Clock("Time (s)"),),
    channels=(
        Channel("quaternion", tuple("wxyz"), file="Attitude"),
        Channel("free_acceleration", _each("Linear Acceleration {} (m/s^2)"), "m/s2"),
        Channel("free_acceleration", _each("{} (m/s^2)"), "m/s2", "Linear Accelerometer"),
        Channel("free_acceleration", _each("{} (m/s^2)"), "m/s2", "Linear Acceleration"),
        Channel("gravity", _each("Gravity {} (m/s^2)"), "m/s2"),
        Channel("gravity", _each("{} (m/s^2)"), "m/s2", "Gravity"),
        Channel("acceleration", _each("Acceleration {} (m/s^2)"), "m/s2"),
        Channel("acceleration", _each("{} (m/s^2)"), "m/s2", "Accelerometer"),
        Channel("angular_velocity", _each("Gyroscope {} (rad/s)"), "rad/s"),
        Channel("angular_velocity", _each("{} (rad/s)"), "rad/s"),
        Channel("magnetic_field", _each("Magnetic field {} (µT)")),
        Channel("magnetic_field", _each("{} (µT)")),
    ),
)

# In the order that they are tried, each with what gives it away: a pattern in the lines down to the header, which
# have lost their letter case and punctuation, and have "|" between their cells.
TABLE_FORMATS = (
    (RECORDING, r"\|sensor\|[^\n]*$"),
    (MT_MANAGER, r"updaterate|mtmanager|\|(quatq0|mat11|utcnano)\||^(?=.*\|packetcounter\|).*\|roll\|"),
    (DOT, r"\|devicetag|^(?=.*\|packetcounter\|).*\|(quatw|eulerx)\||(xsens|movella)technologies"),
    (DOT_SDK, r"^(?!.*\|packetcounter\|).*\|sampletimefine\|"),
    (XIMU3, r"\|timestampus\|"),
    (WITMOTION, r"\|(accelerationxg|accxg|axg|chiptime)\|"),
    (APDM, r"orientations(calar)?\||magneticfieldx\||magnetometerx\|"),
    (OPENSENSE, r"\|datatypequaternion\|"),
    (SENSOR_LOGGER, r"\|secondselapsed\|"),
    (PHYPHOX, r"\|times\|"),
)
ONE_FOLDER_A_SENSOR = (XIMU3.name, SENSOR_LOGGER.name, PHYPHOX.name)
