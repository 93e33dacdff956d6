"""Bringing every voice to one loudness, however near the microphone it was."""

import numpy as np

from looper.tracks import COLUMN, FRAME_RATE, HIGH, Floats

SCALED = [COLUMN[name] for name in ("pulse", "breath", "hiss", "lip_hiss", "level")]

USUAL_LEVEL = 0.1
PEAK_LEVEL = 0.2  # glottal pulses peak at several times their RMS
PAUSE = 0.1  # frames below this share of the loud ones do not count
QUIETEST_LIVE_PEAK = 0.01  # a live microphone is never turned up further than this asks
RECOVERY = 0.5 ** (1 / (8 * FRAME_RATE))  # after a shout, the gain doubles in 8 s
LEAD_FRAMES = 0.2  # the controller and the tract trail a swell by up to this much
FASTEST_SWELL = 1.3  # in one frame


def _scaled(frames: Floats, gain: float | Floats) -> Floats:
    out = frames.copy()
    out[:, SCALED] = np.minimum(frames[:, SCALED] * gain, HIGH[SCALED])
    return out


def levelled(frames: Floats) -> Floats:
    """A whole take at one gain, which keeps its dynamics."""
    level = frames[:, COLUMN["level"]].astype(np.float64)
    peak = np.sort(level)[-min(len(level), max(5, len(level) // 200))]
    if peak < 1e-7:
        return _scaled(frames, 0.0)
    usual = np.sqrt(np.mean(level[level > PAUSE * peak] ** 2))
    return _scaled(frames, min(USUAL_LEVEL / usual, PEAK_LEVEL / peak))


class Leveller:
    """A gain that falls at once for a louder sound, recovers slowly, and leans into a swell."""

    def __init__(self) -> None:
        self._peak, self._last = QUIETEST_LIVE_PEAK, 0.0

    def __call__(self, frames: Floats) -> Floats:
        gains = np.empty((len(frames), 1), np.float32)
        for index, level in enumerate(frames[:, COLUMN["level"]].tolist()):
            swell, self._last = level / (self._last + 1e-12), level
            lead = min(max(swell, 1 / FASTEST_SWELL), FASTEST_SWELL) ** LEAD_FRAMES
            self._peak = max(level * lead, self._peak * RECOVERY, QUIETEST_LIVE_PEAK)
            gains[index] = lead * PEAK_LEVEL / self._peak
        return _scaled(frames, gains)
