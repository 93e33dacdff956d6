"""A trained controller as the ONNX file that looper.analysis.network runs."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from looper.analysis import spectra
from models.controller.network import OUTPUTS, Controller


class _Streaming(nn.Module):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller

    def forward(self, heard: Tensor, peaks: Tensor, context: Tensor) -> tuple[Tensor, ...]:
        prediction = self.controller(heard, peaks, context)
        values = torch.cat([prediction.tracks, prediction.level], -1)
        return values, prediction.peaks, prediction.context


def export(controller: Controller, path: Path) -> None:
    controller = controller.cpu()
    program = torch.onnx.export(
        _Streaming(controller).eval(),
        (torch.ones(1, 200, spectra.WIDTH), *controller.silence(1)),
        input_names=["spectra", "peaks", "context"],
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC}, None, None),
        # The exporter's optimiser takes the tiny floors under the logarithms for zeros.
        optimize=False,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with this machine's paths
    onnx.helper.set_model_props(model, {"tracks": " ".join([*OUTPUTS, "level"])})
    onnx.save(model, path)
