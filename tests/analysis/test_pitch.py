import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from looper.analysis.framing import blocks
from looper.analysis.pitch import PitchTracker, hindsight
from looper.tracks import HOP, SAMPLE_RATE, frame_count

INNER = slice(5, -5)


def tone(hz, sizes, seconds=0.4):
    turns = 2 * np.pi * np.cumsum(np.broadcast_to(hz, round(seconds * SAMPLE_RATE))) / SAMPLE_RATE
    return sum(size * np.sin(k * turns) for k, size in enumerate(sizes, 1))


def track(audio):
    tracker = PitchTracker()
    return hindsight([tracker.push(block) for block in blocks(audio.astype(np.float32))])


def cents(hz, reference):
    return np.abs(1200 * np.log2(hz / reference))


@given(st.floats(np.log(55), np.log(1100)), st.floats(0, 2), st.floats(-60, 0))
def test_any_steady_voice_is_read_within_five_cents(log_hz, slope, gain_db):
    hz = np.exp(log_hz)
    pitch = track(tone(hz, np.arange(1.0, 3000 / hz + 1) ** -slope) * 10 ** (gain_db / 20))
    assert pitch.voiced[INNER].all()
    assert cents(pitch.hz[INNER], hz).max() < 5


@pytest.mark.parametrize("sizes", [[0.1, 1], [0.1, 1, 0.3, 0.2], [0.1, 1, 0.1, 0.5, 0.05, 0.3]])
def test_a_weak_fundamental_is_not_read_an_octave_up(sizes):
    assert cents(track(tone(165, sizes)).hz[INNER], 165).max() < 5


def test_vibrato_is_followed_on_time():
    hz = 330 * 2 ** (np.sin(2 * np.pi * 6 * np.arange(SAMPLE_RATE) / SAMPLE_RATE) / 12)
    pitch = track(tone(hz, [1, 0.5, 0.3], seconds=1))
    assert cents(pitch.hz[:-1], hz[::HOP])[INNER].max() < 8


def test_a_pause_is_unvoiced_and_bridged():
    pitch = track(np.concatenate([tone(110, [1, 1]), np.zeros(SAMPLE_RATE), tone(220, [1, 1])]))
    pause = slice(40, 115)
    assert not pitch.voiced[pause].any()
    assert (np.diff(pitch.hz[pause]) > 0).all()
    assert pitch.hz[pause].min() > 110 and pitch.hz[pause].max() < 220


@pytest.mark.parametrize("size", [0.0, 0.1])
def test_noise_and_silence_have_no_pitch(size):
    pitch = track(size * np.random.default_rng(0).normal(size=SAMPLE_RATE))
    assert len(pitch.hz) == frame_count(SAMPLE_RATE)
    assert not pitch.voiced.any()
    assert np.isfinite(pitch.hz).all()


@pytest.mark.parametrize("centre_hz", [80, 110, 220])
def test_the_live_guess_does_not_trail_a_vibrato(centre_hz):
    turns = 2 * np.pi * 4 * np.arange(SAMPLE_RATE) / SAMPLE_RATE
    hz = centre_hz * 2 ** (np.sin(turns) / 12)
    tracker = PitchTracker()
    guess = tracker.guess(tracker.push(tone(hz, [1, 0.5, 0.3], seconds=1).astype(np.float32)))
    assert cents(guess.hz, hz[::HOP][:-1])[INNER].mean() < 3
