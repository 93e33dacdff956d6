"""The loop that a new room starts with: "ma-la-nu, sa-mi-lo", written out as tracks."""

from dataclasses import replace

import numpy as np

from looper.rendering.notes import midi
from looper.rendering.pitch import to_hz
from looper.synth.power import source_powers
from looper.tracks import FRAME_RATE, RANGES, SAMPLE_RATE, Tracks, frame_count

DEMO_CYCLES = 2

_DURATION_S = 4.0
_LEVEL = 0.1

Pose = dict[str, float]

# Tracks that differ from rest, with `level` as a share of _LEVEL.
_SOUNDS: dict[str, Pose] = {
    "a": {"tongue": 13, "tongue_opening": 2.4, "level": 1},
    "i": {"tongue": 27.4, "tongue_opening": 2.25, "level": 1},
    "o": {"tongue": 16.5, "tongue_opening": 2.1, "lips": 1.15, "level": 1},
    "u": {"tongue": 21.5, "tongue_opening": 2.2, "lips": 0.9, "level": 1},
    "m": {"lips": 0, "velum": 0.5, "level": 0.35},
    "n": {"tip": 36, "tip_opening": 0, "velum": 0.5, "level": 0.35},
    "l": {"tongue": 15, "tip": 37.5, "tip_opening": 0.65, "level": 0.45},
    "s": {"tip": 37, "tip_opening": 0.6, "hiss": 0.05, "level": 0},
}
# A consonant, a vowel, a note, and when the vowel begins and ends.
_SONG = [
    ("m", "a", "c3", 0.06, 0.42),
    ("l", "a", "e3", 0.52, 0.9),
    ("n", "u", "g3", 1.02, 1.8),
    ("s", "a", "a3", 2.02, 2.4),
    ("m", "i", "g3", 2.52, 2.92),
    ("l", "o", "e3", 3.02, 3.8),
]


def demo_tracks() -> Tracks:
    """Four seconds that fill DEMO_CYCLES at Strudel's default tempo."""
    n_samples = round(_DURATION_S * SAMPLE_RATE)
    times = np.arange(frame_count(n_samples)) / FRAME_RATE
    poses = _poses()

    def track(name: str) -> np.ndarray:
        rest = RANGES[name].rest if name in RANGES else 0
        return np.interp(times, list(poses), [pose.get(name, rest) for pose in poses.values()])

    begins = np.array([begin for *_, begin, _ in _SONG])
    held_s = times - begins[np.maximum(np.searchsorted(begins, times) - 1, 0)]
    vibrato = 0.2 * np.clip((held_s - 0.25) / 0.3, 0, 1) * np.sin(2 * np.pi * 5.5 * held_s)
    columns = {name: track(name) for name in set().union(*_SOUNDS.values())}
    columns["pitch_hz"] = to_hz(track("pitch") + vibrato)
    voice = Tracks.from_columns({**columns, "rd": 1.0, "wall": 0.998}, n_samples)

    level = _LEVEL * voice["level"]
    pulse = level / np.sqrt(source_powers(voice.values, hisses=False)[0] + 1e-4)
    voice = voice.replace(
        pulse=pulse, breath=pulse / 20, level=level + voice["hiss"] / 4, voicing=level > 0.01
    )
    return replace(voice, vowels_s=tuple((begins + 0.15).tolist()))


def _poses() -> dict[float, Pose]:
    """By their times, in order."""
    poses: dict[float, Pose] = {}
    free = 0.01
    for consonant, vowel, note, begin, end in _SONG:
        sung = {**_SOUNDS[vowel], "pitch": midi(note)}
        closed = {**sung, **_SOUNDS[consonant]}
        poses |= {free: closed, begin - 0.035: closed, begin + 0.02: sung, end: sung}
        free = end + 0.04
    first = next(iter(poses.values()))
    return {0.0: {**first, "level": 0}, **poses, _DURATION_S - 0.06: {**sung, "level": 0}}
