"""Singing. Praat reads the pitch of what is rendered, so that our tracker does not judge itself."""

from collections.abc import Iterator

import numpy as np
import parselmouth
from numpy.typing import NDArray
from scipy import ndimage, signal

from benchmarks.judge import recordings
from benchmarks.quality.meters import Listen, band_power
from benchmarks.report import SHARED, Figure
from looper import audio, render
from looper.tracks import FRAME_RATE, SAMPLE_RATE, Floats

SING = SHARED / "voices" / "sing"
Doubles = NDArray[np.float64]


def cents(sound: Floats, at_s: Doubles) -> Doubles:
    """Above 1 Hz, and NaN where Praat hears no pitch."""
    pitch = parselmouth.Sound(sound, SAMPLE_RATE).to_pitch_ac(0.005, 65, pitch_ceiling=1200)
    return 1200 * np.log2([pitch.get_value_at_time(time) for time in at_s])


def _frames_s(sound: Floats) -> Doubles:
    return np.arange(0, len(sound) / SAMPLE_RATE, 1 / FRAME_RATE)


def _in_tune(ours: Doubles, theirs: Doubles) -> float:
    return float(np.mean(np.abs(ours - theirs)[np.isfinite(theirs)] < 50))


def _vibrato_kept(ours: Doubles, theirs: Doubles) -> float:
    """The gain from their pitch's movement at 4 to 8 Hz to ours."""
    both = np.abs(ours - theirs) < 200
    band = signal.butter(2, (4, 8), "bandpass", fs=FRAME_RATE, output="sos")
    ours, theirs = (signal.sosfiltfilt(band, track[both]) for track in (ours, theirs))
    return float(ours @ theirs / (theirs @ theirs))


def _flutter_db(sound: Floats, held: NDArray[np.bool_]) -> float:
    """How far three formant bands stray from their mean over 100 ms, while a note is held."""
    bands = (200, 1000), (1000, 2500), (2500, 4500)
    levels = 10 * np.log10([band_power(sound, *band)[: len(held)] for band in bands])
    return float(np.abs(levels - ndimage.uniform_filter1d(levels, 9))[:, held].mean())


def measure(listen: Listen) -> Iterator[Figure]:
    at_s, labelled_hz = np.loadtxt(SING / "vocadito_1_f0.csv", delimiter=",").T
    sung = labelled_hz > 0
    ours = cents(render(listen(audio.read(SING / "vocadito_1.flac"))), at_s[sung])
    share = _in_tune(ours, 1200 * np.log2(labelled_hz[sung]))
    yield Figure("vocadito's labelled frames within 50 cents", share, at_least=0.97)

    vibratos, flutters, high, hummed = [], [], [], []
    closed_mouth = signal.butter(4, 500, fs=SAMPLE_RATE, output="sos")
    for path in recordings(SING):
        voice = audio.read(path)
        copy, at_s = render(listen(voice)), _frames_s(voice)
        ours, theirs = cents(copy, at_s), cents(voice, at_s)
        high.append(np.stack([ours, theirs])[:, theirs > 1200 * np.log2(500)])
        if "vibrato" in path.name:
            vibratos.append(_vibrato_kept(ours, theirs))
        if "straight" in path.name:
            held = ndimage.binary_erosion(np.abs(np.gradient(theirs)) < 15, iterations=6)
            flutters.append(_flutter_db(copy, held) - _flutter_db(voice, held))
            hum = signal.sosfilt(closed_mouth, voice).astype(np.float32)
            hummed.append(np.stack([cents(render(listen(hum)), at_s), cents(hum, at_s)]))
    yield Figure("frames above 500 Hz within 50 cents", _in_tune(*np.hstack(high)), at_least=0.95)
    yield Figure("vibrato depth kept, worst clip", min(vibratos), at_least=0.9)
    yield Figure("flutter added to held vowels, worst clip", max(flutters), "dB", at_most=0.5)
    share = _in_tune(*np.hstack(hummed))
    yield Figure("hummed (low-passed) frames within 50 cents", share, at_least=0.95)

    turns = 2 * np.pi * 165 * np.arange(SAMPLE_RATE) / SAMPLE_RATE
    thin = sum(size * np.sin(k * turns) for k, size in enumerate([0.1, 1, 0.3, 0.2], 1))
    read_hz = np.median(listen(np.asarray(0.3 * thin, np.float32))["pitch_hz"])
    yield Figure("165 Hz with a weak fundamental", float(read_hz), "Hz", 164, 166)
