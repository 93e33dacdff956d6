"""Python's and the command line's overrides, written out as requests for one long cycle."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from looper.errors import LooperError
from looper.rendering.notes import Melody, Pitch, Step, parse_notes, parse_scale
from looper.rendering.request import CycleRequest, Intonation, Note, TakeRef
from looper.tracks import Tracks


class Score(NamedTuple):
    """One request for each voice, and their takes."""

    voices: list[CycleRequest]
    takes: dict[str, Tracks]


def write_score(
    tracks: Tracks,
    duration_s: float,
    *,
    chords: bool,
    note: Melody | None = None,
    sing: bool = False,
    scale: str | Iterable[Pitch] = (),
    pitch_from: Tracks | None = None,
    rhythm_from: Tracks | None = None,
    intonation: str | Intonation | None = None,
    blend: Mapping[str, ArrayLike] | None = None,
    **controls: ArrayLike | None,
) -> Score:
    """The overrides are those of `looper.render`. Without `chords`, a chord is its first note."""
    if sing and note is None:
        raise LooperError("singing needs notes")
    steps = [Step(0, 1, (np.nan,))] if note is None else parse_notes(note)
    if not chords:
        steps = [step._replace(pitches=step.pitches[:1]) for step in steps]
    sounding = [step for step in steps if step.pitches]
    degrees = parse_scale(scale)
    given = {"take": tracks, "pitch": pitch_from, "rhythm": rhythm_from}
    takes = {name: take for name, take in given.items() if take is not None}
    if not all(isinstance(take, Tracks) for take in takes.values()):
        raise LooperError("a take is borrowed from by giving its tracks, as from looper.analyse")
    refs = {name: TakeRef(name, 1) for name in takes}
    values, amounts = _curves(controls), _curves(blend or {})

    def voice(index: int) -> CycleRequest:
        notes = [
            Note(
                step.begin,
                step.end,
                None if note is None else step.pitches[index],
                syllable=count if sing else None,
                sing=sing,
                scale=degrees,
                controls={name: _during(step, curve) for name, curve in values.items()},
                blend={name: _during(step, curve) for name, curve in amounts.items()},
                gain=len(step.pitches) ** -0.5,
            )
            for count, step in enumerate(sounding)
            if index < len(step.pitches)
        ]
        sentence = Intonation(intonation) if isinstance(intonation, str) else intonation
        borrowed = refs.get("pitch"), refs.get("rhythm")
        return CycleRequest(refs["take"], 0, 1 / duration_s, notes, *borrowed, sentence)

    voices = max(len(step.pitches) for step in steps)
    return Score([voice(index) for index in range(max(voices, 1))], takes)


def _curves(given: Mapping[str, ArrayLike | None]) -> dict[str, np.ndarray]:
    curves = {}
    for name, value in given.items():
        if value is None:
            continue
        try:
            curves[name] = np.array(value, np.float64, ndmin=1)
        except TypeError, ValueError:
            curves[name] = np.empty(0)
        if curves[name].ndim != 1 or not curves[name].size:
            raise LooperError(f"{name} has to be a number or a list of numbers")
    return curves


def _during(step: Step, curve: np.ndarray) -> Any:
    """The part of a curve that one step covers. It stays an array, which has no limit on points."""
    if len(curve) == 1:
        return float(curve[0])
    last = len(curve) - 1
    first, stop = int(step.begin * last), int(step.end * last) + 2
    if (step.begin, step.end) == (0, 1):
        return curve
    places = np.linspace(step.begin * last, step.end * last, 4 * (stop - first) + 16)
    return np.interp(places - first, np.arange(len(curve[first:stop])), curve[first:stop])
