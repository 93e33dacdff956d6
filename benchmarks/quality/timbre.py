"""Sounds without a pitch: the "s" of a full-band microphone, and beatboxing."""

from collections.abc import Iterator

import numpy as np
from scipy import signal

from benchmarks.judge import recordings
from benchmarks.quality.meters import Listen, band_power, decibels
from benchmarks.report import SHARED, Figure
from looper import audio, render
from looper.tracks import SAMPLE_RATE, Floats

BEAT = SAMPLE_RATE // 4
# A kick, a hi-hat and a snare: the band of each one's noise, its decay, and its RMS.
DRUMS = [((60, 250), 0.04, 0.1), ((5000, 12_000), 0.02, 0.03), ((1000, 6000), 0.05, 0.06)]


def _drum(index: int) -> Floats:
    band_hz, decay_s, level = DRUMS[index % len(DRUMS)]
    noise = np.random.default_rng(index).normal(size=BEAT)
    noise *= np.exp(-np.arange(BEAT) / SAMPLE_RATE / decay_s)
    hit = signal.sosfilt(signal.butter(2, band_hz, "bandpass", fs=SAMPLE_RATE, output="sos"), noise)
    return (hit * level / hit.std()).astype(np.float32)


def measure(listen: Listen) -> Iterator[Figure]:
    changes: dict[tuple[int, int], list[float]] = {(4000, 8000): [], (8000, 14_000): []}
    for voice in map(audio.read, recordings(SHARED / "voices" / "fullband")):
        copy = render(listen(voice))
        top = band_power(voice, 4000, 14_000)
        sibilant = (top > 3 * band_power(voice, 60, 4000)) & (top > 0.01 * top.max())
        for band, found in changes.items():
            ours, theirs = (band_power(x, *band)[sibilant].sum() / x.var() for x in (copy, voice))
            found.append(10 * np.log10(ours / theirs))
    for (low, high), found in changes.items():
        name = f'change in the "s" from {low // 1000} to {high // 1000} kHz, median speaker'
        yield Figure(name, float(np.median(found)), "dB", -4, 4)

    hits = np.stack([_drum(index) for index in range(24)])
    copies = render(listen(hits.ravel())).reshape(hits.shape)
    gain_db = decibels(copies) - decibels(hits)
    for index, name in enumerate(("kick", "hi-hat", "snare")):
        change = decibels(copies[index::3]) - decibels(hits[index::3]) - gain_db
        yield Figure(f"generated beatbox: change in the {name}'s share", change, "dB", -8, 8)
