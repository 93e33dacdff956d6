"""The loop that a new room starts with: "ma-la-nu, sa-mi-lo", written out as tracks."""

import numpy as np

from looper.rendering.notes import midi
from looper.rendering.pitch import to_hz
from looper.synth.power import source_powers
from looper.tracks import FRAME_RATE, RANGES, SAMPLE_RATE, Tracks, frame_count

DEMO_CYCLES = 2

_DURATION_S = 4.0
_LEVEL = 0.1

# Poses, and how loud the voice is in each.
_SOUNDS = {
    "a": {"tongue": 13, "tongue_opening": 2.4, "level": 1},
    "i": {"tongue": 27.4, "tongue_opening": 2.05, "level": 0.9},
    "o": {"tongue": 16.5, "tongue_opening": 2.1, "lips": 1.15, "level": 1},
    "u": {"tongue": 21.5, "tongue_opening": 2.1, "lips": 0.85, "level": 0.9},
    "m": {"lips": 0, "velum": 0.5, "level": 0.45},
    "n": {"tip": 36, "tip_opening": 0, "velum": 0.5, "level": 0.45},
    "l": {"tongue": 15, "tip": 37.5, "tip_opening": 0.6, "level": 0.35},
    "s": {"tip": 37, "tip_opening": 0.6, "hiss": 0.04, "level": 0},
}
# Each syllable with its note, and when its vowel begins and ends.
_SONG = [
    ("ma", "c3", 0.06, 0.42),
    ("la", "e3", 0.52, 0.9),
    ("nu", "g3", 1.02, 1.8),
    ("sa", "a3", 2.02, 2.4),
    ("mi", "g3", 2.52, 2.92),
    ("lo", "e3", 3.02, 3.8),
]


def demo_tracks() -> Tracks:
    """Four seconds that fill DEMO_CYCLES at Strudel's default tempo."""
    keys: list[tuple[float, dict[str, float]]] = []
    sounded = -0.02
    for (consonant, vowel), note, begin, end in ((tuple(row[0]), *row[1:]) for row in _SONG):
        sung = {**_SOUNDS[vowel], "pitch": midi(note)}
        closed = {**sung, **_SOUNDS[consonant]}
        keys += [
            (sounded + 0.03, closed),
            (begin - 0.035, closed),
            (begin + 0.02, sung),
            (end, sung),
        ]
        sounded = end + 0.01
    keys = [
        (0, {**keys[0][1], "level": 0}),
        *keys,
        (_DURATION_S - 0.06, {**keys[-1][1], "level": 0}),
    ]

    n_samples = round(_DURATION_S * SAMPLE_RATE)
    times = np.arange(frame_count(n_samples)) / FRAME_RATE

    def track(name: str) -> np.ndarray:
        rest = RANGES[name].rest if name in RANGES else 0
        return np.interp(times, [at for at, _ in keys], [pose.get(name, rest) for _, pose in keys])

    columns = {name: track(name) for name in set().union(*_SOUNDS.values())}
    held_s = (
        times
        - np.array([0, *(row[2] for row in _SONG)])[
            np.searchsorted([row[2] for row in _SONG], times)
        ]
    )
    vibrato = 0.2 * np.clip((held_s - 0.25) / 0.3, 0, 1) * np.sin(2 * np.pi * 5.5 * held_s)
    level, hiss = columns["level"], columns["hiss"]
    pitch_hz = to_hz(track("pitch") + vibrato)
    voice = Tracks.from_columns(
        {**columns, "pitch_hz": pitch_hz, "rd": 1.0, "wall": 0.998}, n_samples
    )
    pulse = level / np.sqrt(source_powers(voice.values, hisses=False)[0] + 1e-4) * _LEVEL
    return voice.replace(
        pulse=pulse,
        breath=pulse / 20,
        level=_LEVEL * level + hiss,
        voicing=np.minimum(3 * level, 1),
    )
