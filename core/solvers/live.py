"""The causal solver: one network step and one physics step a frame."""

from pathlib import Path

import numpy as np

from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import DEFAULT_HEIGHT, forward_kinematics, rest_offsets
from ..calibration.take import CalibratedTake
from ..networks.leaves import LEAVES, POSITION_UNIT, leaf_positions, sensor_positions
from ..networks.model_file import load_model
from ..networks.signals import STRIDE, SignalConditioner
from ..options import Options
from ..physics.estimate import Estimate
from ..physics.optimizer import PhysicsOptimizer
from ..physics.pose import Pose, collect_poses
from ..reporting import SILENT, Reporter
from .lulls import LullWatch


class LiveNetwork:
    def __init__(self, height: float, model: str | Path | None = None, first_pose: Array | None = None) -> None:
        self._session = load_model("live", model).session
        self._size = height / DEFAULT_HEIGHT
        self._conditioner = SignalConditioner(causal=True, size=self._size)
        self._lulls = LullWatch()
        self._memory = np.zeros(self._session.get_inputs()[-1].shape, np.float32)
        self._unknown_pose = np.zeros((1, 1 + 3 * LEAVES), np.float32)
        self._first_poses = [] if first_pose is None else [_known(first_pose)] * STRIDE

    def step(self, orientation: Array, acceleration: Array, angular_velocity: Array) -> Estimate:
        signals = self._conditioner.feed(orientation[None], acceleration[None], angular_velocity[None])
        inputs = signals._asdict()
        inputs["first_pose"] = self._first_poses.pop() if self._first_poses else self._unknown_pose
        inputs["memory"] = self._memory
        *outputs, memory = self._session.run(None, inputs)
        if self._lulls.is_telling(signals):
            self._memory = memory
        return Estimate(*[output[0] for output in outputs]).scaled(self._size)


class LiveSolver:
    """Feed it sixty frames a second. It starts from `first_pose` (22, 4) if that is known, and from any pose if not."""

    def __init__(
        self,
        height: float = DEFAULT_HEIGHT,
        flat_floor: bool = False,
        model: str | Path | None = None,
        first_pose: Array | None = None,
    ) -> None:
        self.offsets = rest_offsets(height)
        self._network = LiveNetwork(height, model, first_pose)
        self._physics = PhysicsOptimizer(self.offsets, flat_floor)

    def step(self, orientation: Array, acceleration: Array, angular_velocity: Array) -> Pose:
        """From one frame of a CalibratedTake, (6, 4), (6, 3) and (6, 3) in the order of SITES; NaN where silent."""
        return self._physics.step(self._network.step(orientation, acceleration, angular_velocity))

    def play(self, take: CalibratedTake, reporter: Reporter = SILENT) -> Motion:
        """Step through a 60 Hz take of the six SITES."""
        frames = zip(take.orientation, take.acceleration, take.angular_velocity, strict=True)
        return collect_poses((self.step(*frame) for frame in frames), len(take), self.offsets, reporter)


def solve(take: CalibratedTake, options: Options, reporter: Reporter = SILENT) -> Motion:
    """From a 60 Hz take of the six SITES."""
    height = options.height or take.height or DEFAULT_HEIGHT
    return LiveSolver(height, options.flat_floor, options.model).play(take, reporter)


def _known(pose: Array) -> Array:
    rotations, positions = forward_kinematics(pose, rest_offsets())
    leaves = leaf_positions(sensor_positions(rotations, positions, rest_offsets()), rotations[:1])
    return np.append(1, leaves / POSITION_UNIT).astype(np.float32)[None]
