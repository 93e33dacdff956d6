"""When each note sounds, and which moment of the take it plays. Times are in seconds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from looper.analysis.loudness import USUAL_LEVEL
from looper.analysis.syllables import Syllable
from looper.rendering.overrides import Numbers
from looper.rendering.request import MAX_LEAD_S, OVERLAP_S, Note
from looper.synth.trombone import playable
from looper.tracks import FRAME_RATE, Floats, Tracks

# How long one note takes to become the next, or silence. It is over when the note starts.
FADE_S = 2 / FRAME_RATE

_SEAM_S = 0.5 / FRAME_RATE  # any longer, and a beat at the loop's start would sound early
_MOST_CONSONANT = 0.4  # of a sung note, for its own last consonants or the next note's first
_EVENNESS = 0.8
_LONGEST_CODA_S = 0.25


class Span(NamedTuple):
    """A note's place in the cycle. It sounds from `start`: before `begin` only if it is sung."""

    note: Note
    start: float
    begin: float
    end: float
    syllable: Syllable | None


def frames_at(take: Tracks, position_s: Numbers, *, looped: bool = False) -> Floats:
    """A take between its frames. In a loop, its last moments lead back to its first."""
    at = np.minimum(np.maximum(position_s * FRAME_RATE, 0), len(take) - 1)
    before = at.astype(np.intp)
    frames = playable(take.values[before])
    after = playable(take.values[np.minimum(before + 1, len(take) - 1)])
    frames += (at - before).astype(np.float32)[:, None] * (after - frames)
    if looped and (ending := np.flatnonzero(position_s > take.duration_s - _SEAM_S)).size:
        share = np.minimum((position_s[ending] - take.duration_s) / _SEAM_S + 1, 1)
        frames[ending] += share[:, None] * (playable(take.values[0]) - frames[ending])
    return frames


def lay_out(
    notes: Sequence[Note], cycle_s: float, syllables: Sequence[Syllable], *, looped: bool
) -> list[Span]:
    """The notes in order, each cut short where the next one starts."""
    spans: list[Span] = []
    for note in sorted({note.begin: note for note in notes}.values(), key=lambda note: note.begin):
        begin, lead = note.begin * cycle_s, 0.0
        syllable = None
        if note.syllable is not None and syllables:
            syllable = syllables[note.syllable % len(syllables)]
            if note.sing:
                room = _MOST_CONSONANT * (begin - spans[-1].begin) if spans else MAX_LEAD_S
                lead = min(syllable.vowel_s - syllable.start_s, MAX_LEAD_S - OVERLAP_S, room)
        if not looped and not spans:  # no cycle before can hold the first consonants
            lead = min(lead, max(begin, _MOST_CONSONANT * note.end * cycle_s))
            begin = max(begin, lead)
        if spans and spans[-1].end > begin - lead:
            spans[-1] = spans[-1]._replace(end=begin - lead)
        spans.append(Span(note, begin - lead, begin, note.end * cycle_s, syllable))
    return spans


def takeovers(spans: Sequence[Span]) -> Numbers:
    """When each note after the first is all that is heard: early, if a rest leaves room."""
    starts = np.array([span.start for span in spans[1:]])
    ends = np.array([span.end for span in spans[:-1]])
    return np.maximum(starts - OVERLAP_S - FADE_S, np.minimum(ends + OVERLAP_S + FADE_S, starts))


def gate(times: Numbers, start: Numbers | float, end: Numbers | float) -> Numbers:
    """1 from `start` to `end`, fading to 0 outside."""
    return np.minimum(np.maximum(np.minimum(times - start, end - times) / FADE_S + 1, 0), 1)


def sung(times: Numbers, span: Span, syllable: Syllable) -> Numbers:
    """Consonants at their own speed where they fit, and the vowel on the beat, held at its peak."""
    length = span.end - span.begin
    spoken_coda = min(syllable.end_s - syllable.coda_s, _LONGEST_CODA_S)
    coda = min(spoken_coda, _MOST_CONSONANT * length)
    rise, fall = syllable.peak_s - syllable.vowel_s, syllable.coda_s - syllable.peak_s
    pace = min(1.0, (length - coda) / max(rise + fall, 1e-6))
    knots = {
        span.start: max(syllable.start_s, syllable.vowel_s - MAX_LEAD_S),
        span.begin: syllable.vowel_s,
        span.begin + pace * rise: syllable.peak_s,
        span.end - coda - pace * fall: syllable.peak_s,
        span.end - coda: syllable.coda_s,
        span.end: syllable.coda_s + spoken_coda,
    }
    return np.interp(times, list(knots), list(knots.values()))


def evened(position_s: Numbers, syllable: Syllable, take: Tracks) -> Numbers:
    """A gain that brings a held vowel near the usual level, since speech stresses only a few."""
    level = max(float(take["level"][round(syllable.peak_s * FRAME_RATE)]), USUAL_LEVEL / 6)
    gain = (USUAL_LEVEL / level) ** _EVENNESS
    outside = np.maximum(syllable.vowel_s - position_s, position_s - syllable.coda_s)
    return np.interp(outside, [0, FADE_S], [gain, min(gain, 1)])


def in_rhythm(
    times: Numbers, rhythm: Sequence[Syllable], words: Sequence[Syllable]
) -> tuple[Numbers, Numbers]:
    """For moments of one take, the like moments in the syllables of another, and a gate."""
    if not (rhythm and words):
        return times, np.zeros_like(times)
    beats = np.array(rhythm)
    said = np.array(words)[np.arange(len(beats)) % len(words)]
    index = np.maximum(np.searchsorted(beats[:, 0] - FADE_S, times) - 1, 0)
    start, end = beats[index, 0], beats[index, -1]
    inside = np.clip(times, start + 1e-6, end - 1e-6)
    before = np.maximum(index - 1, 0)
    opened = np.maximum(gate(times, start, end), gate(times, beats[before, 0], beats[before, -1]))
    return np.interp(inside, beats.ravel(), said.ravel()), opened
