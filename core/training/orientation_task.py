"""What the orientation-only network is taught."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from torch import Tensor
from torch.nn import functional

from .. import quaternions
from ..arrays import Array
from ..biomechanics.projection import joint_angles
from ..body.motion import SUPPORT_POINTS
from ..body.sites import SITES
from ..body.skeleton import FPS, local_rotations
from ..networks.orientation_inputs import WINDOW_FRAMES, orientation_features
from ..networks.signals import PELVIS, STRIDE
from ..physics.estimate import stillness_at
from .episodes import Episodes, as_worn
from .export import Graph
from .losses import ground_loss
from .orientation_network import OrientationNetwork, orientation_graph

# The chance that these sensors are not worn: dense inverse kinematics takes any set, and fills in with this network.
_LEFT_OFF = {("forearm", "head"): 0.03, ("forearm",): 0.01, ("leg",): 0.02, ("left",): 0.005, ("right",): 0.005}
# Orientations on stairs and on the level can be alike, and then the level pose is the one to answer.
_STAIRS_WEIGHT = 0.02


class OrientationTask:
    solver = "orientation"
    state_size = 0
    window_steps = WINDOW_FRAMES // STRIDE

    def __init__(self, units: int = 128, dropout: float = 0.1) -> None:
        self.network = OrientationNetwork(units, dropout)
        self.settings = {"units": units, "dropout": dropout}
        self._targets: WeakKeyDictionary[Episodes, dict[str, Array]] = WeakKeyDictionary()

    def graph(self) -> Graph:
        return orientation_graph(self.network)

    def examples(self, episodes: Episodes, rng: np.random.Generator) -> dict[str, Array]:
        if episodes not in self._targets:
            self._targets[episodes] = _targets(episodes)
        targets = self._targets[episodes]
        orientation = as_worn(episodes, rng).orientation[::STRIDE]
        for words, chance in _LEFT_OFF.items():
            sites = [any(word in site for word in words) for site in SITES]
            orientation[:, np.outer(rng.random(orientation.shape[1]) < chance, sites)] = np.nan
        pelvis, sensor = episodes.rotations[::STRIDE, :, 0], orientation[:, :, PELVIS]
        sensor[:] = np.where(np.isnan(sensor), pelvis, sensor)
        to_sensor = quaternions.inverse(sensor)
        return targets | {
            "features": orientation_features(orientation),
            "pelvis_turn": quaternions.to_rotvec(quaternions.multiply(to_sensor, pelvis)),
            "velocity": quaternions.rotate(to_sensor, targets["velocity"]),
        }

    def loss(self, window: dict[str, Tensor], state: Tensor) -> tuple[Tensor, Tensor]:
        angles, pelvis_turn, velocity, stillness, clearance, climb = self.network(window["features"])
        miss = (angles - window["angles"]) * window["weight"]
        loss = (
            10.0 * miss.abs().mean()
            + 10.0 * miss.diff(dim=0).abs().mean()
            + 1.0 * functional.l1_loss(pelvis_turn, window["pelvis_turn"])
            + 1.0 * functional.l1_loss(velocity, window["velocity"])
            + 0.4 * functional.binary_cross_entropy_with_logits(stillness, window["stillness"])
            + 0.5 * ground_loss(clearance, climb, window)
        )
        return loss, state


def _targets(episodes: Episodes) -> dict[str, Array]:
    """What does not depend on how the sensors are worn, (steps, N, ...) each. The velocity is in the world frame."""
    poses = local_rotations(episodes.rotations[::STRIDE]).swapaxes(0, 1)
    velocities = np.gradient(episodes.positions[:, :, SUPPORT_POINTS], axis=0)[::STRIDE] * FPS
    on_stairs = maximum_filter1d(np.abs(episodes.ground["climb"]), FPS, axis=0)[::STRIDE] > 0.1
    return {
        "weight": gaussian_filter1d(np.where(on_stairs, _STAIRS_WEIGHT, 1.0), 3, axis=0),
        "angles": np.stack([joint_angles(episode, FPS / STRIDE) for episode in poses], 1),
        "velocity": velocities[:, :, SUPPORT_POINTS.index(0)],
        "stillness": stillness_at(velocities),
        **{name: values[::STRIDE] for name, values in episodes.ground.items()},
    }
