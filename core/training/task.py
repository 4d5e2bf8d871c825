"""What the trainer needs to know about a network."""

from typing import Any, Protocol

import numpy as np
from torch import Tensor, nn

from ..arrays import Array
from .episodes import Episodes
from .export import Graph


class Task(Protocol):
    solver: str
    settings: dict[str, Any]
    """Stored in the model file. The task's constructor takes them to build the same network again."""
    state_size: int
    """Numbers that a sequence carries from one window to the next; 0 for none."""
    window_steps: int

    @property
    def network(self) -> nn.Module: ...

    def examples(self, episodes: Episodes, rng: np.random.Generator) -> dict[str, Array]:
        """Inputs and targets, each (steps, N, ...) float32. The trainer cuts them into windows."""

    def loss(self, window: dict[str, Tensor], state: Tensor) -> tuple[Tensor, Tensor]:
        """The loss on one window that starts from (N, state_size) `state`, and the state after it."""

    def graph(self) -> Graph:
        """What the solver runs."""
