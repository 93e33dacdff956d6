"""Note names, and melodies written as a line of them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from looper.errors import LooperError

Pitch = str | float
Melody = Pitch | Iterable[Pitch | None]

_NAME = re.compile(r"([a-g])([#sbf]*)(-?\d)?", re.IGNORECASE)
_DEGREES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_DEFAULT_OCTAVE = 3
_RESTS = ("~", "-")
MAX_VOICES = 16


class Step(NamedTuple):
    """A chord, a single note or (with no pitches) a rest, as fractions of the whole melody."""

    begin: float
    end: float
    pitches: tuple[float, ...]


def midi(pitch: Pitch) -> float:
    """The MIDI number of a name as Strudel spells it (c3 is 48; c#3, eb4), or of a number."""
    if isinstance(pitch, str) and (name := _NAME.fullmatch(pitch)):
        letter, accidentals, octave = name.groups(str(_DEFAULT_OCTAVE))
        sharps = sum(1 if sign in "#s" else -1 for sign in accidentals.lower())
        number = float(12 * (int(octave) + 1) + _DEGREES[letter.lower()] + sharps)
    else:
        number = _number(pitch)
    if not 0 <= number <= 127:
        raise LooperError(f"{pitch!r} is not a note: write a name like c3 or f#4, or MIDI 0 to 127")
    return number


def parse_notes(melody: Melody) -> list[Step]:
    """Steps share the length equally: "c3 e3 ~ c3,e3,g3". "g3@2" is twice as long as the others."""
    if isinstance(melody, str):
        melody = re.sub(r"\s*,\s*", ",", melody).split()
    words = list(melody) if isinstance(melody, Iterable) else [melody]
    if not words:
        raise LooperError('there are no notes: write some, like "c3 e3 g3"')
    parsed = [_parse_step(word) for word in words]
    whole, begin, steps = sum(weight for _, weight in parsed), 0.0, []
    for pitches, weight in parsed:
        steps.append(Step(begin / whole, (begin + weight) / whole, pitches))
        begin += weight
    return steps


def parse_scale(scale: str | Iterable[Pitch]) -> tuple[float, ...]:
    """The notes of a scale, such as "c d e g a". Their octaves do not matter."""
    return tuple(map(midi, scale.split() if isinstance(scale, str) else scale))


def _parse_step(word: Pitch | None) -> tuple[tuple[float, ...], float]:
    if not isinstance(word, str):
        return () if word is None else (midi(word),), 1.0
    chord, weighted, weight_text = word.partition("@")
    weight = _number(weight_text) if weighted else 1.0
    if not 1e-3 <= weight <= 1e3:
        raise LooperError(f"the length after @ in {word!r} has to be a number from 0.001 to 1000")
    if chord.startswith("[") and chord.endswith("]"):
        chord = chord[1:-1]
    pitches = () if chord in _RESTS else tuple(midi(name) for name in chord.split(","))
    if len(pitches) > MAX_VOICES:
        raise LooperError(f"a chord may have {MAX_VOICES} notes, and one has {len(pitches)}")
    return pitches, weight


def _number(text: Pitch) -> float:
    try:
        return float(text)
    except TypeError, ValueError:
        return math.nan
