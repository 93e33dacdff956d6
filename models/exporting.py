"""What every exported network goes through before it is saved."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import onnx
import torch


def without_traces(program: torch.onnx.ONNXProgram | None) -> onnx.ModelProto:
    """The exporter's model without its stack traces, which hold this machine's paths."""
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.initializer):
        del part.metadata_props[:]
    return model


def export_halved(
    network: torch.nn.Module, example: NamedTuple, output_names: Sequence[str], path: Path
) -> None:
    """Save a network that takes one tuple of tensors, each shaped (1, steps) or (1, 1).

    Its weights are rounded to 16 bits, here as in the file.
    """
    free = ({1: torch.export.Dim.DYNAMIC} if each.shape[1] > 1 else None for each in example)
    program = torch.onnx.export(
        network.half().float().eval(),
        (example,),
        input_names=example._fields,
        output_names=output_names,
        dynamic_shapes=[example._make(free)],
        verbose=False,
    )
    onnx.save(_halved(without_traces(program)), path)


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with its matrices stored in 16 bits. It still computes in 32."""
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) == 2:
            stored = f"{weights.name}.stored"
            cast = onnx.helper.make_node("Cast", [stored], [weights.name], to=weights.data_type)
            model.graph.node.insert(0, cast)
            halves = onnx.numpy_helper.to_array(weights).astype("float16")
            weights.CopyFrom(onnx.numpy_helper.from_array(halves, stored))
    return model
