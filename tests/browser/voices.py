"""Recordings made to order, whose pitch or level tells where in them a player is."""

import numpy as np
from numpy.typing import ArrayLike

import looper
from looper.tracks import SAMPLE_RATE, Floats, Tracks, frame_count

# `stairs` sings these for half a second each: two cycles at Strudel's default tempo.
STAIRS = [45, 47, 49, 51, 53, 55, 57, 59]


def sung(seconds: float, midi: ArrayLike, level: ArrayLike = 1) -> Floats:
    """A vowel, whose pitches and levels each share the length equally."""
    n_samples = round(seconds * SAMPLE_RATE)
    frames = np.linspace(0, 1, frame_count(n_samples), endpoint=False)

    def steps(values: ArrayLike) -> np.ndarray:
        return np.atleast_1d(values)[(frames * np.size(values)).astype(int)]

    columns = {
        "pitch_hz": 440 * 2 ** ((steps(midi) - 69) / 12),
        "pulse": steps(level),
        "tongue": 13,
        "voicing": 1,
    }
    audio = looper.render(Tracks.from_columns(columns, n_samples))
    return audio * (0.4 / np.abs(audio).max())


def stairs() -> Floats:
    return sung(4, STAIRS)


def vowel() -> Floats:
    return sung(2, 50)


def syllables() -> Floats:
    """The first four of STAIRS, each for a quarter of a second and followed by a pause."""
    return sung(2, np.repeat(STAIRS[:4], 4), np.tile([0, 1, 1, 0], 4))
