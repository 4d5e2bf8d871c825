"""The constrained body as an OpenSim model, scaled to a motion's skeleton."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

from .. import quaternions
from ..arrays import Array
from ..body.masses import MASS_SHARES, body_mass
from ..body.motion import Motion
from ..body.skeleton import JOINT, JOINTS, PARENTS, forward_kinematics, standing_height, stature, tip_offsets
from ..export.text import text_file
from .model import AT_REST, AXES, JOINT_ANGLES, LOWER, NAMES, OPENSIM_AXES, PELVIS_AXES, PELVIS_NAMES, UPPER, pose

TRAVEL_NAMES = ("pelvis_tx", "pelvis_ty", "pelvis_tz")
# For each joint that moves: OpenSim's names for the body below it and for the joint, and the body's radius in statures.
_PARTS = {
    JOINT["pelvis"]: ("pelvis", "ground_pelvis", 0.03),
    JOINT["spine1"]: ("abdomen", "back", 0.05),
    JOINT["spine3"]: ("torso", "thorax", 0.03),
    JOINT["neck"]: ("head", "neck", 0.04),
} | {
    JOINT[f"{side}_{joint}"]: (f"{body}_{side[0]}", f"{name}_{side[0]}", radius)
    for side in ("right", "left")
    for joint, body, name, radius in (
        ("hip", "femur", "hip", 0.035),
        ("knee", "tibia", "knee", 0.026),
        ("ankle", "calcn", "ankle", 0.018),
        ("shoulder", "humerus", "acromial", 0.022),
        ("elbow", "radius", "elbow", 0.018),
    )
}
BODIES = {joint: body for joint, (body, _, _) in _PARTS.items()}
# With every angle at zero, each body's frame is parallel to the ground's.
ZERO_POSE = pose(quaternions.IDENTITY, np.zeros(len(NAMES)))


def write_osim(motion: Motion, path: Path) -> None:
    """Write the model, with a marker at each of the 22 joints and an IMU frame on each body."""
    turns, places = forward_kinematics(ZERO_POSE, motion.offsets)
    height = stature(motion.offsets)
    tips = (places + quaternions.rotate(turns, tip_offsets(height))) @ OPENSIM_AXES.T
    places = places @ OPENSIM_AXES.T
    document = Element("OpenSimDocument", Version="40000")
    model = _add(document, "Model", "pnp_mocap", length_units="meters", force_units="N", gravity=(0, -9.81, 0))
    bodies, joints, markers = (
        SubElement(_add(model, f"{kind}Set", f"{kind.lower()}set"), "objects") for kind in ("Body", "Joint", "Marker")
    )
    bones = [(parent, places[joint]) for joint, parent in enumerate(PARENTS) if joint] + list(enumerate(tips))
    for joint, (body, name, radius) in _PARTS.items():
        own = [
            (places[start], end) for start, end in bones if _carrier(start) == joint and (places[start] != end).any()
        ]
        mass = body_mass(height) * sum(share for bone, share in enumerate(MASS_SHARES) if _carrier(bone) == joint)
        _add_body(bodies, body, np.array(own) - places[joint], radius * height, mass)
        if joint:
            above, indices = _carrier(PARENTS[joint]), JOINT_ANGLES[joint]
            element = _add_joint(joints, name, f"/bodyset/{BODIES[above]}", places[joint] - places[above], body)
            for i in indices:
                _add_coordinate(element, NAMES[i], AT_REST[i], (LOWER[i], UPPER[i]))
            axes = quaternions.rotate(turns[PARENTS[joint]], AXES[indices])
            _add_transform(element, [NAMES[i] for i in indices], axes, ())
        else:
            element = _add_joint(joints, name, "/ground", places[0], body)
            for coordinate in (*PELVIS_NAMES, *TRAVEL_NAMES):
                _add_coordinate(element, coordinate, standing_height(motion.offsets) * (coordinate == "pelvis_ty"))
            _add_transform(element, list(PELVIS_NAMES), PELVIS_AXES, TRAVEL_NAMES)
    for joint, name in enumerate(JOINTS):
        frame, origin = f"/bodyset/{BODIES[_carrier(joint)]}", places[_carrier(joint)]
        _add(markers, "Marker", f"{name}_centre", socket_parent_frame=frame, location=places[joint] - origin)
    ElementTree.indent(document, "\t")
    with text_file(path) as file:
        ElementTree.ElementTree(document).write(file, encoding="unicode", xml_declaration=True)


def _carrier(joint: int) -> int:
    """The nearest joint that moves, at or above this one."""
    return joint if joint in BODIES else _carrier(PARENTS[joint])


def _add_body(bodies: Element, name: str, bones: Array, radius: float, mass: float) -> None:
    """A body drawn as an ellipsoid round each of its (N, 2, 3) bones."""
    radii = np.maximum(np.abs(bones[:, 1] - bones[:, 0]) / 2, radius)
    squares = np.maximum(np.ptp(bones, axis=(0, 1)) / 2, radius) ** 2
    inertia = (*(mass / 5 * (squares.sum() - squares)), 0, 0, 0)
    body = _add(bodies, "Body", name, mass=mass, mass_center=bones.mean((0, 1)), inertia=inertia)
    frames = SubElement(body, "components")
    _add(frames, "PhysicalOffsetFrame", f"{name}_imu", socket_parent="..")
    for index, (bone, size) in enumerate(zip(bones, radii, strict=True)):
        frame = _add(frames, "PhysicalOffsetFrame", f"{name}_bone{index}", socket_parent="..", translation=bone.mean(0))
        _add(SubElement(frame, "attached_geometry"), "Ellipsoid", "shape", socket_frame="..", radii=size)


def _add_joint(joints: Element, name: str, parent: str, place: Array, child: str) -> Element:
    joint = _add(joints, "CustomJoint", name, socket_parent_frame="offset", socket_child_frame=f"/bodyset/{child}")
    _add(SubElement(joint, "frames"), "PhysicalOffsetFrame", "offset", socket_parent=parent, translation=place)
    SubElement(joint, "coordinates")
    return joint


def _add_coordinate(joint: Element, name: str, default: float, limits: tuple[float, float] | None = None) -> None:
    clamped = "true" if limits else "false"
    _add(joint[-1], "Coordinate", name, default_value=default, range=limits or (-1e5, 1e5), clamped=clamped)


def _add_transform(joint: Element, turns: list[str], axes: Array, travel: tuple[str, ...]) -> None:
    """OpenSim wants three independent axes of each kind, used or not."""
    axes = np.round(axes @ OPENSIM_AXES.T)
    axes = np.concatenate([axes, np.eye(3)[~axes.any(0)]])
    transform = SubElement(joint, "SpatialTransform")
    for kind, names, directions in (("rotation", turns, axes), ("translation", travel, np.eye(3))):
        for index, direction in enumerate(directions):
            name = names[index] if index < len(names) else ""
            axis = _add(transform, "TransformAxis", f"{kind}{index + 1}", coordinates=name, axis=direction)
            if name:
                _add(axis, "LinearFunction", "function", coefficients=(1, 0))
            else:
                _add(axis, "Constant", "function", value=0)


def _add(parent: Element, tag: str, name: str, /, **properties: str | ArrayLike) -> Element:
    element = SubElement(parent, tag, name=name)
    for key, value in properties.items():
        text = value if isinstance(value, str) else " ".join(f"{x:.9g}" for x in np.round(np.ravel(value), 9) + 0)
        SubElement(element, key).text = text
    return element
