"""A request and its takes, turned into the frames that the synthesiser plays."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from looper.analysis.syllables import find_syllables
from looper.rendering import pitch as bend
from looper.rendering import timeline
from looper.rendering.intonation import intone
from looper.rendering.loudness import amplify
from looper.rendering.overrides import Numbers, Settings, override
from looper.rendering.request import OVERLAP_S, Curve, CycleRequest, TakeRef
from looper.rendering.timeline import FADE_S, frames_at
from looper.tracks import COLUMN, FRAME_RATE, REST, Floats, Tracks

_PITCH = COLUMN["pitch_hz"]


def perform(
    request: CycleRequest, takes: Mapping[str, Tracks], times: Numbers, *, looped: bool = True
) -> Floats:
    """One frame for each of `times`, which rise, in seconds from the start of the cycle."""
    if not request.notes:
        return np.tile(REST, (len(times), 1))
    return _Performance(request, takes, times, looped).frames()


class _Performance:
    """Works on rows: each note has one for each frame that it is heard in, its fades included."""

    def __init__(
        self, request: CycleRequest, takes: Mapping[str, Tracks], times: Numbers, looped: bool
    ) -> None:
        self.request, self.takes, self.times, self.looped = request, takes, times, looped
        self.take = takes[request.take.id]
        picks = any(note.syllable is not None for note in request.notes)
        syllables = find_syllables(self.take) if picks else ()
        self.spans = timeline.lay_out(request.notes, 1 / request.cps, syllables, looped=looped)

        self.takeovers = timeline.takeovers(self.spans)
        first = np.concatenate(([0], np.searchsorted(times, self.takeovers - FADE_S)))
        stop = np.concatenate((np.searchsorted(times, self.takeovers), [len(times)]))
        edges = np.concatenate(([0], np.cumsum(stop - first)))
        self.rows = [slice(*edge) for edge in pairwise(edges.tolist())]
        self.owner = np.repeat(np.arange(len(self.spans)), stop - first)
        self.row_of_frame_0 = edges[:-1] - first
        self.t = times[np.arange(edges[-1]) - self.row_of_frame_0[self.owner]]
        self.start, self.begin, self.end = np.array([s[1:4] for s in self.spans])[self.owner].T

    def frames(self) -> Floats:
        settings = Settings(self._curves("controls", np.nan), self._curves("blend", 1.0))
        position_s, gain = self._positions()
        own = frames_at(self.take, position_s, looped=self.looped)
        melody = bend.to_midi(own[:, _PITCH])
        if self.request.intonation:
            contour, dynamics = intone(self.take, self.request.intonation)
            at, frames = position_s * FRAME_RATE, np.arange(len(contour))
            melody, gain = np.interp(at, frames, contour), gain * np.interp(at, frames, dynamics)
        if ref := self.request.pitch_from:
            other_s = self._wrap(self._clock(ref, self.t), ref)
            other = frames_at(self.takes[ref.id], other_s, looped=self.looped)
            melody = bend.to_midi(other[:, _PITCH])
        gain *= np.array([span.note.gain for span in self.spans])[self.owner]
        played = override(own, bend.to_hz(self._pitch(melody, settings)), settings)
        amplify(played, gain * timeline.gate(self.t, self.start - OVERLAP_S, self.end + OVERLAP_S))
        return self._join(played)

    def _curves(self, field: str, unset: float) -> dict[str, Numbers]:
        """The notes' controls or blends, by row."""
        given: list[dict[str, Curve]] = [getattr(span.note, field) for span in self.spans]
        curves = {name: np.full(len(self.t), unset) for name in set().union(*given)}
        for span, rows, named in zip(self.spans, self.rows, given, strict=True):
            begin = max(span.note.begin, 0) / self.request.cps
            length = max(min(span.note.end, 1) / self.request.cps - begin, 1e-9)
            for name, curve in named.items():
                if isinstance(curve, int | float):
                    curves[name][rows] = curve
                else:
                    at = (self.t[rows] - begin) * ((len(curve) - 1) / length)
                    curves[name][rows] = np.interp(at, np.arange(len(curve)), curve)
        return curves

    def _clock(self, ref: TakeRef, times: Numbers) -> Numbers:
        """How many times the room's clock has been round a loop."""
        request = self.request
        return (request.cycle % ref.length_cycles + times * request.cps) / ref.length_cycles

    def _wrap(self, turns: Numbers, ref: TakeRef) -> Numbers:
        return (turns % 1 if self.looped else turns) * self.takes[ref.id].duration_s

    def _positions(self) -> tuple[Numbers, Numbers]:
        """Seconds into the take, and a gain, by row."""
        request = self.request
        ref = request.rhythm_from or request.take
        moves = [
            (np.nan if s.note.position is None else s.note.position, s.note.rate)
            for s in self.spans
        ]
        position, rate = np.array(moves)[self.owner].T
        turns = np.where(np.isnan(position), self._clock(ref, self.begin), position)
        turns += rate * (self.t - self.begin) * (request.cps / ref.length_cycles)
        position_s, gain = self._wrap(turns, ref), np.ones(len(turns))
        if request.rhythm_from:
            rhythm, words = find_syllables(self.takes[ref.id]), find_syllables(self.take)
            position_s, gain = timeline.in_rhythm(position_s, rhythm, words)

        for span, rows in zip(self.spans, self.rows, strict=True):
            if (syllable := span.syllable) and span.note.sing:
                position_s[rows] = timeline.sung(self.t[rows], span, syllable)
                gain[rows] = timeline.gate(self.t[rows], span.start + OVERLAP_S, span.end)
                gain[rows] *= timeline.evened(position_s[rows], syllable, self.take)
            elif syllable:
                origin = syllable.end_s if span.note.rate < 0 else syllable.start_s
                free = origin + span.note.rate * (self.t[rows] - span.begin)
                position_s[rows] = np.clip(free, syllable.start_s, syllable.end_s)
                gain[rows] = timeline.gate(free, syllable.start_s, syllable.end_s - FADE_S)
        return position_s, gain

    def _pitch(self, melody: Numbers, settings: Settings) -> Numbers:
        pitch = melody + settings.get("transpose", 0.0)
        notes = np.array([span.note.pitch for span in self.spans], np.float64)
        for span, rows in zip(self.spans, self.rows, strict=True):
            if span.note.pitch is not None:
                pitch[rows] += span.note.pitch - melody[rows]
            elif span.note.scale:
                snap = np.broadcast_to(settings.get("snap", 1.0), pitch.shape)[rows]
                pitch[rows] += snap * bend.to_scale(pitch[rows], span.note.scale)
        if "glide" in settings:
            # A glide ends with its note, so the next depends on no note but the one before it.
            interval = np.nan_to_num(np.concatenate(([0], notes[:-1] - notes[1:])))[self.owner]
            glide_s = np.minimum(settings.get("glide", 0.0), self.end - self.begin)
            pitch += np.where(glide_s > 0, bend.glide(interval, self.t - self.begin, glide_s), 0)
        if "vib" in settings:
            pitch += bend.vibrato(self._turns(settings.get("vib", 0.0)), settings)
        if "wobble" in settings:
            period_s = self.request.take.length_cycles / self.request.cps
            pitch += bend.wobble(
                self._clock(self.request.take, self.t) * period_s, period_s, settings
            )
        return pitch

    def _turns(self, rate_hz: Numbers) -> Numbers:
        """The integral of a rate since each note's beginning."""
        elapsed = self.t - self.begin
        turns = rate_hz * elapsed
        for rows in self.rows:
            turns[rows][1:] -= np.cumsum(np.diff(rate_hz[rows]) * elapsed[rows][:-1])
        return turns

    def _join(self, rows: Floats) -> Floats:
        """Rows to frames, each note fading in over the one before it."""
        latest = np.searchsorted(self.takeovers - FADE_S, self.times, "right")
        frames = rows[np.arange(len(self.times)) + self.row_of_frame_0[latest]]
        left = (np.concatenate(([-np.inf], self.takeovers))[latest] - self.times) / FADE_S
        fading = np.flatnonzero(left > 0)
        older = rows[fading + self.row_of_frame_0[latest[fading] - 1]]
        frames[fading] += left[fading, None] * (older - frames[fading])
        return frames
