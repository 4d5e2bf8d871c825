"""The pose network as the solvers run it, with its feedback and decoding inside the graph: one call a frame."""

import torch
from torch import Tensor, nn

from .. import quaternions
from ..body.motion import SUPPORT_POINTS
from ..body.sites import SITES
from ..body.skeleton import JOINTS, PARENTS
from ..networks.leaves import LEAVES
from ..networks.signals import STRIDE, vector_count
from ..physics.estimate import Estimate
from .export import Graph
from .pose_network import MOVEMENT_SIZE, MOVEMENT_SIZES, POSE_SIZE, POSED_JOINTS, PoseNetwork

_OUTPUTS = list(Estimate._fields)


class Decoder(nn.Module):
    """From (T, POSE_SIZE + MOVEMENT_SIZE) and the pelvis sensor's (T, 3, 3) rotation to an Estimate's fields."""

    yields: Tensor
    own: Tensor
    parent: Tensor
    to_products: Tensor
    quarter: Tensor

    def __init__(self) -> None:
        super().__init__()
        # Of a bone's two axes, the one that runs along the bone is kept, and the other made square to it.
        along_x = [JOINTS[joint].endswith(("collar", "shoulder", "elbow")) for joint in POSED_JOINTS]
        yields = [[[0, not keep_x], [keep_x, 0]] for keep_x in along_x]
        # Rows of [posed joints, world as the sensor sees it, identity].
        world, identity = len(POSED_JOINTS), len(POSED_JOINTS) + 1
        own = [POSED_JOINTS.index(joint) if joint in POSED_JOINTS else identity for joint in range(len(JOINTS))]
        parent = [own[of] if of > 0 and own[joint] != identity else identity for joint, of in enumerate(PARENTS)]
        parent[0] = world
        buffers = {
            "yields": torch.tensor(yields, dtype=torch.float32),
            "own": torch.tensor(own),
            "parent": torch.tensor(parent),
            "to_products": torch.tensor(quaternions.matrix_of_products().T / 4).float(),
            "quarter": torch.eye(4).flatten() / 4,
        }
        for name, value in buffers.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, raw: Tensor, frame: Tensor) -> tuple[Tensor, ...]:
        pose, velocities, stillness, clearance, climb = raw.split([POSE_SIZE, *MOVEMENT_SIZES], 1)
        axes = _unit(pose.reshape(-1, len(POSED_JOINTS), 2, 3))
        x, z = _unit(axes - (axes @ axes.transpose(-1, -2) * self.yields) @ axes).split(1, 2)
        y = z[..., [1, 2, 0]] * x[..., [2, 0, 1]] - z[..., [2, 0, 1]] * x[..., [1, 2, 0]]
        frame = frame[:, None]
        transposed = torch.cat([torch.cat([x, y, z], 2), frame, torch.eye(3) + 0 * frame], 1)
        local = transposed[:, self.parent] @ transposed[:, self.own].transpose(-1, -2)
        # The matrix gives q qᵀ, whose longest row is the best multiple of q.
        products = (local.reshape(-1, len(JOINTS), 9) @ self.to_products + self.quarter).reshape(-1, len(JOINTS), 4, 4)
        best = (products * products).sum(-1, keepdim=True).argmax(2, keepdim=True)
        rotations = _unit(products.gather(2, torch.cat([best] * 4, 3))).reshape(-1, len(JOINTS), 4)
        world_velocities = velocities.reshape(-1, len(SUPPORT_POINTS), 3) @ frame[:, 0].transpose(-1, -2)
        return rotations, world_velocities, stillness.sigmoid(), clearance, climb


class LiveStep(nn.Module):
    """One frame. `memory` (STRIDE, M) holds what each of the last three frames left, the oldest first."""

    def __init__(self, network: PoseNetwork) -> None:
        super().__init__()
        self.network, self.decoder = network, Decoder()
        self.sizes = [sum(network.state_sizes), 3 * LEAVES, 3 * LEAVES, POSE_SIZE + MOVEMENT_SIZE + 1]

    def forward(
        self, orientation: Tensor, vectors: Tensor, flags: Tensor, first_pose: Tensor, memory: Tensor
    ) -> tuple[Tensor, ...]:
        features, frame = self.network.features(orientation[None], vectors[None], flags[None])
        own, newer = memory.split([1, STRIDE - 1])
        state, last, older, _ = own.split(self.sizes, 1)
        prediction = self.network(features, last[None], older[None], state, first_pose)
        counted = torch.cat([prediction.pose[0], prediction.movement[0], torch.ones(1, 1)], 1)
        memory = torch.cat([newer, torch.cat([prediction.state, prediction.leaves[0], last, counted], 1)])
        total, count = memory[:, -self.sizes[-1] :].sum(0, keepdim=True).split([self.sizes[-1] - 1, 1], 1)
        return *self.decoder(total / count, frame[0]), memory


class WholeWindow(nn.Module):
    """Any number of frames that STRIDE divides. `memory` (STRIDE, M) is the forward state of each sequence."""

    def __init__(self, network: PoseNetwork) -> None:
        super().__init__()
        self.network, self.decoder = network, Decoder()

    def forward(self, orientation: Tensor, vectors: Tensor, flags: Tensor, memory: Tensor) -> tuple[Tensor, ...]:
        features, frame = self.network.features(
            orientation.reshape(-1, STRIDE, len(SITES), 4),
            vectors.reshape(-1, STRIDE, vector_count(causal=False), 3),
            flags.reshape(-1, STRIDE, 2 * len(SITES)),
        )
        prediction = self.network.whole_window(features, memory, torch.zeros(STRIDE, 1 + 3 * LEAVES))
        raw = torch.cat([prediction.pose, prediction.movement], 2).reshape(-1, POSE_SIZE + MOVEMENT_SIZE)
        padded = torch.cat([raw[:1], raw, raw[-1:]])
        return *self.decoder((padded[:-2] + raw + padded[2:]) / 3, frame.reshape(-1, 3, 3)), prediction.state


def pose_graph(network: PoseNetwork) -> Graph:
    causal = network.sizes.causal
    frames = 1 if causal else 4 * STRIDE
    inputs = {
        "orientation": torch.full((frames, len(SITES), 4), 0.5),
        "vectors": torch.zeros(frames, vector_count(causal), 3),
        "flags": torch.ones(frames, 2 * len(SITES)),
    }
    outputs = [*_OUTPUTS, "next_memory"]
    if causal:
        step = LiveStep(network)
        inputs |= {"first_pose": torch.zeros(1, 1 + 3 * LEAVES), "memory": torch.zeros(STRIDE, sum(step.sizes))}
        return Graph(step, inputs, outputs)
    any_length = {name: {0: "frames"} for name in [*inputs, *_OUTPUTS]}
    inputs["memory"] = torch.zeros(STRIDE, sum(network.state_sizes))
    return Graph(WholeWindow(network), inputs, outputs, any_length)


def _unit(vectors: Tensor) -> Tensor:
    return vectors / torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
