"""A whole take, rendered once through."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from looper.errors import LooperError
from looper.rendering.performance import perform
from looper.rendering.score import write_score
from looper.rendering.vocoder import Vocoder
from looper.synth.trombone import Trombone, limited
from looper.tracks import FRAME_RATE, HOP, SAMPLE_RATE, Floats, Tracks, frame_count

MAX_DURATION_S = 3600

_STRIDE = 1024  # frames between reports of progress


def render(
    tracks: Tracks,
    *,
    duration_s: float | None = None,
    carrier: ArrayLike | None = None,
    progress: Callable[[float], None] | None = None,
    **overrides: Any,
) -> Floats:
    """Play tracks on Pink Trombone: mono float32 at 44.1 kHz, as long as the recording was.

    The overrides, where None is the same as leaving one out:

    - `note`: a name, a MIDI number, a list of them, or a line such as "c3 e3 ~ c3,e3,g3". The
      steps share the length equally, and with `sing=True` each takes the next syllable.
    - any name in `looper.rendering.controls.CONTROLS`, such as `voiceness` or `lips`: a number, or
      numbers spread evenly over the length. `blend={"lips": 0.5}` keeps half of the take's own.
    - `scale`: the notes that the take's own melody snaps to, such as "c d e g a".
    - `pitch_from`, `rhythm_from`: the tracks of another take. `intonation`: a sentence.

    `duration_s` stretches the take. A `carrier` (mono, 44.1 kHz; a short one repeats) takes the
    place of the throat. `progress` is called with the fraction that is done.
    """
    if not isinstance(tracks, Tracks):
        raise LooperError("render plays tracks: pass the audio to looper.analyse first")
    if duration_s is not None and not 0 < duration_s <= MAX_DURATION_S:
        raise LooperError(f"the duration has to be above 0 and at most {MAX_DURATION_S} seconds")
    overrides = {name: value for name, value in overrides.items() if value is not None}
    n_samples = tracks.n_samples if duration_s is None else round(duration_s * SAMPLE_RATE)
    if overrides or duration_s:
        seconds = max(n_samples, 1) / SAMPLE_RATE
        score = write_score(tracks, seconds, chords=carrier is None, **overrides)
        times = np.arange(frame_count(n_samples)) / FRAME_RATE
        voices = [perform(voice, score.takes, times, looped=False) for voice in score.voices]
    else:
        voices = [tracks.values]

    instrument: Any = Trombone if carrier is None else Vocoder
    players = [instrument(frames[0], seed=seed) for seed, frames in enumerate(voices)]
    throat = None if carrier is None else _mono(carrier)
    audio = np.empty((frame_count(n_samples) - 1) * HOP, np.float32)
    for first in range(0, len(audio) // HOP, _STRIDE):
        block = audio[first * HOP :][: _STRIDE * HOP]
        fed = (
            None if throat is None else throat[(first * HOP + np.arange(len(block))) % len(throat)]
        )
        parts = [
            player.play(frames[first + 1 :][:_STRIDE], fed)
            for player, frames in zip(players, voices, strict=True)
        ]
        block[:] = mix(parts)
        if progress:
            progress((first * HOP + len(block)) / len(audio))
    return audio[:n_samples]


def _mono(carrier: ArrayLike) -> Floats:
    samples = np.asarray(carrier)
    if samples.ndim != 1 or not samples.size or samples.dtype.kind not in "fi":
        raise LooperError("the carrier has to be mono audio, in the shape (samples,)")
    scale = 2.0 ** (1 - 8 * samples.itemsize) if samples.dtype.kind == "i" else 1
    return (samples * scale).astype(np.float32)


def mix(voices: list[Floats]) -> Floats:
    return voices[0] if len(voices) == 1 else limited(reduce(np.add, voices))
