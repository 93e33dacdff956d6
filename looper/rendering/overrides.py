"""Controls applied to a take's frames. Each frame stands alone, so loops and live share this."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from looper.rendering.controls import CONTROLS
from looper.rendering.loudness import keep_loudness
from looper.synth.shape import CLOSED
from looper.synth.trombone import playable
from looper.tracks import COLUMN, Floats

Numbers = NDArray[np.float64]

# The track that each control replaces, some settings of the control, and the track's values there.
# Lips open fast at first, so that a sweep from 0 is mute only for a moment.
_REPLACED: dict[str, tuple[str, list[float], list[float]]] = {
    "lips": ("lips", [0, 0.01, 0.1, 0.5, 1], [CLOSED, 0.6, 0.75, 1.05, 1.9]),
    "tongue": ("tongue", [0, 1], [12, 28]),
    "tongue_height": ("tongue_opening", [0, 1], [3.5, 2.05]),
    "tip": ("tip", [0, 1], [22, 39]),
    "tip_height": ("tip_opening", [0, 0.1, 0.99, 1], [3, 1.8, 0.5, CLOSED]),
    "nasal": ("velum", [0, 1], [0.01, 0.6]),
    "tenseness": ("rd", [0, 0.5, 1], [2.7, 1.2, 0.4]),
}
# A pulse's spectrum rises with its pitch. A laxer pulse for a higher note keeps the voice's colour.
_LAXER_WITH_PITCH = 0.75  # about what keeps the closure as long in seconds


class Settings:
    """For each control that is set, its value and how much of that is heard, frame by frame."""

    def __init__(self, values: Mapping[str, ArrayLike], blend: Mapping[str, ArrayLike]) -> None:
        self._set: dict[str, tuple[Numbers, Numbers]] = {}
        for name, given in values.items():
            low, high, _ = CONTROLS[name]
            amount = np.where(np.isnan(given), 0, np.fmax(np.fmin(blend.get(name, 1.0), 1), 0))
            self._set[name] = np.fmin(np.fmax(given, low), high), amount

    def __contains__(self, name: str) -> bool:
        return name in self._set

    def blended(self, name: str) -> tuple[Numbers, Numbers] | None:
        """The control's value and its blend, if it is set."""
        return self._set.get(name)

    def get(self, name: str, otherwise: float) -> Numbers:
        """The control's value, blended with what holds where it is not set."""
        if name not in self._set:
            return np.array(otherwise)
        value, amount = self._set[name]
        return otherwise + amount * (value - otherwise)


def override(own: Floats, pitch_hz: ArrayLike, settings: Settings) -> Floats:
    """`playable` frames, (k, len(NAMES)), sung at another pitch with another mouth, as loudly."""
    frames = own.copy()
    frames[:, COLUMN["pitch_hz"]] = pitch_hz
    rise = frames[:, COLUMN["pitch_hz"]] / own[:, COLUMN["pitch_hz"]]
    frames[:, COLUMN["rd"]] *= rise**_LAXER_WITH_PITCH
    for name, (track, marks, values) in _REPLACED.items():
        if blended := settings.blended(name):
            value, amount = blended
            column = frames[:, COLUMN[track]]
            column += amount * (np.interp(value, marks, values) - column)
    if "formant" in settings:
        frames[:, COLUMN["tract_rate"]] *= 2 ** (settings.get("formant", 0.5) - 0.5)
    voiceness = settings.get("voiceness", 1.0)
    if "voiceness" in settings:
        frames[:, COLUMN["ripple"]] *= voiceness
        frames[:, COLUMN["voicing"]] *= np.minimum(4 * voiceness, 1)
    frames = playable(frames)
    keep_loudness(own, frames, voiceness, settings.blended("breath"))
    return frames
