"""A model is one ONNX file: its graph, half-precision weights, and a description in its metadata."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import onnxruntime

from ..errors import InputError

FORMAT_VERSION = 2
METADATA_KEY = "pnp_mocap"
_SHIPPED = Path(__file__).with_name("models")
_MAX_BYTES = 2**30


@dataclass(frozen=True)
class Model:
    session: onnxruntime.InferenceSession
    solver: str
    """The solver that it was trained for."""
    settings: dict[str, Any]
    """The sizes with which training builds the same network again."""


def shipped_path(solver: str) -> Path:
    return _SHIPPED / f"{solver}.onnx"


def load_model(solver: str, path: str | Path | None = None) -> Model:
    """The model at `path`, which must be one for `solver`; or the shipped one."""
    model = open_model(Path(path or shipped_path(solver)))
    if model.solver != solver:
        raise InputError(f"{path} is a model for the {model.solver} solver, and cannot run the {solver} solver.")
    return model


def open_model(path: Path) -> Model:
    try:
        status = path.stat()
        if status.st_size > _MAX_BYTES:
            raise InputError(f"{path} is over {_MAX_BYTES >> 20} MB, too large for a model. Check the path.")
        return _open(path.resolve(), status.st_mtime_ns)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error


@lru_cache(maxsize=4)
def _open(path: Path, _modified: int) -> Model:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    content = path.read_bytes()
    try:
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        description = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        version, model = int(description["version"]), Model(session, description["solver"], description["settings"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path} is not a PNP Mocap model. Use a file that `pnp-mocap train` wrote.") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} is a version {version} model, from a newer PNP Mocap. Update to use it.")
    if version < FORMAT_VERSION:
        raise InputError(f"{path} is a version {version} model, which tells nothing of stairs. Train it again.")
    return model
