"""A loop as it is played: at the room's tempo, with an end that runs into its start."""

from typing import Any

import msgspec
import numpy as np

from looper.errors import LooperError
from looper.rendering.cycle import render_cycle
from looper.rendering.offline import MAX_DURATION_S, mix
from looper.rendering.request import MAX_CPS, CycleRequest
from looper.rendering.score import write_score
from looper.tracks import SAMPLE_RATE, Floats, Tracks


def render_loop(tracks: Tracks, length_cycles: float, cps: float, **overrides: Any) -> Floats:
    """One pass of the loop at 44.1 kHz. The overrides are those of `looper.render`."""
    if not (cps > 0 and 1 / MAX_CPS <= length_cycles / cps <= MAX_DURATION_S):
        raise LooperError(f"a loop has to last from {1 / MAX_CPS} to {MAX_DURATION_S} seconds")
    n_samples = round(length_cycles / cps * SAMPLE_RATE)
    score = write_score(tracks, n_samples / SAMPLE_RATE, chords=True, **overrides)
    audio = mix([render_cycle(_repeating(voice), score.takes).audio for voice in score.voices])
    tail = audio[n_samples:]
    audio[: len(tail)] += np.linspace(1, 0, len(tail)) * (tail - audio[: len(tail)])
    return audio[:n_samples]


def _repeating(request: CycleRequest) -> CycleRequest:
    """With its last note before it and its first note after it."""
    if not request.notes:
        return request
    before, after = (
        msgspec.structs.replace(
            note,
            begin=note.begin + shift,
            end=note.end + shift,
            controls={name: float(np.ravel(c)[end]) for name, c in note.controls.items()},
            blend={name: float(np.ravel(c)[end]) for name, c in note.blend.items()},
        )
        for note, shift, end in ((request.notes[-1], -1, -1), (request.notes[0], 1, 0))
    )
    return msgspec.structs.replace(request, notes=[before, *request.notes, after])
