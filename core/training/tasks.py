"""The task that trains each solver's network."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..networks.model_file import load_model
from .export import load_weights
from .orientation_task import OrientationTask
from .pose_task import PoseTask
from .task import Task


def new_task(solver: str, settings: dict[str, Any]) -> Task:
    """With an untrained network."""
    try:
        return OrientationTask(**settings) if solver == "orientation" else PoseTask(solver, **settings)
    except (TypeError, ValueError, RuntimeError) as error:
        valid = ", ".join(new_task(solver, {}).settings) if settings else ""
        raise InputError(f"The {solver} network cannot be built with {settings}. Its settings are: {valid}.") from error


def stored_task(solver: str, path: Path) -> Task:
    """With the network of a model file."""
    task = new_task(solver, load_model(solver, path).settings)
    load_weights(task.network, path)
    return task
