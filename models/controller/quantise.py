"""An exported network with its large layers in 8 bits, which halves its time.

The scales are fixed here, and not found block by block, so that no split of a stream matters.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from looper.tracks import Floats
from models.controller.corpus import Corpus
from models.controller.network import WIDTH
from models.controller.rooms import in_rooms, with_air
from models.controller.singing import with_song

EXCERPTS, FRAMES = 96, 136


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, network: onnxruntime.InferenceSession, heard: Floats) -> None:
        silence = {each.name: np.zeros(each.shape, np.float32) for each in network.get_inputs()[1:]}
        self._inputs = ({"spectra": each[None], **silence} for each in heard)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def examples(corpus: Corpus) -> Floats:
    """Spectra of speech and song, clean and in rooms: (excerpts, frames, spectra.WIDTH)."""
    heard, _ = with_air(in_rooms(with_song(corpus.draw(EXCERPTS, FRAMES))))
    return heard.cpu().numpy()


def _is_large(weights: onnx.TensorProto) -> bool:
    return len(weights.dims) == 2 and min(weights.dims) >= WIDTH


def quantise(path: Path, heard: Floats) -> None:
    """Rewrite the file at `path`, with ranges that fit the spectra `heard`."""
    with TemporaryDirectory() as folder:
        # The exporter leaves each layer's weights behind a transpose, which this folds away.
        folded = Path(folder, path.name)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        network = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        graph = onnx.load(folded).graph
        large = {each.name for each in graph.initializer if _is_large(each)}
        quantization.quantize_static(
            folded,
            path,
            _Examples(network, heard),
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=[node.name for node in graph.node if large & set(node.input)],
            per_channel=True,
            reduce_range=True,  # without VNNI, x86 adds products in pairs, and 8 bits overflow
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"OpTypesToExcludeOutputQuantization": ["MatMul"]},
        )
