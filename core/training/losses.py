"""Pieces of loss that the networks share. Tensors are (steps, batch, size)."""

import torch
from torch import Tensor

_STRIDE_STEPS = 22


def lengths(vectors: Tensor, size: int = 3, floor: float = 0.01) -> Tensor:
    """Length of each run of `size` numbers on the last axis. A matrix product sums far faster than `norm` does."""
    runs = torch.eye(vectors.shape[-1] // size, device=vectors.device).repeat_interleave(size, 0)
    return (vectors.square() @ runs + floor**2).sqrt()


def over_a_stride(miss: Tensor) -> Tensor:
    """The mean of a speed's miss over each second or so: the part that adds up to a wrong path."""
    travel = miss.cumsum(0)
    return (travel[_STRIDE_STEPS:] - travel[:-_STRIDE_STEPS]) / _STRIDE_STEPS


def ground_loss(clearance: Tensor, climb: Tensor, window: dict[str, Tensor]) -> Tensor:
    """An absolute miss is least for the median, so the climb comes out as zero unless there are likely stairs."""
    climb_miss = climb - window["climb"]
    return (
        2.0 * lengths(clearance - window["clearance"], 1, floor=0.003).mean()
        + 1.0 * lengths(climb_miss, 1).mean()
        + 3.0 * lengths(over_a_stride(climb_miss), 1).mean()
    )
