"""PNP's networks: the fictitious-acceleration estimator, the three-stage pose chain, and velocity and contact.

Tensors are (steps, batch, ...). Vectors are along the pelvis sensor's axes, and the pose is relative to the pelvis.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .. import quaternions
from ..body.motion import SUPPORT_POINTS
from ..body.sites import SITES
from ..body.skeleton import JOINTS
from ..networks.leaves import LEAVES
from ..networks.signals import PELVIS, SPIN_VECTORS, vector_count

# The pelvis comes first: its rotation is the true pelvis's, relative to its sensor's.
POSED_JOINTS = [joint for joint, name in enumerate(JOINTS) if not name.endswith(("_foot", "_wrist"))]
POSE_SIZE = 6 * len(POSED_JOINTS)
# Velocity and the logit of standing still for each support point, then an Estimate's clearance and climb.
MOVEMENT_SIZES = [3 * len(SUPPORT_POINTS), len(SUPPORT_POINTS), 1, 1]
MOVEMENT_SIZE = sum(MOVEMENT_SIZES)
_ORIENTATION_SIZE = 9 * LEAVES + 3  # the leaves' axes, and the way up
_LEAF_SPEED_GAIN = 5.0


@dataclass(frozen=True)
class Sizes:
    causal: bool
    width: int = 256
    movement_width: int = 128
    estimator_width: int = 128
    dropout: float = 0.1
    fictitious: int = 1
    """0 is an ablation: the pelvis counts as an inertial frame, and no network sees an angular velocity."""


class Prediction(NamedTuple):
    fictitious: Tensor
    """(..., 15) each leaf's fictitious acceleration, in units of ACCELERATION_UNIT."""
    leaves: Tensor
    """(..., 15) the leaf sensors' positions, in units of POSITION_UNIT."""
    joints: Tensor
    """(..., 63) in units of POSITION_UNIT."""
    pose: Tensor
    """(..., POSE_SIZE) the x and z axes of each of the POSED_JOINTS."""
    movement: Tensor
    state: Tensor
    """(batch, state size) to go on from."""


class Stage(nn.Module):
    """An LSTM with a path around it. Only the forward direction has a state to go on from."""

    def __init__(self, inputs: int, width: int, sizes: Sizes) -> None:
        super().__init__()
        self.units = width if sizes.causal else width // 2
        self.embed = nn.Linear(inputs, width)
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, self.units, bidirectional=not sizes.causal)
        self.dropout = nn.Dropout(sizes.dropout)
        with torch.no_grad():
            for name, bias in self.lstm.named_parameters():
                if name.startswith("bias_hh"):
                    bias[self.units : 2 * self.units] = torch.linspace(-1, 4, self.units)  # memories short to long

    def forward(
        self, inputs: Tensor, before: Tensor | None, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        stream = torch.relu(self.embed(inputs))
        stream = stream if before is None else stream + before
        state = [
            torch.cat([part, torch.zeros_like(part)]) if self.lstm.bidirectional else part for part in (hidden, cell)
        ]
        output, final = self.lstm(self.norm(stream), tuple(state))
        return stream + self.dropout(output), [part[:1] if self.lstm.bidirectional else part for part in final]


class PoseNetwork(nn.Module):
    to_matrix: Tensor
    without_spin: Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        width, inner = sizes.width, sizes.estimator_width
        features = _ORIENTATION_SIZE + 3 * vector_count(sizes.causal) + 2 * len(SITES)
        leaves, joints = 3 * LEAVES, 3 * (len(JOINTS) - 1)
        self.register_buffer("to_matrix", torch.tensor(quaternions.matrix_of_products()).float(), persistent=False)
        without_spin = torch.ones(vector_count(sizes.causal) // len(SITES), 3 * len(SITES))
        without_spin[SPIN_VECTORS] = 0
        self.register_buffer("without_spin", without_spin.flatten(), persistent=False)
        self.estimator = nn.Sequential(
            *(nn.Linear(features + 2 * leaves, inner), nn.ReLU()),
            *(nn.Linear(inner, inner), nn.ReLU()),
            *(nn.Linear(inner, inner), nn.ReLU()),
            nn.Linear(inner, leaves),
        )
        self.leaf_stage, self.leaf_head = Stage(features + leaves, width, sizes), nn.Linear(width, leaves)
        self.joint_stage, self.joint_head = Stage(features + leaves, width, sizes), nn.Linear(width, joints)
        self.pose_stage = Stage(_ORIENTATION_SIZE + joints, width, sizes)
        self.pose_head = nn.Linear(width + _ORIENTATION_SIZE, POSE_SIZE)
        self.movement_stage = Stage(features + joints + width, sizes.movement_width, sizes)
        self.movement_head = nn.Linear(sizes.movement_width, MOVEMENT_SIZE)
        self.first_pose = nn.Linear(1 + leaves, self.leaf_stage.units, bias=False)
        stages = (self.leaf_stage, self.joint_stage, self.pose_stage, self.movement_stage)
        self.state_sizes = [stage.units for stage in stages for _ in ("hidden", "cell")]
        with torch.no_grad():
            self.pose_head.weight *= 0.2
            self.pose_head.bias.copy_(torch.tensor([1.0, 0, 0, 0, 0, 1]).repeat(len(POSED_JOINTS)))

    def features(self, orientation: Tensor, vectors: Tensor, flags: Tensor) -> tuple[Tensor, Tensor]:
        """Inputs as the pelvis sensor sees them (steps, batch, F), and its own rotation (steps, batch, 3, 3)."""
        batch = orientation.shape[1]
        products = (orientation[..., None] * orientation[..., None, :]).reshape(-1, batch, len(SITES), 16)
        matrices = (products @ self.to_matrix).reshape(-1, batch, len(SITES), 3, 3)
        leaves, frame = matrices.split([PELVIS, 1], 2)
        axes = leaves.transpose(-1, -2).reshape(-1, batch, 3 * LEAVES, 3)
        frame = frame.reshape(-1, batch, 3, 3)
        up = frame[:, :, 2]
        seen = torch.cat([axes, vectors], 2) @ frame
        seen_axes, seen_vectors = seen.flatten(2).split([9 * LEAVES, 3 * vectors.shape[2]], 2)
        if not self.sizes.fictitious:
            seen_vectors = seen_vectors * self.without_spin
        return torch.cat([seen_axes, up, seen_vectors, flags], 2), frame

    def forward(
        self, features: Tensor, last_leaves: Tensor, older_leaves: Tensor, state: Tensor, first_pose: Tensor
    ) -> Prediction:
        """`last_leaves` and `older_leaves` are from one and two steps before.

        `first_pose` (batch, 16) is 1 and the leaves' positions where a sequence starts from a known pose, else zeros.
        """
        parts = list(state[None].split(self.state_sizes, 2))
        fictitious, stream, leaves, parts[:2] = self._leaves(features, last_leaves, older_leaves, parts, first_pose)
        orientations = features[..., :_ORIENTATION_SIZE]
        stream, parts[2:4] = self.joint_stage(torch.cat([features, leaves], 2), stream, *parts[2:4])
        joints = self.joint_head(stream)
        stream, parts[4:6] = self.pose_stage(torch.cat([orientations, joints], 2), stream, *parts[4:6])
        moving, parts[6:8] = self.movement_stage(torch.cat([features, joints, stream], 2), None, *parts[6:8])
        with torch.autocast(features.device.type, enabled=False):
            pose = self.pose_head(torch.cat([stream.float(), orientations], 2))
        return Prediction(fictitious, leaves, joints, pose, self.movement_head(moving), torch.cat(parts, 2)[0])

    def whole_window(self, features: Tensor, state: Tensor, first_pose: Tensor) -> Prediction:
        """All steps at once. A first pass without feedback gives the leaf positions that the estimator needs."""
        with torch.no_grad():
            unknown = torch.zeros_like(features[..., : 3 * LEAVES])
            parts = list(state[None].split(self.state_sizes, 2))
            guess = self._leaves(features, unknown, unknown, parts, first_pose)[2].float()
            last = torch.cat([guess[:1], guess[:-1]])
            older = torch.cat([last[:1], last[:-1]])
        return self(features, last, older, state, first_pose)

    def _leaves(
        self, features: Tensor, last: Tensor, older: Tensor, parts: list[Tensor], first_pose: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, list[Tensor]]:
        measured = features[..., _ORIENTATION_SIZE : _ORIENTATION_SIZE + 3 * LEAVES]
        of_pelvis = features[..., _ORIENTATION_SIZE + 3 * LEAVES : _ORIENTATION_SIZE + 3 * len(SITES)]
        turning = self.estimator(torch.cat([features, last, _LEAF_SPEED_GAIN * (last - older)], 2))
        turning = turning if self.sizes.fictitious else 0 * turning
        fictitious = turning - torch.cat([of_pelvis] * LEAVES, 2)
        inputs = torch.cat([features, measured + fictitious.detach()], 2)
        stream, state = self.leaf_stage(inputs, None, parts[0], parts[1] + self.first_pose(first_pose))
        return fictitious, stream, self.leaf_head(stream), state
