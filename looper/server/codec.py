"""Audio and tracks as they travel. docs/protocol.md describes the formats."""

import numpy as np

from looper.server.messages import Codec, Frames, Sound
from looper.tracks import FRAME_RATE, NAMES, Floats, Tracks

_BLOCK = 128
_DELTA8 = np.dtype([("start", "<f4"), ("step", "<f4"), ("deltas", "i1", _BLOCK)])


def encode_audio(audio: Floats, codec: Codec) -> bytes:
    if codec == "f32":
        return audio.astype("<f4", copy=False).tobytes()
    blocks = np.pad(audio, (0, -len(audio) % _BLOCK), mode="edge").reshape(-1, _BLOCK)
    packed = np.zeros(len(blocks), _DELTA8)
    packed["start"] = blocks[:, 0]
    # Samples are rounded before their differences are taken, so errors do not add up. Rounding
    # can widen a difference by one step, hence 126.
    packed["step"] = np.maximum(np.abs(np.diff(blocks)).max(axis=1) / 126, 1e-9)
    steps = np.rint((blocks - blocks[:, :1]) / packed["step"][:, None])
    packed["deltas"][:, 1:] = np.diff(steps)
    return packed.tobytes()


def decode_audio(sound: Sound) -> Floats:
    if sound.codec == "f32":
        return np.frombuffer(sound.data, "<f4")
    packed = np.frombuffer(sound.data, _DELTA8)
    steps = packed["deltas"].cumsum(axis=1, dtype=np.float32)
    return (packed["start"][:, None] + packed["step"][:, None] * steps).ravel()[: sound.n_samples]


def encode_tracks(tracks: Tracks) -> Frames:
    return Frames(NAMES, FRAME_RATE, tracks.values.astype("<f4", copy=False).tobytes())


def encode_diameters(diameters: Floats) -> bytes:
    return np.rint(diameters * 50).clip(0, 255).astype(np.uint8).tobytes()
