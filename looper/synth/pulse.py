"""The Liljencrants-Fant glottal pulse, and band-limited tables of it."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from looper.synth.columns import PITCH_HZ, RD, TRACT_RATE
from looper.synth.jit import part
from looper.tracks import RANGES, SAMPLE_RATE, Floats

TABLE_SIZE = 1024
MAX_HARMONICS = 256

_SHAPES = 64  # values of Rd, evenly spaced in its logarithm
_BANDS = 15  # each with half an octave less of harmonics
_RD_LOW, _RD_HIGH = RANGES["rd"].low, RANGES["rd"].high
_RD_STEP = math.log(_RD_HIGH / _RD_LOW) / (_SHAPES - 1)
_RDS = np.geomspace(_RD_LOW, _RD_HIGH, _SHAPES)


def _timing(rd: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """The flow's peak, the closure and the length of the return, as fractions of a period."""
    ra, rk = 0.048 * rd - 0.01, 0.224 + 0.118 * rd
    q = 0.5 + 1.2 * rk
    peak = 2 * (0.11 * rd - ra * q) / (rk * q)
    return peak, peak * (1 + rk), ra


CLOSURES = _timing(_RDS)[1]


def lf_pulse(phase: ArrayLike, rd: ArrayLike) -> NDArray[np.float64]:
    """The flow's derivative at `phase` in [0, 1), which is -1 at the closure. Shapes broadcast."""
    peak, closure, ra = _timing(np.asarray(rd, np.float64))
    since = np.asarray(phase) - closure
    w = np.pi / peak
    s, k = np.sin(w * closure), np.exp(-(1 - closure) / ra)
    flow = (closure - peak) / 2 - (ra * (k - 1) + (1 - closure) * k) / (1 - k)
    growth = np.log(-np.pi * s * flow / (2 * peak)) / (peak / 2 - closure)
    opening = -np.exp(growth * since) * np.sin(w * (since + closure)) / s
    returning = (k - np.exp(-np.maximum(since, 0) / ra)) / (1 - k)
    return np.where(since <= 0, opening, returning)


@cache
def harmonics() -> NDArray[np.complex128]:
    """Fourier coefficients, (shape, harmonic), of pulses that close at phase 0, with no offset.

    With every closure at one phase, shapes crossfade without combing and Rd leaves pitch alone.
    """
    phase = (np.arange(4 * TABLE_SIZE) / (4 * TABLE_SIZE) + CLOSURES[:, None]) % 1
    spectra = np.fft.rfft(lf_pulse(phase, _RDS[:, None]), norm="forward")[:, : MAX_HARMONICS + 1]
    spectra[:, 0] = 0
    return spectra


@cache
def tables() -> Floats:
    """One period for each (band, shape), with its first sample again at the end."""
    out = np.empty((_BANDS, _SHAPES, TABLE_SIZE + 1), np.float32)
    for band in range(_BANDS):
        kept = harmonics()[:, : int(MAX_HARMONICS / 2 ** (band / 2)) + 1]
        out[band, :, :-1] = np.fft.irfft(kept, TABLE_SIZE, norm="forward")
    out[..., -1] = out[..., 0]
    return out


@part
def shape_index(frame: Floats) -> int:
    return int(math.log(frame[RD] / _RD_LOW) / _RD_STEP + 0.5)


@part
def band_index(frame: Floats) -> int:
    """The fullest band whose harmonics all fit below the Nyquist frequency."""
    fitting = SAMPLE_RATE / 2 * min(frame[TRACT_RATE], 1.0) / frame[PITCH_HZ]
    return min(max(math.ceil(2 * math.log2(MAX_HARMONICS / fitting)), 0), _BANDS - 1)
