"""An exported controller with its large layers in 8 bits, which halves its time.

The scales are fixed here, and not found block by block, so that no split of a stream matters.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
from onnxruntime import quantization

from looper.analysis.network import Network
from looper.tracks import Floats
from models.controller.corpus import Corpus
from models.controller.network import WIDTH
from models.controller.rooms import in_rooms, with_air
from models.controller.singing import with_song

EXCERPTS, FRAMES = 96, 129


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, network: Network, heard: Floats) -> None:
        self._inputs = ({"spectra": each[None], **network.silence()} for each in heard)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def examples(corpus: Corpus) -> Floats:
    """Spectra of speech and song, clean and in rooms: (excerpts, frames, spectra.WIDTH)."""
    heard, _ = with_air(in_rooms(with_song(corpus.draw(EXCERPTS, FRAMES))))
    return heard.cpu().numpy()


def quantise(path: Path, heard: Floats) -> None:
    """Rewrite the file at `path`, with ranges that fit the spectra `heard`."""
    with TemporaryDirectory() as folder:
        # The exporter leaves each layer's weights behind a transpose, which this folds away.
        folded = Path(folder, path.name)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        graph = onnx.load(folded).graph
        large = {each.name for each in graph.initializer if set(each.dims) == {WIDTH, 2 * WIDTH}}
        quantization.quantize_static(
            folded,
            path,
            _Examples(Network(folded), heard),
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=[node.name for node in graph.node if large & set(node.input)],
            per_channel=True,
            reduce_range=True,  # without VNNI, x86 adds products in pairs, and 8 bits overflow
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"OpTypesToExcludeOutputQuantization": ["MatMul"]},
        )
