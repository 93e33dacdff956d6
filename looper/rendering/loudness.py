"""Gains that keep a voice as loud as it was, whatever is done to its pitch, source and mouth."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from looper.synth.power import source_powers
from looper.tracks import COLUMN, Floats

GAINS = [COLUMN[name] for name in ("pulse", "breath", "whisper", "hiss", "lip_hiss")]

_SCALED = [*GAINS, COLUMN["level"]]
_MOUTH = slice(COLUMN["tongue"], COLUMN["tract_rate"])
_MOST_BOOST = np.array([100, 100, 100, 2, 2], np.float32)[:, None]  # in power
_FAINT = 1e-9


def amplify(frames: Floats, gain: ArrayLike) -> None:
    """Scale frames in place, by a number or one gain for each."""
    frames[:, _SCALED] *= np.reshape(gain, (-1, 1))


def keep_loudness(
    own: Floats,
    played: Floats,
    voiceness: NDArray[np.float64],
    breath: tuple[NDArray[np.float64], NDArray[np.float64]] | None,
) -> None:
    """Set the gains of `played` so that each source has the power that it had in `own`.

    `voiceness` and `breath` (a value and its blend) move the pulse's power to noise.
    """
    moved_mouth = not np.array_equal(own[:, _MOUTH], played[:, _MOUTH])
    before = source_powers(own, hisses=moved_mouth) + _FAINT
    after = source_powers(played, hisses=moved_mouth) + _FAINT

    power = own[:, GAINS].T ** 2 * before
    if breath is not None:
        value, amount = breath
        whole = power[0] + power[1]
        voiced = np.minimum(2 * power[0] / (whole + 1e-30), 1)  # an "h" keeps its breath
        power[1] += amount * voiced * (whole * value**2 / 2 - power[1])
        power[0] = np.maximum(whole - power[1], 0)
    whispered = power[0] * (1 - voiceness) ** 2
    power[0] -= whispered
    power[2] += whispered

    # A mouth that needs more than the most is closing, and pushing on would make it pop open.
    needed = before / after
    boost = np.minimum(needed, np.maximum(_MOST_BOOST**2 / needed, 1))
    played[:, GAINS] = np.sqrt(np.maximum(power, 0) / before * boost).T
