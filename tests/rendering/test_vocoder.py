import numpy as np
import pytest

import looper
from looper.rendering.demo import demo_tracks
from looper.rendering.vocoder import Vocoder
from looper.tracks import HOP, SAMPLE_RATE
from tests.listening import cents_off, decibels, part, spectrum, vowel

TIME = np.arange(4 * SAMPLE_RATE) / SAMPLE_RATE
SAW = 2 * (110 * TIME % 1) - 1
CARRIERS = {
    "saw": SAW,
    "quiet": SAW / 100,
    "loud": SAW * 1000,
    "offset": SAW / 4 + 0.7,
    "noise": np.random.default_rng(0).uniform(-1, 1, len(TIME)),
    "sine on a formant": np.sin(2 * np.pi * 700 * TIME),
    "bass": np.sin(2 * np.pi * 55 * TIME),
    "integers": (SAW * 20_000).astype(np.int16),
}


@pytest.mark.parametrize("name", CARRIERS)
def test_any_steady_carrier_is_as_loud_as_the_voice(name):
    voice, vocoded = (looper.render(demo_tracks(), carrier=c) for c in (None, CARRIERS[name]))
    assert decibels(vocoded) == pytest.approx(decibels(voice), abs=3)
    assert abs(vocoded).max() < 0.8


@pytest.mark.parametrize(
    "carrier",
    [SAW * (TIME % 0.5 > 0.4), np.arange(len(TIME)) % 9000 == 0, np.where(TIME < 1, np.nan, SAW)],
)
def test_a_carrier_that_starts_suddenly_stays_safe(carrier):
    audio = looper.render(demo_tracks(), carrier=carrier * 1.0)
    assert 0.01 < abs(audio).max() < 1
    assert max(decibels(block) for block in audio[: 170 * 1024].reshape(-1, 1024)) < -12


def test_the_pitch_is_the_carriers_and_a_short_one_repeats():
    audio = looper.render(vowel(pitch_hz=150), carrier=SAW[: SAMPLE_RATE // 10])
    assert abs(cents_off(part(audio, 1, 2), 45)) < 2


def test_the_mouth_shapes_the_carrier():
    def front_vowel_band(tongue):
        hz, power = spectrum(looper.render(vowel(tongue=tongue), carrier=SAW))
        return power[abs(hz - 2200) < 300].sum() / power[abs(hz - 1000) < 300].sum()

    assert front_vowel_band(27) > 30 * front_vowel_band(13)


def test_consonants_are_heard_over_a_dull_carrier_but_not_in_its_rests():
    hiss = vowel(pulse=0, hiss=0.05, tip_opening=0.6)
    audio = looper.render(hiss, carrier=CARRIERS["bass"] * (TIME < 1))
    assert decibels(part(audio, 0.1, 1)) == pytest.approx(decibels(looper.render(hiss)), abs=1)
    assert decibels(part(audio, 1.6, 2)) < decibels(audio) - 40


def test_blocks_give_what_the_whole_does():
    frames = demo_tracks().values[:100]
    carrier = (SAW * (TIME % 0.3))[: 100 * HOP].reshape(-1, HOP)
    vocoder, cuts = Vocoder(), [1, 2, 2, 40]
    blocks = zip(np.split(frames, cuts), np.split(carrier, cuts), strict=True)
    parts = [vocoder.play(block, fed.ravel()) for block, fed in blocks]
    assert np.concatenate(parts) == pytest.approx(Vocoder().play(frames, carrier.ravel()), abs=1e-5)
