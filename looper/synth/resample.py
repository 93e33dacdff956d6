"""Reading a signal between its samples, to cross between 44.1 kHz and the tract's own rate."""

import math
from functools import cache

import numpy as np
from numba.extending import register_jitable

from looper.synth.jit import part
from looper.tracks import RANGES, Floats

TAPS = 16
DELAY = TAPS // 2

_PHASES = 256
_STRIDES_PER_UNIT = 8


@cache
def filters() -> Floats:
    """Windowed sincs, (stride, phase, tap). The first passes whole samples through unchanged."""
    strides = np.arange(1, RANGES["tract_rate"].high + 0.01, 1 / _STRIDES_PER_UNIT)
    offset = np.arange(TAPS) - DELAY - np.linspace(0, 1, _PHASES + 1)[:, None] + 1
    window = np.i0(6 * np.sqrt(1 - (offset / DELAY) ** 2))
    sincs = np.sinc(offset / strides[:, None, None]) * window
    return (sincs / sincs.sum(axis=-1, keepdims=True)).round(9).astype(np.float32)


# Free reordering lets the sum over the taps be one SIMD product.
@register_jitable(fastmath=True, _nrt=False)
def _read(signal: Floats, sincs: Floats, start: float, stride: float, out: Floats) -> None:
    for i in range(len(out)):
        place = np.uint64((start + i * stride) * _PHASES + 0.5)
        whole, phase = place // np.uint64(_PHASES), place % np.uint64(_PHASES)
        value = np.float32(0)
        for tap in range(TAPS):
            value += signal[whole + np.uint64(tap)] * sincs[phase, tap]
        out[i] = value


@part
def resample(signal: Floats, bank: Floats, start: float, stride: float, out: Floats) -> None:
    """out[i] is the signal at start + i * stride + DELAY - 1, without what would alias."""
    _read(
        signal, bank[max(0, math.floor((stride - 1) * _STRIDES_PER_UNIT + 0.5))], start, stride, out
    )
