"""A checkpoint as an ONNX model, with the description that is needed to use it."""

import contextlib
import io
import json
import logging
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch

from engines.storage import Format
from gdl.errors import GGPError
from ggp.exporting.graph import WholeNet, moves_by_role
from nets.checkpoint import Checkpoint
from nets.encoding.layout import Encoding
from nets.models.model import Model
from nets.plugins import NetBuilder

DESCRIPTION = Format("onnx description", 1)
METADATA_KEY = "ggp"
OPSET = 18
TOLERANCE = 1e-3

# Each input and output: the list of the description that its second axis follows, and what it holds.
INPUTS = {
    "facts": ("facts", "1 for each fact that is true, else 0."),
    "legal": ("moves", "1 for each move that is legal for its role, else 0."),
    "score": ("roles", "Each role's running score."),
}
OUTPUTS = {
    "policy": ("moves", "The probability of each move. Each player's legal moves sum to 1."),
    "values": ("roles", "Each role's expected goal, from 0 to 1."),
}


def as_onnx(checkpoint: Checkpoint, builder: NetBuilder | None) -> tuple[bytes, str]:
    """The model, and the JSON that is also in its metadata."""
    model = Model.from_snapshot(checkpoint.snapshot, builder)
    net = WholeNet(model).eval()
    description = _describe(checkpoint, model.encoding, net.reads_score)
    try:
        graph = _convert(net, _random_inputs(description, 3))
        onnx.helper.set_model_props(graph, {METADATA_KEY: json.dumps(description)})
        content = graph.SerializeToString()
        difference = max(_difference(net, content, _random_inputs(description, n)) for n in (1, 5))
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise GGPError(f"Cannot convert the net in {checkpoint.path} to ONNX: {cause}") from error
    if difference > TOLERANCE:
        raise GGPError(f"As ONNX, the net in {checkpoint.path} gives other answers, so it was not written.")
    return content, json.dumps(description) + "\n"


def _describe(checkpoint: Checkpoint, encoding: Encoding, reads_score: bool) -> dict[str, Any]:
    owned = zip(encoding.roles, moves_by_role(encoding), strict=True)
    lists: dict[str, list[Any]] = {
        "roles": encoding.roles,
        "facts": encoding.facts,
        "moves": [[role, move] for role, moves in owned for move in moves],
    }

    def tensors(table: dict[str, tuple[str, str]]) -> dict[str, Any]:
        return {
            name: {"shape": ["batch", len(lists[axis])], "along": axis, "meaning": meaning}
            for name, (axis, meaning) in table.items()
            if name != "score" or reads_score
        }

    header = {"game": checkpoint.game["label"], "inputs": tensors(INPUTS), "outputs": tensors(OUTPUTS)}
    return DESCRIPTION.stamp(header | lists)


def _random_inputs(description: dict[str, Any], n: int) -> dict[str, torch.Tensor]:
    generator = torch.Generator().manual_seed(n)
    widths = {name: tensor["shape"][1] for name, tensor in description["inputs"].items()}
    return {name: (torch.rand(n, width, generator=generator) < 0.25).float() for name, width in widths.items()}


def _convert(net: WholeNet, inputs: dict[str, torch.Tensor]) -> onnx.ModelProto:
    arguments, batched = tuple(inputs.values()), [{0: torch.export.Dim.DYNAMIC}] * len(inputs)
    with _quiet():
        try:  # only the strict tracer lets `len(inputs)` vary; only the other follows arbitrary Python
            program = torch.export.export(net, arguments, dynamic_shapes=batched, strict=True)
        except Exception:
            program = torch.export.export(net, arguments, dynamic_shapes=batched, strict=False)
        converted = torch.onnx.export(
            program,
            input_names=list(inputs),
            output_names=list(OUTPUTS),
            dynamic_shapes=[{0: "batch"}] * len(inputs),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert converted is not None
    graph = converted.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, which would publish the paths on this machine
    return graph


def _difference(net: WholeNet, content: bytes, inputs: dict[str, torch.Tensor]) -> float:
    """The largest between torch's answers and onnxruntime's."""
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    found = session.run(None, {name: tensor.numpy() for name, tensor in inputs.items()})
    with torch.no_grad():
        differences = np.concatenate(found, axis=1) - torch.cat(net(**inputs), dim=1).numpy()
    return float(np.nan_to_num(np.abs(differences), nan=1).max())


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter remarks at length on its own internals, and prints whole graphs when it fails."""
    previous = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(previous)
