"""Measurements of rendered audio, and voices with known answers."""

import numpy as np

from looper.tracks import HOP, SAMPLE_RATE, Tracks


def vowel(seconds=2.0, **columns):
    steady = {"pulse": 0.4, "pitch_hz": 130.0, "tongue": 14, "level": 0.1, "voicing": 1}
    return Tracks.from_columns({**steady, **columns}, round(seconds * SAMPLE_RATE))


def part(audio, start_s, end_s):
    return audio[round(start_s * SAMPLE_RATE) : round(end_s * SAMPLE_RATE)]


def decibels(audio):
    return 10 * np.log10(np.mean(np.square(audio, dtype=np.float64)) + 1e-20)


def spectrum(audio, size=1 << 18):
    power = abs(np.fft.rfft(audio * np.blackman(len(audio)), size)) ** 2
    return np.fft.rfftfreq(size, 1 / SAMPLE_RATE), power


def cents_off(audio, note):
    """How far the strongest partial within a fifth of a MIDI note is from it."""
    hz, power = spectrum(audio)
    cents = 1200 * np.log2((hz + 1e-9) / 440) - 100 * (note - 69)
    peak = np.argmax(power * (abs(cents) < 700))
    left, top, right = np.log(power[peak - 1 : peak + 2])
    return np.interp(
        (left - right) / (left - 2 * top + right) / 2, [-1, 0, 1], cents[peak - 1 :][:3]
    )


def periodicity(audio):
    """Near 1 for a steady pitch, and low for noise."""
    correlation = np.fft.irfft(abs(np.fft.rfft(audio, 2 * len(audio))) ** 2)
    return correlation[SAMPLE_RATE // 220 : SAMPLE_RATE // 60].max() / correlation[0]


def sharpest(audio):
    """The largest third difference: a click stands far above a voice's own."""
    return abs(np.diff(audio, 3)).max()


def impulse_response(frame, length=8 * HOP):
    from looper.synth.trombone import LATENCY, Trombone

    impulse = np.zeros(length + HOP, np.float32)
    impulse[0] = 1
    frames = np.tile(frame, (len(impulse) // HOP, 1))
    return Trombone(frame).play(frames, impulse)[2 * LATENCY :][:length]


def formants(frame):
    """The mouth's first three resonances in Hz."""
    gain = abs(np.fft.rfft(impulse_response(frame), 1 << 14))
    peaks = np.flatnonzero((gain[1:-1] > gain[:-2]) & (gain[1:-1] > gain[2:])) + 1
    tall = [peak for peak in peaks if gain[peak] == gain[max(0, peak - 30) : peak + 30].max()]
    return np.array(tall[:3]) * SAMPLE_RATE / (1 << 14)
