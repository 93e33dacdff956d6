"""Measurements that the parts share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from looper.tracks import SAMPLE_RATE, Floats, Tracks

Listen = Callable[[Floats], Tracks]


def decibels(audio: Floats) -> float:
    return float(10 * np.log10(np.mean(np.square(audio)) + 1e-12))


def band_power(audio: Floats, low_hz: float, high_hz: float) -> NDArray[np.float64]:
    """The power in a band, once every 512 samples."""
    hz, _, spectrum = signal.stft(audio, SAMPLE_RATE, nperseg=1024)
    return np.sum(np.abs(spectrum[(hz >= low_hz) & (hz < high_hz)]) ** 2, axis=0) + 1e-14
