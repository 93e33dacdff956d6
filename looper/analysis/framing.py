"""Filtering and cutting a stream into frames, the same however it is split into blocks."""

from collections.abc import Iterator

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

from looper.tracks import HOP, SAMPLE_RATE, Floats, frame_count

WINDOW = 4 * HOP
BLOCK = 256 * HOP  # a block's spectra and activations stay in the processor's cache


@njit(cache=True, nogil=True)
def _smooth(samples: Floats, step: float, value: float) -> tuple[Floats, float]:
    out = np.empty_like(samples)
    for i in range(len(samples)):
        # The offset keeps digital silence from decaying into denormals, which are slow.
        value = (1.0 - step) * value + step * (samples[i] + 1e-15)
        out[i] = value
    return out, value


class OnePole:
    """A low-pass filter that remembers where the last block ended."""

    def __init__(self, cutoff_hz: float) -> None:
        self._step = float(-np.expm1(-2 * np.pi * cutoff_hz / SAMPLE_RATE))
        self._value = 0.0

    def __call__(self, samples: Floats) -> Floats:
        out, self._value = _smooth(samples, self._step, self._value)
        return out


class Framer:
    """Frame i is the WINDOW samples that end HOP after sample i * HOP."""

    def __init__(self) -> None:
        self._kept = np.zeros(WINDOW - HOP, np.float32)

    def push(self, samples: Floats) -> Floats:
        """The frames that these samples complete: (frames, WINDOW), read-only."""
        stream = np.concatenate([self._kept, samples])
        if len(stream) < WINDOW:
            self._kept = stream
            return np.empty((0, WINDOW), np.float32)
        frames = sliding_window_view(stream, WINDOW)[::HOP]
        self._kept = stream[len(frames) * HOP :]
        return frames


def blocks(audio: Floats) -> Iterator[Floats]:
    """A recording in blocks, the last one with the silence that completes its frames."""
    padded_length = frame_count(len(audio)) * HOP
    for start in range(0, padded_length, BLOCK):
        block = audio[start : start + BLOCK]
        yield np.pad(block, (0, min(BLOCK, padded_length - start) - len(block)))
