"""What the controller hears of each frame: three power spectra, from slow and fine to quick.

Training runs the same code on torch tensors at a lower sample rate. Frames last as long at any
rate, so the bins stand at the same frequencies.
"""

from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from looper.analysis.framing import WINDOW
from looper.tracks import SAMPLE_RATE

# Windows span all, the last half and the last quarter of a frame. Bins reach 2, 8 and 8 kHz.
FINE_BINS, MIDDLE_BINS, QUICK_BINS = 96, 186, 93
FINE_BIN_HZ = SAMPLE_RATE / WINDOW
MIDDLE_BIN_HZ = 2 * FINE_BIN_HZ
QUICK_BIN_HZ = 4 * FINE_BIN_HZ
SIBILANCE_HZ = (5500.0, 7500.0)
AIR_HZ = (8000.0, 13000.0)
WIDTH = FINE_BINS + MIDDLE_BINS + QUICK_BINS + 1


def middle_bins(band_hz: tuple[float, float]) -> slice:
    return slice(round(band_hz[0] / MIDDLE_BIN_HZ), round(band_hz[1] / MIDDLE_BIN_HZ))


@cache
def _tapers(length: int, xp: ModuleType, device: Any) -> list[Any]:
    """Hann windows, scaled so that a spectrum sums to the mean square.

    The long one leans forward to peak at the frame's own time, as the middle one does.
    """
    quarter = length // 4
    tapers = []
    for rise, fall in (3 * quarter, quarter), (quarter, quarter), (quarter / 2, quarter / 2):
        at = np.arange(round(rise + fall)) + 0.5
        taper = np.sin(np.pi / 2 * np.interp(at, [0, rise, rise + fall], [0, 1, 2])) ** 2
        taper /= np.sqrt(np.sum(taper**2) / 2)
        tapers.append(xp.asarray(taper, dtype=xp.float32, device=device))
    return tapers


def spectra(frames: Any, xp: ModuleType = np) -> Any:
    """(..., samples) frames to (..., WIDTH): the three spectra, then the mean power of the air.

    `xp` is numpy or torch. The air is 0 when the sample rate leaves no room for it.
    """
    # Without a norm, NumPy transforms in double precision and takes four times as long.
    fine, middle, quick = (
        xp.fft.rfft(frames[..., -len(taper) :] * taper, norm="ortho")
        for taper in _tapers(frames.shape[-1], xp, frames.device)
    )
    band = middle_bins(AIR_HZ)
    air = (abs(middle[..., band]) ** 2).sum(-1)[..., None] / (band.stop - band.start)
    kept = fine[..., :FINE_BINS], middle[..., :MIDDLE_BINS], quick[..., :QUICK_BINS]
    return xp.concatenate([*(abs(bins) ** 2 for bins in kept), air], axis=-1)
