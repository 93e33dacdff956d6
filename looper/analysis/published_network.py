"""The published checkpoint's network, a causal SEANet encoder, run straight from its weights."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
import torch
from torch.nn import functional

from looper.analysis.published_tracks import SAMUEL_NAMES
from looper.tracks import Floats

_CHUNK = 1 << 18  # samples whose activations are held at once

Size = Annotated[int, msgspec.Meta(ge=1, le=1 << 16)]


class _Encoder(msgspec.Struct):
    """Channels and kernel sizes are read from the weights' shapes."""

    n_residual_layers: Annotated[int, msgspec.Meta(ge=0, le=16)]
    ratios: list[Size]
    dilation_base: Size
    pad_mode: Literal["constant", "reflect", "replicate"] = "constant"


class _Model(msgspec.Struct):
    encoder: _Encoder
    samples_per_frame: Size
    n_buckets: Size


class _Data(msgspec.Struct):
    target_rms: Annotated[float, msgspec.Meta(gt=0)]


class _Config(msgspec.Struct):
    model: _Model
    data: _Data


class _Convolution(NamedTuple):
    weight: torch.Tensor
    bias: torch.Tensor
    stride: int
    dilation: int

    @property
    def padding(self) -> int:
        return (self.weight.shape[-1] - 1) * self.dilation + 1 - self.stride


class PublishedNetwork:
    def __init__(self, config_path: Path, weights_path: Path) -> None:
        config = msgspec.json.decode(config_path.read_bytes(), type=_Config)
        self.target_rms = config.data.target_rms
        self.samples_per_frame = config.model.samples_per_frame
        self._encoder = config.model.encoder
        self._hop = math.prod(self._encoder.ratios)
        state = torch.load(weights_path, map_location="cpu", weights_only=True)["model"]
        self._state: dict[str, torch.Tensor] = {name: t.float() for name, t in state.items()}
        shape = len(SAMUEL_NAMES), config.model.n_buckets
        self._centres = self._state["bucket_centers"].reshape(shape).numpy()
        self._layers = list(self._read_layers())

        reach, stride = 0, 1
        for convolution in (c for layer in self._layers for c in layer):
            reach, stride = reach + convolution.padding * stride, stride * convolution.stride
        self._context = math.ceil(reach / self._hop) * self._hop
        self.logits(
            np.zeros(self._context + self._hop, np.float32)
        )  # weights that do not fit fail now

    @torch.inference_mode()
    def logits(self, audio: Floats, progress: Callable[[float], object] | None = None) -> Floats:
        """(frames, len(SAMUEL_NAMES), buckets) for audio that is already at `target_rms`."""
        padded = torch.from_numpy(np.pad(audio, (0, -len(audio) % self._hop)))
        step = math.ceil(_CHUNK / self._hop) * self._hop
        parts = []
        for start in range(0, len(padded), step):
            past = min(start, self._context)
            parts.append(
                self._encode(padded[start - past : start + step])[..., past // self._hop :]
            )
            if progress:
                progress(min(1, (start + step) / len(padded)))
        count = math.ceil(len(audio) / self.samples_per_frame)
        code = functional.interpolate(
            torch.cat(parts, -1), count, mode="linear", align_corners=True
        )
        flat = functional.linear(code[0].T, self._state["head.weight"], self._state["head.bias"])
        return flat.reshape(count, *self._centres.shape).numpy()

    def values(self, logits: Floats) -> Floats:
        """Each track's likeliest bucket: (frames, len(SAMUEL_NAMES))."""
        return self._centres[np.arange(len(self._centres)), logits.argmax(axis=-1)]

    def _read_layers(self) -> Iterator[list[_Convolution]]:
        """One convolution, or the two of a residual block. An ELU takes up an index of its own."""
        yield [self._convolution("0")]
        index = 1
        for ratio in reversed(self._encoder.ratios):
            for depth in range(self._encoder.n_residual_layers):
                dilation = self._encoder.dilation_base**depth
                first = self._convolution(f"{index}.block.1", dilation=dilation)
                yield [first, self._convolution(f"{index}.block.3")]
                index += 1
            yield [self._convolution(f"{index + 1}", stride=ratio)]
            index += 2
        yield [self._convolution(f"{index + 1}")]

    def _convolution(self, name: str, stride: int = 1, dilation: int = 1) -> _Convolution:
        prefix = f"encoder.model.{name}.conv."
        size = self._state[prefix + "parametrizations.weight.original0"]
        direction = self._state[prefix + "parametrizations.weight.original1"]
        weight = size * direction / direction.norm(dim=(1, 2), keepdim=True)
        return _Convolution(weight, self._state[prefix + "bias"], stride, dilation)

    def _encode(self, audio: torch.Tensor) -> torch.Tensor:
        signal = self._convolve(audio[None, None], self._layers[0][0])
        for layer in self._layers[1:]:
            entering = signal
            for convolution in layer:
                signal = self._convolve(functional.elu(signal), convolution)
            if len(layer) > 1:
                signal += entering
        return signal

    def _convolve(self, signal: torch.Tensor, conv: _Convolution) -> torch.Tensor:
        padded = functional.pad(signal, (conv.padding, 0), self._encoder.pad_mode)
        return functional.conv1d(padded, conv.weight, conv.bias, conv.stride, 0, conv.dilation)
