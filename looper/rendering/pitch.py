"""What bends a pitch: scales, vibrato and wobble. Pitches are MIDI numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from looper.rendering.overrides import Numbers, Settings

# Rates in Hz and depths in semitones that wander as far as Pink Trombone's own noise does.
_WOBBLE_HZ = np.array([0.43, 1.07, 2.15, 4.07])
_WOBBLE_DEPTH = np.array([0.33, 0.27, 0.24, 0.14])


def to_midi(pitch_hz: ArrayLike) -> Numbers:
    return 69 + 12 * np.log2(np.divide(pitch_hz, 440, dtype=np.float64))


def to_hz(pitch: ArrayLike) -> Numbers:
    return 440 * np.exp2(np.subtract(pitch, 69) / 12)


def to_scale(pitch: Numbers, scale: Sequence[float]) -> Numbers:
    """The semitones from each pitch to the nearest one whose pitch class is in `scale`."""
    distance = (np.asarray(scale) - pitch[:, None] + 6) % 12 - 6
    return distance[np.arange(len(pitch)), abs(distance).argmin(axis=1)]


def glide(interval: ArrayLike, elapsed_s: ArrayLike, glide_s: ArrayLike) -> Numbers:
    """What is left, `elapsed_s` into a note, of the interval back to the note before."""
    done = np.clip(np.divide(np.maximum(elapsed_s, 1e-9), np.maximum(glide_s, 1e-9)), 0, 1)
    return np.multiply(interval, (1 + np.cos(np.pi * done)) / 2)


def vibrato(turns: ArrayLike, settings: Settings) -> Numbers:
    return settings.get("vibmod", 0.5) * np.sin(np.multiply(2 * np.pi, turns))


def wobble(time_s: Numbers, period_s: float, settings: Settings) -> Numbers:
    """A slow wander that repeats after `period_s`, so that a loop's seam does not show."""
    turns = np.round(_WOBBLE_HZ * period_s) * (time_s[:, None] / period_s)
    return settings.get("wobble", 0.0) * (np.sin(2 * np.pi * turns) @ _WOBBLE_DEPTH)
