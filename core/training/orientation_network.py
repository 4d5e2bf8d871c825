"""The orientation-only network: two bidirectional LSTM layers from six orientations to the 26 joint angles."""

import torch
from torch import Tensor, nn

from ..biomechanics.model import AT_REST, LOWER, UPPER
from ..networks.orientation_inputs import FEATURES, OUTPUTS
from .export import Graph

_LAYERS = 2


class OrientationNetwork(nn.Module):
    at_rest: Tensor

    def __init__(self, units: int, dropout: float) -> None:
        """Each LSTM layer has `units` in each direction."""
        super().__init__()
        width = 2 * units
        self.embed = nn.Sequential(nn.Linear(FEATURES, width), nn.ReLU(), nn.Linear(width, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(_LAYERS))
        self.layers = nn.ModuleList(nn.LSTM(width, units, bidirectional=True) for _ in range(_LAYERS))
        self.mix = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU())
        self.head = nn.Linear(2 * width, sum(OUTPUTS.values()))
        self.dropout = nn.Dropout(dropout)
        self.register_buffer("at_rest", torch.tensor(AT_REST, dtype=torch.float32), persistent=False)
        with torch.no_grad():
            self.head.weight *= 0.1
            for name, bias in self.layers.named_parameters():
                if "bias_hh" in name:
                    bias[units : 2 * units] = torch.linspace(-1, 4, units)  # forget gates, for memories short to long

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        """The OUTPUTS, each (steps, batch, size), with angles not yet limited and stillness as logits."""
        stream = self.embed(features)
        for norm, layer in zip(self.norms, self.layers, strict=True):
            stream = stream + self.dropout(layer(norm(stream))[0])
        stream = torch.cat([stream, self.mix(stream)], 2)
        with torch.autocast(features.device.type, enabled=False):
            angles, *rest = self.head(stream.float()).split(list(OUTPUTS.values()), 2)
        return angles + self.at_rest, *rest


class WithinLimits(nn.Module):
    def __init__(self, network: OrientationNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        angles, pelvis_turn, velocity, stillness, *ground = self.network(features)
        lower, upper = (torch.tensor(limit, dtype=torch.float32) for limit in (LOWER, UPPER))
        return angles.clamp(lower, upper), pelvis_turn, velocity, stillness.sigmoid(), *ground


def orientation_graph(network: OrientationNetwork) -> Graph:
    free_axes = {name: {0: "steps", 1: "windows"} for name in ("features", *OUTPUTS)}
    return Graph(WithinLimits(network), {"features": torch.zeros(4, 1, FEATURES)}, list(OUTPUTS), free_axes)
