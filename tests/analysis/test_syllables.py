from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import looper
from looper.analysis.syllables import find_syllables
from looper.rendering.demo import demo_tracks
from looper.tracks import FRAME_RATE, HIGH, HOP, LOW, NAMES, Tracks
from tests.listening import vowel


def test_the_demo_has_its_six_syllables_with_their_consonants():
    found = np.array(find_syllables(demo_tracks()))
    assert found[:, 1] == pytest.approx([0.06, 0.52, 1.02, 2.02, 2.52, 3.02], abs=0.05)
    assert found[3, 1] - found[3, 0] == pytest.approx(0.15, abs=0.02)


def test_a_held_vowel_is_one_syllable_and_silence_is_none():
    assert len(find_syllables(vowel(5))) == 1
    assert find_syllables(vowel(pulse=0, level=0)) == ()


def test_drum_sounds_count_and_leave_the_pauses_out():
    beat = 0.1 * (abs(np.arange(len(vowel())) / FRAME_RATE % 0.5 - 0.15) < 0.05)
    found = np.array(find_syllables(vowel(pulse=0, voicing=0, hiss=beat, level=beat)))
    assert found[:, 0] == pytest.approx([0.1, 0.6, 1.1, 1.6], abs=0.025)
    assert found[:, -1] == pytest.approx([0.2, 0.7, 1.2, 1.7], abs=0.025)


def test_known_vowels_give_one_syllable_each():
    found = find_syllables(replace(vowel(), vowels_s=(0.3, 0.45, 1.5)))
    assert [syllable.vowel_s for syllable in found] == pytest.approx([0, 0.375, 0.975], abs=0.05)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 2**32 - 1), st.integers(2, 120), st.lists(st.floats(-1, 3), max_size=6))
def test_marks_are_always_in_order_and_inside_the_take(seed, count, vowels_s):
    random = np.random.default_rng(seed)
    values = random.uniform(LOW, HIGH, (count, len(NAMES))).astype(np.float32)
    take = Tracks(values, (count - 1) * HOP - 7, tuple(vowels_s))
    found = find_syllables(take.replace(level=10 ** random.uniform(-5, 0, count)))
    assert len(found) == len(vowels_s) if vowels_s else found
    assert np.all(np.diff([0, *np.ravel(found), take.duration_s]) >= 0)


@pytest.mark.shared
def test_a_read_sentence_has_about_as_many_as_its_text(shared):
    # He was afraid that if he said another word, Mister Crow would grow angry and fly away
    # without telling him any more news.
    take = looper.analyse(*soundfile.read(shared / "voices/dev/32_21631-0016.flac"))
    assert len(find_syllables(take)) == pytest.approx(32, abs=5)
