"""A prosody contour made audible."""

import numpy as np

from looper.text.prosody import FRAME_S, Prosody
from looper.tracks import SAMPLE_RATE, Floats


def sine_wave(prosody: Prosody) -> Floats:
    """A sine at SAMPLE_RATE that follows the pitch and RMS, with no jump in phase or level."""
    times_s = np.arange(round(prosody.duration_s * SAMPLE_RATE)) / SAMPLE_RATE
    centres_s = (np.arange(len(prosody.rms)) + 0.5) * FRAME_S
    pitch_hz = 2 ** np.interp(times_s, centres_s, np.log2(prosody.f0_hz))
    rms = np.interp(times_s, [0, *centres_s, prosody.duration_s], [0, *prosody.rms, 0])
    phase = 2 * np.pi * np.cumsum(pitch_hz) / SAMPLE_RATE
    return (np.sqrt(2) * rms * np.sin(phase)).astype(np.float32)
