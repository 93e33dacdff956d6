"""Intelligibility: plain, retuned, whispered, and recorded in a room."""

import json
from collections.abc import Iterator

import numpy as np
from scipy import signal

from benchmarks.judge import DEV, recordings, word_error_rate
from benchmarks.quality.meters import Listen, decibels
from benchmarks.report import SHARED, Figure
from looper import audio, render
from looper.analysis.published_tracks import from_samuel
from looper.tracks import SAMPLE_RATE, Floats

CLIPS = SHARED / "reference" / "clips"
REVERBERATION_S = 0.4
DIRECT_OVER_ECHO_DB = 3.0
SNR_DB = 20.0
PAUSE = 2 * SAMPLE_RATE


def in_a_room(voice: Floats) -> Floats:
    """With a diffuse echo and pink noise."""
    rng = np.random.default_rng(len(voice))
    seconds = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    response = rng.normal(size=SAMPLE_RATE) * 1000 ** (-seconds / REVERBERATION_S)
    response *= 10 ** (-DIRECT_OVER_ECHO_DB / 20) / np.linalg.norm(response)
    response[0] = 1
    wet = signal.fftconvolve(voice, response)[: len(voice)]
    hz = np.fft.rfftfreq(len(voice), 1 / SAMPLE_RATE)
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=len(voice))) / np.sqrt(hz + 50), len(voice))
    level = np.sqrt(np.sum(wet**2) / np.count_nonzero(voice)) * 10 ** (-SNR_DB / 20)
    return (0.5 * (wet + noise * level / noise.std())).astype(np.float32)


def published_tracks() -> Figure:
    """The synthesiser alone, on the tracks that the published Samuel made of its own clips."""
    clips = (json.loads(path.with_suffix(".json").read_bytes()) for path in recordings(CLIPS))
    rate = word_error_rate(CLIPS, lambda x: render(from_samuel(next(clips)["params"], len(x))))
    return Figure("WER, the published tracks", rate, at_most=0.05)


def measure(listen: Listen) -> Iterator[Figure]:
    clean = word_error_rate(DEV, lambda x: render(listen(x)))
    yield Figure("WER, voices/dev", clean, at_most=0.12)
    clips = word_error_rate(CLIPS, lambda x: render(listen(x)))
    yield Figure("WER, reference/clips", clips, at_most=0.02)
    yield published_tracks()
    retuned = word_error_rate(DEV, lambda x: render(listen(x), note="c3 e3 g3 e3"))
    yield Figure("WER added by retuning to c3 e3 g3 e3", retuned - clean, at_most=0.04)
    whispered = word_error_rate(DEV, lambda x: render(listen(x), voiceness=0))
    yield Figure("WER, whispered", whispered, at_most=0.30)
    roomy = word_error_rate(DEV, lambda x: render(listen(in_a_room(x))))
    yield Figure("WER added by echo and noise", roomy - clean, at_most=0.10)

    whispers, pauses = [], []
    for voice in map(audio.read, recordings(DEV)):
        tracks = listen(voice)
        whispers.append(decibels(render(tracks, voiceness=0)) - decibels(render(tracks)))
        out = render(listen(in_a_room(np.pad(voice, PAUSE))))
        pause = np.concatenate([out[: PAUSE - SAMPLE_RATE // 20], out[SAMPLE_RATE // 2 - PAUSE :]])
        pauses.append(decibels(pause) - decibels(out[PAUSE:-PAUSE]))
    yield Figure(
        "whisper from voiced loudness, worst clip", max(map(abs, whispers)), "dB", at_most=6
    )
    yield Figure("noisy pauses against the voice, worst clip", max(pauses), "dB", at_most=-35)
