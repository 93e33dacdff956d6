"""A loop for use elsewhere: as audio with all its layers, or as tracks."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from looper.audio import decode
from looper.errors import LooperError
from looper.rendering.export import render_loop
from looper.room.archive import Archive
from looper.room.arrangement import Layer
from looper.tracks import FRAME_RATE, NAMES, Floats, Tracks


def mix_layers(
    layers: Sequence[Tracks], cycles: float, cps: float | None = None, **overrides: Any
) -> Floats:
    """One pass, at `cps` or else at the pace at which the first layer was sung."""
    cps = cycles / layers[0].duration_s if cps is None else cps
    return _sum(render_loop(layer, cycles, cps, **overrides) for layer in layers)


def mix_originals(archive: Archive, layers: Sequence[Layer]) -> Floats:
    """The stretches of their recordings that the layers play."""
    return _sum(_original(archive, layer) for layer in layers)


def tracks_json(layers: Sequence[Tracks], cycles: float) -> bytes:
    described = [
        {
            "duration_s": layer.duration_s,
            "tracks": {name: layer[name].astype(float).round(5).tolist() for name in NAMES},
        }
        for layer in layers
    ]
    return msgspec.json.encode({"cycles": cycles, "frame_rate": FRAME_RATE, "layers": described})


def _original(archive: Archive, layer: Layer) -> Floats:
    if (recording := archive.recording(layer.take)) is None:
        raise LooperError("this take was generated, so it has no recording")
    return archive.load(layer.take).cut_audio(decode(recording), layer.cuts)


def _sum(sounds: Iterator[Floats]) -> Floats:
    """Within full scale, and as long as the longest."""
    mix = next(sounds)
    for sound in sounds:
        mix = np.pad(mix, (0, max(0, len(sound) - len(mix))))
        mix[: len(sound)] += sound
    return mix / max(1.0, float(np.abs(mix).max()))
