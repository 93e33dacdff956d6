from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from looper import LooperError, predict_prosody
from looper.text import READERS
from looper.text.pace import N_SLACKS, fitted, slackened
from looper.text.prosody import Prosody, resampled
from looper.text.sine import sine_wave
from looper.text.sounds import sounds_of
from looper.text.spelling import letters_of
from looper.tracks import SAMPLE_RATE
from tests.listening import cents_off, part

LINE = "The night is young, and the music is loud."


def semitones(prosody):
    return 12 * np.log2(prosody.f0_hz / 140)


def test_a_sentence_takes_about_as_long_as_saying_it():
    prosody = predict_prosody(LINE)
    assert 2 < prosody.duration_s < 4
    assert len(prosody.f0_hz) == len(prosody.rms) == round(10 * prosody.duration_s)
    assert 0.05 < np.median(prosody.rms[prosody.voiced]) < 0.15


def test_words_are_not_timed_by_their_letters():
    words = predict_prosody("we saw the sky and ran home").words
    lengths_s = {a.word: b.start_s - a.start_s for a, b in pairwise(words)}
    assert lengths_s["sky"] > 2.5 * lengths_s["the"]


def test_a_statement_falls_and_a_question_ends_higher():
    statement, question = map(semitones, map(predict_prosody, ["You can go.", "Can you go?"]))
    assert statement[:3].mean() > statement[-3:].mean() + 1
    assert question[-3:].mean() > statement[-3:].mean() + 0.5


def test_sentences_are_parted_by_silence():
    prosody = predict_prosody("Stop. Go on.")
    second = round(10 * prosody.words[1].start_s)
    assert not prosody.rms[second - 4 : second].any()
    assert prosody.rms[second : second + 3].min() > 0


def test_a_seed_gives_one_reading_and_another_seed_another():
    first, again, other = (predict_prosody(LINE, seed=seed).f0_hz for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert np.abs(first[:15] - other[:15]).mean() > 3


def test_the_temperature_sets_how_far_readings_stray():
    def spread(temperature):
        readings = [predict_prosody(LINE, seed=s, temperature=temperature) for s in range(20)]
        return np.std([semitones(reading)[:10] for reading in readings], axis=0).mean()

    assert spread(0) < 1e-9
    assert 0.3 < spread(0.3) < spread(1) / 2 < 2


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("duration_s", [0.1, 1.5, 4, 600])
def test_a_reading_lasts_as_long_as_asked(duration_s, reader):
    prosody = predict_prosody(f"{LINE} Go on!", seed=1, reader=reader, duration_s=duration_s)
    assert prosody.duration_s == duration_s
    assert np.isfinite([prosody.f0_hz, prosody.rms]).all()
    assert np.all(np.diff([word.start_s for word in prosody.words] + [duration_s]) > 0)


def test_a_seed_keeps_its_tune_when_drawn_out():
    own = semitones(predict_prosody(LINE, seed=1, temperature=1))
    slow = semitones(predict_prosody(LINE, seed=1, temperature=1, duration_s=8))
    assert np.corrcoef(resampled(slow, len(own)), own)[0, 1] > 0.9


def test_what_gives_most_is_stretched_most():
    lengths_s = fitted(np.array([0.2, 0.2]), np.array([-0.5, 0.5]), 0.6)
    assert lengths_s == pytest.approx([0.24, 0.36])


@pytest.mark.parametrize(
    ("total_s", "expected_s"),
    [
        (2, [1, 1]),
        (2.04, [1.02, 1.02]),
        (2.38, [1.34, 1.04]),
        (1.72, [0.96, 0.76]),
        (9, [1.76, 1.04]),
    ],
)
def test_a_little_slack_is_spread_and_more_goes_where_a_pause_is_likely(total_s, expected_s):
    shares = np.array([[0, 0.5, 1], [1, 0.5, 0]])
    assert shares.shape[1] == N_SLACKS
    assert slackened(np.ones(2), shares, total_s) == pytest.approx(expected_s)


def test_words_that_sound_alike_have_the_same_sounds():
    assert sounds_of("knight") == sounds_of("night") != sounds_of("neat")
    assert len(sounds_of("through")) == 3


@pytest.mark.parametrize("part", ["snorklebat", "zzzzz", "'", ", ", " "])
def test_what_the_lexicon_lacks_keeps_its_letters(part):
    assert sounds_of(part) == letters_of(part)


@pytest.mark.parametrize("register_hz", [55, 440, 1100])
def test_a_register_moves_the_contour_and_keeps_its_shape(register_hz):
    moved = predict_prosody(LINE, register_hz=register_hz)
    assert moved.f0_hz == pytest.approx(predict_prosody(LINE).f0_hz * register_hz / 140)
    assert np.median(moved.f0_hz) == pytest.approx(register_hz, rel=0.1)


@pytest.mark.parametrize(
    "setting",
    [
        {"seed": -1},
        {"temperature": 3},
        {"temperature": np.nan},
        {"register_hz": 0},
        {"duration_s": 0},
        {"duration_s": 601},
    ],
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(LooperError, match="must be from"):
        predict_prosody(LINE, **setting)


def test_an_unknown_reader_is_refused():
    with pytest.raises(LooperError, match="person or piper"):
        predict_prosody(LINE, reader="sam")


@settings(max_examples=30)
@given(
    st.from_regex(r"[a-z][a-z ,.?]{0,499}", fullmatch=True),
    st.integers(0, 2**32 - 1),
    st.sampled_from(READERS),
)
def test_any_reading_is_finite_and_in_order(text, seed, reader):
    prosody = predict_prosody(text, seed=seed, temperature=2, reader=reader)
    assert np.isfinite([prosody.f0_hz, prosody.rms]).all()
    assert np.abs(sine_wave(prosody)).max() <= 1
    assert np.all(np.diff([word.start_s for word in prosody.words] + [prosody.duration_s]) > 0)


def test_the_sine_follows_the_contour_with_no_jump():
    f0_hz, rms = np.repeat([220.0, 440.0], 5), np.repeat([0.1, 0.2], 5)
    wave = sine_wave(Prosody(f0_hz, rms, rms > 0, []))
    assert len(wave) == SAMPLE_RATE
    assert abs(cents_off(part(wave, 0.05, 0.45), 57)) < 2
    assert abs(cents_off(part(wave, 0.55, 0.95), 69)) < 2
    assert part(wave, 0.55, 0.95).std() == pytest.approx(0.2, rel=0.01)
    steepest = 0.2 * np.sqrt(2) * 2 * np.pi * 440 / SAMPLE_RATE
    assert np.abs(np.diff(wave, prepend=0, append=0)).max() < 1.01 * steepest
