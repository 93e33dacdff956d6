"""The exported controller network, run by onnxruntime."""

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf

from looper.errors import LooperError
from looper.tracks import COLUMN, REST, Floats

FILE_NAME = "controller.onnx"
SLOWER_FUSED = ["SkipLayerNormFusion"]

State = dict[str, Floats]


class Network:
    """Spectra in, frames out. It keeps no state, so any number of streams can share it."""

    def __init__(self, path: Path) -> None:
        weights = path.read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # other cores are rendering
        try:
            self._session = onnxruntime.InferenceSession(
                weights, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_FUSED
            )
            tracks = self._session.get_modelmeta().custom_metadata_map["tracks"]
            self._columns = [COLUMN[name] for name in tracks.split()]
        except (Fail, InvalidProtobuf, KeyError) as error:
            raise LooperError(f"{path} is damaged, or is not a Samuel controller.") from error
        self.identity = f"looper:{hashlib.sha256(weights).hexdigest()[:12]}"

    def silence(self) -> State:
        """The state at the start of a stream."""
        inputs = self._session.get_inputs()[1:]
        return {each.name: np.zeros(each.shape, np.float32) for each in inputs}

    def predict(self, spectra: Floats, state: State) -> tuple[Floats, State]:
        """(frames, spectra.WIDTH) to (frames, len(NAMES)), with the pitch and voicing at rest."""
        frames = np.tile(REST, (len(spectra), 1))
        if not len(spectra):
            return frames, state
        values, *after = self._session.run(None, {"spectra": spectra[None], **state})
        frames[:, self._columns] = values[0]
        return frames, dict(zip(state, after, strict=True))
