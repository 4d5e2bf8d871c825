"""The training loop of every network: seeded, and resumable from a checkpoint."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from ..files import atomic_path
from .corpus import Corpus
from .episodes import GROUP_SIZE, EpisodeSupply
from .export import export_model
from .task import Task

_GROUPS_IN_A_ROUND = 4
_ROUNDS_BETWEEN_CHECKPOINTS = 40
_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.6
_AVERAGING_STEPS = 300
# Starting from where another episode ended teaches a network to recover from a wrong state, and to run for hours.
_STALE_STATE_CHANCE = 0.25


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    seed: int = 0
    naive_synthesis: bool = False

    def rate_at(self, step: int) -> float:
        left = max(0, 1 - step / self.steps)
        return self.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1, 0.02 + left / _DECAY_SHARE)


class Trainer:
    """Writes the average of recent weights to `output`, and all that it needs to resume beside it."""

    def __init__(self, task: Task, corpus: Corpus, schedule: Schedule, output: Path) -> None:
        self._task, self._schedule, self._output = task, schedule, output
        self._supply = EpisodeSupply(corpus, schedule.seed, schedule.naive_synthesis)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._network = task.network.to(self._device)
        self._average = copy.deepcopy(self._network.state_dict())
        self._optimizers = _optimizers(self._network, schedule.weight_decay)
        self._states = torch.zeros(_GROUPS_IN_A_ROUND, GROUP_SIZE, task.state_size, device=self._device)
        self._round = self.step = 0
        if checkpoint_path(output).exists():
            self._resume()

    def run(self) -> Iterator[float]:
        """Train to the end of the schedule, yielding the mean loss of every few steps."""
        while self.step < self._schedule.steps:
            loss = self._train_round()
            if not self._round % _ROUNDS_BETWEEN_CHECKPOINTS or self.step >= self._schedule.steps:
                self.save()
            yield loss

    def save(self) -> None:
        checkpoint = {
            "run": self._description(),
            "round": self._round,
            "step": self.step,
            "network": self._network.state_dict(),
            "average": self._average,
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
            "states": self._states,
        }
        with atomic_path(checkpoint_path(self._output)) as scratch:
            torch.save(checkpoint, scratch)
        graph = copy.deepcopy(self._task.graph())
        graph.module.cpu().get_submodule("network").load_state_dict(self._average)
        export_model(graph, self._task.solver, self._task.settings, self._output)

    def _resume(self) -> None:
        path = checkpoint_path(self._output)
        try:
            checkpoint = torch.load(path, self._device, weights_only=True)
            run = checkpoint["run"]
        except Exception as error:  # torch's loader raises many kinds
            raise InputError(f"{path} is not a readable checkpoint. Delete it to start again.") from error
        if run != self._description():
            raise InputError(f"{path} belongs to a run with other settings: {run}. Repeat them, or use another output.")
        self._round, self.step = checkpoint["round"], checkpoint["step"]
        self._average, self._states = checkpoint["average"], checkpoint["states"]
        self._network.load_state_dict(checkpoint["network"])
        for optimizer, state in zip(self._optimizers, checkpoint["optimizers"], strict=True):
            optimizer.load_state_dict(state)

    def _description(self) -> dict:
        return {"solver": self._task.solver, "seed": self._schedule.seed, **self._task.settings}

    def _train_round(self) -> float:
        """Go through a few groups of episodes side by side, a window of each in turn."""
        rng = np.random.default_rng([self._schedule.seed, 2, self._round])
        torch.manual_seed(int(rng.integers(2**62)))
        draws = range(self._round * _GROUPS_IN_A_ROUND, (self._round + 1) * _GROUPS_IN_A_ROUND)
        groups = [self._task.examples(self._supply.draw(draw), rng) for draw in draws]
        self._states *= torch.from_numpy(rng.random((*self._states.shape[:2], 1)) < _STALE_STATE_CHANCE).to(
            self._device
        )
        size, losses = self._task.window_steps, []
        for start in range(0, len(next(iter(groups[0].values()))) - size + 1, size):
            for index, group in enumerate(groups):
                window = {
                    name: torch.from_numpy(np.ascontiguousarray(values[start : start + size], np.float32)).to(
                        self._device
                    )
                    for name, values in group.items()
                }
                loss, self._states[index] = self._train_step(window, self._states[index].clone())
                losses.append(loss)
        self._round += 1
        return float(np.mean(losses))

    def _train_step(self, window: dict[str, Tensor], state: Tensor) -> tuple[float, Tensor]:
        self._network.train().zero_grad()
        with torch.autocast(self._device.type, torch.bfloat16, enabled=_has_fast_bfloat16(self._device)):
            loss, state = self._task.loss(window, state)
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, error_if_nonfinite=True)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = self._schedule.rate_at(self.step)
            optimizer.step()
        self.step += 1
        for name, weight in self._network.state_dict().items():
            self._average[name].lerp_(weight, max(1 / _AVERAGING_STEPS, 10 / (self.step + 9)))
        return loss.item(), state.detach()


def checkpoint_path(output: Path) -> Path:
    return output.with_name(output.name + ".checkpoint")


def _optimizers(network: nn.Module, weight_decay: float) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, which it trains in fewer steps, and Adam for the output layers and the rest."""
    inner = [p for name, p in network.named_parameters() if p.ndim == 2 and "head" not in name]
    rest = [p for name, p in network.named_parameters() if p.ndim != 2 or "head" in name]
    return [
        torch.optim.Muon(inner, weight_decay=weight_decay, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0),
    ]


def _has_fast_bfloat16(device: torch.device) -> bool:
    return torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
