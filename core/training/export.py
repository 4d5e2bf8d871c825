"""From a torch module to a model file, and its weights back again."""

import io
import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from ..errors import InputError
from ..files import atomic_path
from ..networks.model_file import FORMAT_VERSION, METADATA_KEY

_PREFIX, _HALF = "network.", ".half"


@dataclass(frozen=True)
class Graph:
    module: nn.Module
    """What a solver runs. It holds the trained network as its `network`."""
    inputs: dict[str, Tensor]
    """An example of each input, in the order of the module's arguments."""
    outputs: list[str]
    free_axes: dict[str, dict[int, str]] = field(default_factory=dict)


def export_model(graph: Graph, solver: str, settings: dict[str, Any], path: Path) -> None:
    traced = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it keeps an LSTM as one operator over any number of steps.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph.module.eval(),
            tuple(graph.inputs.values()),
            traced,  # type: ignore[arg-type]
            input_names=list(graph.inputs),
            output_names=graph.outputs,
            dynamic_axes=graph.free_axes,
            opset_version=17,
            do_constant_folding=False,  # so that weights keep their names; onnxruntime folds on loading
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    for node in model.graph.node:
        node.doc_string = ""
    _store_in_half_precision(model.graph)
    description = {"version": FORMAT_VERSION, "solver": solver, "settings": settings}
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(description)})
    with atomic_path(path) as scratch:
        scratch.write_bytes(model.SerializeToString())


def load_weights(network: nn.Module, path: Path) -> None:
    """Fill `network` from a model file."""
    graph = onnx.load_from_string(path.read_bytes()).graph
    stored = {tensor.name.removesuffix(_HALF): tensor for tensor in graph.initializer}
    # The exporter stores equal weights once.
    stored |= {n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == "Identity" and n.input[0] in stored}
    try:
        names = network.state_dict()
        network.load_state_dict({name: torch.tensor(numpy_helper.to_array(stored[_PREFIX + name])) for name in names})
    except (KeyError, RuntimeError) as error:
        raise InputError(f"The weights in {path} do not fit this version's network: {error}") from error


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        if tensor.name.startswith(_PREFIX) and tensor.data_type == onnx.TensorProto.FLOAT:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + _HALF))
            graph.node.insert(0, onnx.helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT))
