"""What the pose networks are taught, for the live and the offline solver."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from torch.nn import functional

from .. import quaternions
from ..arrays import Array
from ..body.motion import SUPPORT_POINTS
from ..body.skeleton import FPS, JOINTS, PARENTS, rest_offsets
from ..networks.leaves import POSITION_UNIT, leaf_positions, sensor_positions
from ..networks.signals import ACCELERATION_UNIT, PELVIS, SMOOTHING_DELAY, STRIDE, SignalConditioner, measured_spin
from ..physics.estimate import stillness_at
from ..physics.fictitious import fictitious_acceleration
from .episodes import Episodes, as_worn
from .export import Graph
from .losses import ground_loss, lengths, over_a_stride
from .pose_graphs import pose_graph
from .pose_network import MOVEMENT_SIZES, POSED_JOINTS, PoseNetwork, Sizes

_KNOWN_START_CHANCE = 0.15
_JOINT_WEIGHTS = {"pelvis": 2.0, "hip": 2.0, "shoulder": 2.0, "ankle": 0.5, "collar": 0.5}


class PoseTask:
    window_steps = 100

    def __init__(self, solver: str, **sizes: Any) -> None:
        self.solver = solver
        causal = solver == "live"
        self.network = PoseNetwork(Sizes(**{**sizes, "causal": causal}))
        self.settings = asdict(self.network.sizes)
        self.state_size = sum(self.network.state_sizes)
        self._weights = torch.tensor([_JOINT_WEIGHTS.get(JOINTS[joint].split("_")[-1], 1) for joint in POSED_JOINTS])
        self._to_positions = _positions_from_axes()

    def graph(self) -> Graph:
        return pose_graph(self.network)

    def examples(self, episodes: Episodes, rng: np.random.Generator) -> dict[str, Array]:
        causal = self.network.sizes.causal
        worn = as_worn(episodes, rng)
        steps = slice(rng.integers(STRIDE), None, STRIDE)
        inputs = SignalConditioner(causal).feed(worn.orientation, worn.acceleration, worn.angular_velocity, steps)
        last = len(episodes.rotations) - 1
        now = np.arange(last + 1)[steps]
        # Live output is the mean of the last three frames', which is a frame late; so it aims a frame ahead.
        ahead = np.minimum(now + causal, last)
        rotations, positions = episodes.rotations[ahead], episodes.positions[ahead]
        to_pelvis = quaternions.inverse(rotations[..., :1, :])
        to_sensor = quaternions.inverse(inputs.orientation[..., PELVIS, None, :])

        posed = quaternions.multiply(to_pelvis, rotations[..., POSED_JOINTS, :])
        posed[..., :1, :] = quaternions.multiply(to_sensor, episodes.rotations[now][..., :1, :])
        leaves, fictitious = _leaves_and_fictitious(episodes)
        velocities = np.gradient(episodes.positions[..., SUPPORT_POINTS, :], axis=0)[ahead] * FPS
        known = np.zeros((*rotations.shape[:2], 1), np.float32)
        known[0] = rng.random(known.shape[1:]) < _KNOWN_START_CHANCE
        leaves = leaves[ahead].reshape(*known.shape[:2], -1) / POSITION_UNIT
        return inputs._asdict() | {
            "first_pose": known * np.concatenate([known, leaves], -1),
            "fictitious": fictitious[np.maximum(now - causal * SMOOTHING_DELAY, 0)] / ACCELERATION_UNIT,
            "leaves": leaves,
            "joints": quaternions.rotate(to_pelvis, positions[..., 1:, :] - positions[..., :1, :]) / POSITION_UNIT,
            "axes": quaternions.to_matrix(posed)[..., ::2].swapaxes(-1, -2),
            "velocities": quaternions.rotate(to_sensor, velocities),
            "stillness": stillness_at(velocities),
            **{name: values[ahead] for name, values in episodes.ground.items()},
        }

    def loss(self, window: dict[str, Tensor], state: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(state.device.type, enabled=False):
            features, frame = self.network.features(window["orientation"], window["vectors"], window["flags"])
        prediction = self.network.whole_window(features, state, window["first_pose"][0])
        with torch.autocast(state.device.type, enabled=False):
            velocities, stillness, clearance, climb = prediction.movement.float().split(MOVEMENT_SIZES, -1)
            miss = prediction.pose - window["axes"].flatten(2)
            position_miss = miss @ self._to_positions.to(state.device)
            velocity_miss = velocities - window["velocities"].flatten(2)
            loss = (
                2.0 * (lengths(miss, 6) * self._weights.to(state.device)).mean()
                + 5.0 * lengths(position_miss).mean()
                + 12.0 * lengths(position_miss.diff(dim=0), floor=0.001).mean()
                + 0.3 * lengths(prediction.leaves.float() - window["leaves"]).mean()
                + 0.5 * lengths(prediction.joints.float() - window["joints"].flatten(2)).mean()
                + 1.0 * functional.mse_loss(prediction.fictitious.float(), window["fictitious"].flatten(2))
                + 1.0 * lengths(velocity_miss).mean()
                + 2.0 * lengths(_drift(velocity_miss, frame), floor=0.003).mean()
                + 0.4 * functional.binary_cross_entropy_with_logits(stillness, window["stillness"])
                + ground_loss(clearance, climb, window)
            )
        return loss, prediction.state


def _drift(velocity_miss: Tensor, frame: Tensor) -> Tensor:
    """The (steps, batch, 3 P) miss in the world, over each stride.

    Height counts most, because a stair is low and the miss of it is plain to see.
    """
    in_world = velocity_miss.unflatten(2, (-1, 3)) @ frame.transpose(-1, -2)
    return over_a_stride((in_world * in_world.new_tensor([1, 1, 3])).flatten(2))


def _positions_from_axes() -> Tensor:
    """(POSE_SIZE, 3 J) from bones' x and z axes to the positions of the joints, leaving out their small y offsets."""
    weights = np.zeros((len(JOINTS), len(POSED_JOINTS), 2))
    for joint, parent in enumerate(PARENTS):
        if parent > 0:
            weights[joint] = weights[parent]
            weights[joint, POSED_JOINTS.index(parent)] = rest_offsets()[joint, ::2]
    return torch.tensor(np.kron(weights.reshape(len(JOINTS), -1).T, np.eye(3)), dtype=torch.float32)


def _leaves_and_fictitious(episodes: Episodes) -> tuple[Array, Array]:
    """(T, N, 5, 3) twice, in the pelvis's frame. Accelerations are smoothed about as the inputs are."""
    sensors = sensor_positions(episodes.rotations, episodes.positions, episodes.offsets)
    pelvis, origin = episodes.rotations[..., :1, :], sensors[..., PELVIS, None, :]
    to_pelvis = quaternions.inverse(pelvis)

    def rate(values: Array) -> Array:
        return np.gradient(values, axis=0) * FPS

    leaves = leaf_positions(sensors, pelvis)
    spin = measured_spin(pelvis)
    spin = gaussian_filter1d(np.concatenate([spin[:1], spin]) + np.concatenate([spin, spin[-1:]]), 1, axis=0) / 2
    frame = (quaternions.rotate(to_pelvis, vector) for vector in (rate(rate(origin)), spin, rate(spin)))
    acceleration, spin, spin_rate = frame
    return leaves, fictitious_acceleration(acceleration, spin, spin_rate, leaves, rate(leaves)).clip(-50, 50)
