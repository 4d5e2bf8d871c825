"""The skeleton as jointed masses, with MuJoCo for its mass matrix, bias forces and Jacobians."""

import mujoco
import numpy as np

from ..arrays import Array
from ..body.legs import ANKLES
from ..body.masses import MASS_SHARES, body_mass, bone_vectors
from ..body.motion import SUPPORT_POINTS
from ..body.skeleton import DEFAULT_HEIGHT, FPS, JOINTS, PARENTS, sole_heights, stature

_RIGID = ("collar", "wrist", "foot")  # these ride on their parents
_BONE_RADIUS_M = 0.05
_TRUNK_RADIUS_M = 0.12
_HEEL_SHARE = 0.03  # of stature, behind the ankle
_TRUNK = ("pelvis", "spine1", "spine2", "spine3", "head")


def _descendants(joint: int) -> list[int]:
    return [joint, *(below for child, parent in enumerate(PARENTS) if parent == joint for below in _descendants(child))]


# In MuJoCo's depth-first order.
TURNING_JOINTS = [joint for joint in _descendants(0) if not JOINTS[joint].endswith(_RIGID)]
DEGREES_OF_FREEDOM = 3 + 3 * len(TURNING_JOINTS)


class RigidBody:
    """Generalised velocities are the pelvis's in the world, then each turning joint's spin in its bone's frame."""

    def __init__(self, offsets: Array) -> None:
        self._model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{_bone(0, offsets)}</worldbody></mujoco>")
        self._data = mujoco.MjData(self._model)
        self._bodies = [self._model.body(JOINTS[joint]).id for joint in SUPPORT_POINTS]
        self._coordinates, self._origins = self._data.qpos, self._data.xpos
        self._target = self._coordinates.copy()
        self.size = stature(offsets) / DEFAULT_HEIGHT
        self.mass = body_mass(stature(offsets))
        self.translation: Array = self._coordinates[:3]
        self.rotations: Array = self._coordinates[3:].reshape(-1, 4)
        """Of the TURNING_JOINTS."""
        self.velocity: Array = self._data.qvel
        self.inertia = np.zeros((DEGREES_OF_FREEDOM, DEGREES_OF_FREEDOM))
        self.bias = np.zeros(DEGREES_OF_FREEDOM)
        """Gravity, centrifugal and Coriolis forces."""
        self.jacobians = np.zeros((len(SUPPORT_POINTS), 3, DEGREES_OF_FREEDOM))
        self.force_jacobians = self.jacobians.copy()
        """The same, but under the heels in place of the ankles: there the floor pushes."""
        self.points = np.zeros((len(SUPPORT_POINTS), 3))
        """World positions of the SUPPORT_POINTS."""
        self._jacobian_of = list(zip(self.jacobians, self._bodies, strict=True))

    def update(self) -> None:
        """Bring the points, Jacobians, inertia and bias up to date with the pose and velocity."""
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_makeM(model, data)
        mujoco.mj_fullM(model, data, self.inertia)
        mujoco.mj_comVel(model, data)
        mujoco.mj_rne(model, data, 0, self.bias)
        for jacobian, body in self._jacobian_of:
            mujoco.mj_jacBody(model, data, jacobian, None, body)
        self.force_jacobians[:] = self.jacobians
        for heel in range(len(ANKLES)):
            mujoco.mj_jacSite(model, data, self.force_jacobians[heel], None, heel)
        self._origins.take(self._bodies, 0, out=self.points)

    def turns_to(self, rotations: Array) -> Array:
        """(DEGREES_OF_FREEDOM - 3,) rotation vectors from the present pose to (22, 4) local `rotations`."""
        self._target[3:] = rotations.take(TURNING_JOINTS, 0).ravel()
        turns = np.empty(DEGREES_OF_FREEDOM)
        mujoco.mj_differentiatePos(self._model, turns, 1.0, self._coordinates, self._target)
        return turns[3:]

    def advance(self, acceleration: Array) -> None:
        """One frame of semi-implicit Euler integration."""
        self.velocity += acceleration / FPS
        mujoco.mj_integratePos(self._model, self._coordinates, self.velocity, 1 / FPS)


def _bone(joint: int, offsets: Array) -> str:
    """MJCF for a bone, as a capsule of its share of the mass, and for all below it."""
    name, height = JOINTS[joint], stature(offsets)
    end = bone_vectors(offsets)[joint]
    hinge = "" if joint not in TURNING_JOINTS else '<joint type="ball"/>' if joint else "<freejoint/>"
    radius = _TRUNK_RADIUS_M if name in _TRUNK else _BONE_RADIUS_M
    mass = MASS_SHARES[joint] * body_mass(height)
    shape = f'<geom type="capsule" fromto="0 0 0 {_numbers(end)}" size="{radius}" mass="{mass}"/>'
    if joint in ANKLES:
        shape += f'<site pos="0 {_HEEL_SHARE * height} {-sole_heights(offsets)[0]}"/>'
    children = "".join(_bone(child, offsets) for child, parent in enumerate(PARENTS) if parent == joint)
    return f'<body name="{name}" pos="{_numbers(offsets[joint] * (joint > 0))}">{hinge}{shape}{children}</body>'


def _numbers(values: Array) -> str:
    return " ".join(f"{value:.6f}" for value in values)
