"""Pitch, level, onsets and clicks of captured audio, measured with nothing of the looper's own."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from looper.tracks import Floats
from tests.browser.harness import Capture

Numbers = NDArray[np.float64]


def rms(audio: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(audio, dtype=np.float64))))


def levels(audio: Floats, sample_rate: int, window_s: float = 0.02) -> Numbers:
    """RMS, window by window."""
    size = round(window_s * sample_rate)
    return np.sqrt(np.mean(audio[: len(audio) // size * size].reshape(-1, size) ** 2.0, axis=1))


def pitches(capture: Capture) -> Numbers:
    """MIDI pitch every 10 ms by YIN, from 60 Hz up. NaN where there is none."""
    size, longest = capture.sample_rate // 30, capture.sample_rate // 60
    frames = sliding_window_view(capture.mono.astype(np.float64), size + longest)
    found = []
    for frame in frames[:: capture.sample_rate // 100]:
        energy = np.concatenate(([0], np.cumsum(frame**2)))
        shifted = energy[size:] - energy[:-size]
        difference = shifted[0] + shifted - 2 * np.correlate(frame, frame[:size])
        relative = difference[1:] * np.arange(1, longest + 1) / (np.cumsum(difference[1:]) + 1e-9)
        dips = np.flatnonzero((relative[20:-1] < 0.12) & (np.diff(relative[20:]) > 0)) + 21
        if not dips.size or shifted[0] < size * 1e-5:
            found.append(np.nan)
            continue
        before, at, after = difference[dips[0] - 1 : dips[0] + 2]
        period = dips[0] + (before - after) / (2 * (before - 2 * at + after))
        found.append(69 + 12 * np.log2(capture.sample_rate / period / 440))
    return np.array(found)


def pitch(capture: Capture) -> float:
    """The median of `pitches`, or NaN if under a tenth of them are voiced."""
    found = pitches(capture)
    return float(np.nanmedian(found)) if np.mean(np.isfinite(found)) > 0.1 else np.nan


def strength(capture: Capture, midi: float) -> float:
    """The amplitude at one pitch."""
    window = np.hanning(len(capture.mono))
    turns = 440 * 2 ** ((midi - 69) / 12) * np.arange(len(window)) / capture.sample_rate
    return float(2 * abs(np.sum(capture.mono * window * np.exp(2j * np.pi * turns))) / window.sum())


def onsets(capture: Capture, channel: int, gap_s: float = 0.05, share: float = 0.1) -> Numbers:
    """The times at which a channel passes a share of its peak, after `gap_s` below it."""
    magnitude = np.abs(capture.samples[channel])
    loud = np.flatnonzero(magnitude > share * magnitude.max())
    after_gap = np.diff(loud, prepend=0) > gap_s * capture.sample_rate
    return capture.start_s + loud[after_gap] / capture.sample_rate


# `click` stays under this for the breath and the change of timbre at a clean join.
CLICK = 3


def click(capture: Capture, time_s: float) -> float:
    """How many times sharper the audio is just after a moment than anywhere near it."""

    def sharpest(from_s: float, to_s: float) -> float:
        audio = capture.between(time_s + from_s, time_s + to_s).mono
        return float(np.abs(np.diff(audio, 3)).max())

    floor = 0.003 * np.abs(capture.samples).max()
    return sharpest(-0.002, 0.012) / max(sharpest(-0.06, -0.002), sharpest(0.012, 0.07), floor)
