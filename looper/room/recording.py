"""From a recording's bytes to a take."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from looper.analysis.controllers import Controller
from looper.analysis.take import analyse
from looper.audio import MAX_DURATION_S, decode, is_silent
from looper.errors import LooperError
from looper.rendering.offline import render
from looper.room.arrangement import check_cycles
from looper.room.limits import MAX_RECORDING_BYTES
from looper.room.take import Take, TakeInfo
from looper.tracks import SAMPLE_RATE, Floats

INAUDIBLE_RMS = 0.003  # 30 dB below a rendered voice

Progress = Callable[[float], None]


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_RECORDING_BYTES:
        raise LooperError(
            f"the file is too big for a loop: the limit is {MAX_RECORDING_BYTES >> 20} MB"
        )


def nearest_cycles(audio: Floats, cps: float) -> int:
    return max(1, round(len(audio) / SAMPLE_RATE * cps))


def make_take(
    audio: Floats,
    cycles: float,
    model: Controller,
    author: str = "",
    progress: Progress | None = None,
) -> Take:
    check_cycles(cycles)
    tracks = analyse(audio, SAMPLE_RATE, model=model, progress=progress)
    if (tracks["voicing"] > 0.5).mean() < 0.05 and is_silent(render(tracks), INAUDIBLE_RMS):
        raise LooperError("the recording holds only steady noise: was the microphone muted?")
    info = TakeInfo(
        cycles=float(cycles), n_samples=tracks.n_samples, model=model.identity, author=author
    )
    return Take(info, tracks)


def padded(audio: Floats, duration_s: float) -> Floats:
    """What has been sung so far, with silence for the rest."""
    if duration_s > MAX_DURATION_S:
        raise LooperError(f"a take may last {MAX_DURATION_S // 60} minutes")
    return np.pad(audio, (0, max(0, round(duration_s * SAMPLE_RATE) - len(audio))))


def analyse_again(
    take: Take, recording: bytes, model: Controller, progress: Progress | None
) -> Take:
    new = make_take(decode(recording), take.info.cycles, model, take.info.author, progress)
    tracks = replace(new.tracks, vowels_s=take.tracks.vowels_s)
    return Take(replace(new.info, text=take.info.text), tracks)
