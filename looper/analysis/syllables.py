"""Syllables, found as peaks in how loud the voice is where vowels have their formants."""

from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from looper.synth.power import source_powers
from looper.synth.trombone import playable
from looper.tracks import FRAME_RATE, Tracks

Decibels = NDArray[np.float64]

_DIP_DB = 2.5  # between two vowels
_RANGE_DB = 24.0  # of vowels, below the loud ones
_VOWEL_DB = 6.0  # from a vowel's peak to its edges
_SILENCE_DB = 35.0  # below the loud sounds
_UNVOICED_DB = 8.0  # what a sound loses by having no pitch
_SMOOTHING = np.hanning(7) / np.hanning(7).sum()
_CLOSEST = 7  # frames between peaks
_LONGEST_ONSET = 13  # frames
_LONGEST_GAP = 7  # frames of silence inside a syllable, as before the "t" of "at"
_NEARBY = 3  # frames from a known vowel to its peak


class Syllable(NamedTuple):
    """Seconds into the take: first consonants, the vowel, its steadiest moment, last consonants."""

    start_s: float
    vowel_s: float
    peak_s: float
    coda_s: float
    end_s: float


_found: WeakKeyDictionary[Tracks, tuple[Syllable, ...]] = WeakKeyDictionary()


def find_syllables(tracks: Tracks) -> tuple[Syllable, ...]:
    """The take's syllables in order: one for each of `tracks.vowels_s`, if it has those.

    A drum sound or a whispered syllable counts too. Only a silent take has none.
    """
    if tracks not in _found:
        _found[tracks] = _find(tracks)
    return _found[tracks]


def _find(tracks: Tracks) -> tuple[Syllable, ...]:
    if not tracks["level"].any():
        return ()
    loudness, sonority = _decibels(tracks["level"] ** 2), _sonority(tracks)
    silent = loudness < _loud(loudness) - _SILENCE_DB
    peaks = _near(tracks.vowels_s, sonority) if tracks.vowels_s else _peaks(sonority)
    dips = [a + _dip(sonority[a : b + 1]) for a, b in pairwise(peaks)]
    vowels = [
        _vowel(sonority, peak, *bounds)
        for peak, bounds in zip(peaks, pairwise([0, *dips, len(tracks) - 1]), strict=True)
    ]
    # A consonant between two vowels opens the second, but that has room for only so many.
    cuts = [max(coda, vowel - _LONGEST_ONSET) for (_, coda), (vowel, _) in pairwise(vowels)]
    for i, ((_, coda), (vowel, _)) in enumerate(pairwise(vowels)):
        if (pause := np.flatnonzero(silent[coda:vowel])).size > _LONGEST_GAP:
            cuts[i] = coda + int(pause[-1])
    syllables = []
    for peak, (vowel, coda), (first, last) in zip(
        peaks, vowels, pairwise([0, *cuts, len(tracks) - 1]), strict=True
    ):
        start = vowel - _sounding(silent[first:vowel][::-1])
        end = coda + _sounding(silent[coda + 1 : last + 1])
        third = (coda - vowel) // 3  # the loudest moment may still be leaving a consonant
        marks = (
            np.array([start, vowel, np.clip(peak, vowel + third, coda - third), coda, end])
            / FRAME_RATE
        )
        syllables.append(Syllable(*np.minimum(marks, tracks.duration_s).tolist()))
    return tuple(syllables)


def _decibels(power: NDArray[np.floating]) -> Decibels:
    return 10 * np.log10(np.nan_to_num(power.astype(np.float64)) + 1e-10)


def _loud(decibels: Decibels) -> float:
    """The level of the loud sounds, whatever the pauses and a stray bang are."""
    return float(np.percentile(decibels[decibels > decibels.max() - 40], 90))


def _sonority(tracks: Tracks) -> Decibels:
    """Loudness, less what hisses, hums and sounds with no pitch owe to not being vowels."""
    breath = source_powers(playable(tracks.values), hisses=False)[1]
    # Breath lies around the first two formants, so it tells an open mouth from a closed one.
    formants = (tracks["pulse"] ** 2 * 0.3 + tracks["breath"] ** 2) * breath
    heard = _decibels(tracks["level"] ** 2)
    mixed = np.clip(_decibels(formants), heard - 20, heard + 10)
    mixed -= _UNVOICED_DB * (tracks["voicing"] < 0.5)
    return np.convolve(np.pad(mixed, len(_SMOOTHING) // 2, mode="edge"), _SMOOTHING, "valid")


def _peaks(sonority: Decibels) -> list[int]:
    """The highest frame between each dip and the next."""
    floor, values = _loud(sonority) - _RANGE_DB, sonority.tolist()
    peaks: list[int] = []
    low = -np.inf  # since the last peak
    for frame, value in enumerate(values):
        if value > floor:
            dipped = not peaks or min(value, values[peaks[-1]]) - low >= _DIP_DB
            if not peaks or (dipped and frame - peaks[-1] >= _CLOSEST):
                peaks.append(frame)
                low = value
            elif value > values[peaks[-1]]:
                peaks[-1], low = frame, value
        low = min(low, value)
    return peaks


def _near(vowels_s: tuple[float, ...], sonority: Decibels) -> list[int]:
    known = np.clip(np.round(np.sort(vowels_s) * FRAME_RATE), 0, len(sonority) - 1).astype(int)
    halfway = [0, *((known[1:] + known[:-1] + 1) // 2), len(sonority)]
    windows = [
        (max(frame - _NEARBY, first), max(min(frame + _NEARBY + 1, stop), frame + 1))
        for frame, (first, stop) in zip(known, pairwise(halfway), strict=True)
    ]
    return [int(first + sonority[first:stop].argmax()) for first, stop in windows]


def _dip(between: Decibels) -> int:
    """The lowest frame between two peaks, or the middle one where two vowels run together."""
    return int((between + np.linspace(-1, 1, len(between)) ** 2).argmin())


def _vowel(sonority: Decibels, peak: int, first: int, last: int) -> tuple[int, int]:
    """The frames around a peak that are near its height, or nearer to it than to the dips."""

    def reach(slope: Decibels) -> int:
        drop = min(_VOWEL_DB, 0.6 * (slope[0] - slope.min()))
        below = np.flatnonzero(slope < slope[0] - drop)
        return int(below[0] if below.size else len(slope) - 1)

    return peak - reach(sonority[first : peak + 1][::-1]), peak + reach(sonority[peak : last + 1])


def _sounding(silent: NDArray[np.bool_]) -> int:
    """How many frames belong to the sound that ends here, counting short gaps and one to fade."""
    heard = np.concatenate(([-1], np.flatnonzero(~silent)))
    breaks = np.flatnonzero(np.diff(heard) > _LONGEST_GAP + 1)
    return min(int(heard[breaks[0] if breaks.size else -1]) + 2, len(silent))
