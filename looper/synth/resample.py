"""Reading a signal between its samples, to cross between 44.1 kHz and the tract's own rate."""

import math
from functools import cache

import numpy as np

from looper.synth.jit import part
from looper.synth.lanes import DOT_SIZE, dot
from looper.tracks import RANGES, Floats

TAPS = DOT_SIZE
DELAY = TAPS // 2

_ONE = 2**32  # places are counted in fixed point
_PHASES = 256
_STRIDES_PER_UNIT = 8


@cache
def filters() -> Floats:
    """Windowed sincs, (stride, phase, tap). The first passes whole samples through unchanged."""
    strides = np.arange(1, RANGES["tract_rate"].high + 0.01, 1 / _STRIDES_PER_UNIT)
    offset = np.arange(TAPS) - DELAY - np.arange(_PHASES)[:, None] / _PHASES + 1
    window = np.i0(6 * np.sqrt(1 - (offset / DELAY) ** 2))
    sincs = np.sinc(offset / strides[:, None, None]) * window
    return (sincs / sincs.sum(axis=-1, keepdims=True)).round(9).astype(np.float32)


@part
def resample(signal: Floats, bank: Floats, start: float, stride: float, out: Floats) -> None:
    """out[i] is the signal at start + i * stride + DELAY - 1, without what would alias."""
    sincs = bank[max(0, math.floor((stride - 1) * _STRIDES_PER_UNIT + 0.5))]
    place, step = np.uint64((start + 0.5 / _PHASES) * _ONE), np.uint64(stride * _ONE)
    for i in range(len(out)):
        phase = place // np.uint64(_ONE // _PHASES) % np.uint64(_PHASES)
        out[i] = dot(sincs[phase], signal, place // np.uint64(_ONE))
        place += step
