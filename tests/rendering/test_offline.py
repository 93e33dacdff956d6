import numpy as np
import pytest

import looper
from looper.rendering.controls import CONTROLS
from looper.rendering.demo import demo_tracks
from looper.rendering.export import render_loop
from looper.rendering.overrides import Settings, override
from looper.rendering.pitch import to_midi
from looper.tracks import SAMPLE_RATE
from tests.listening import (
    cents_off,
    decibels,
    formants,
    part,
    periodicity,
    sharpest,
    spectrum,
    vowel,
)


def overridden(take, blend=None, **controls):
    return override(take.values, take["pitch_hz"], Settings(controls, blend or {}))[0]


def test_audio_is_as_long_as_the_take_and_always_the_same():
    take, shares = vowel(13.001, breath=0.1), []
    audio = looper.render(take, progress=shares.append)
    assert (audio.shape, audio.dtype) == ((take.n_samples,), np.float32)
    assert np.array_equal(audio, looper.render(take, note=None, lips=None))
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


def test_notes_share_the_length_in_tune_and_as_loud():
    audio = looper.render(vowel(), note="c2 e3 ~ a5")
    for start, note in ((0, 36), (0.5, 52), (1.5, 81)):
        held = part(audio, start + 0.03, start + 0.47)
        assert abs(cents_off(held, note)) < 3
        assert decibels(held) == pytest.approx(decibels(looper.render(vowel())), abs=1.5)
    assert decibels(part(audio, 1.1, 1.4)) < -80


def test_a_chord_has_each_of_its_notes():
    hz, power = spectrum(looper.render(vowel(), note="c3,e3,g3"))
    peaks = [power[abs(hz - pitch) < 1].max() for pitch in (130.81, 164.81, 196.0)]
    assert min(peaks) > 1000 * power[abs(hz - 147) < 5].max()


@pytest.mark.parametrize("carrier", [None, np.arange(400) / 400 - 0.5])
def test_a_chord_is_as_loud_as_the_note_before_it(carrier):
    audio = looper.render(vowel(), note="c3 c3,e3,g3,b3", carrier=carrier)
    levels = [decibels(part(audio, start, start + 0.8)) for start in (0.1, 1.1)]
    assert levels == pytest.approx([decibels(looper.render(vowel()))] * 2, abs=1)


def test_unvoiced_sounds_stay_unvoiced_under_a_melody():
    assert periodicity(looper.render(vowel(pulse=0, hiss=0.05, tip_opening=0.6), note="c3")) < 0.2


@pytest.mark.parametrize("take", [vowel(), vowel(tongue=27, pitch_hz=300), vowel(ripple=2)])
def test_a_whisper_has_no_pitch_and_is_as_loud(take):
    whisper = looper.render(take, voiceness=0)
    assert periodicity(whisper) < 0.6 < periodicity(looper.render(take, voiceness=0.5))
    assert decibels(whisper) == pytest.approx(decibels(looper.render(take)), abs=2.5)


@pytest.mark.parametrize("value", [0.02, 0.5, 0.95])
@pytest.mark.parametrize("name", [name for name, control in CONTROLS.items() if control.high == 1])
def test_loudness_survives_each_mouth_control(name, value):
    change = decibels(looper.render(vowel(), **{name: value})) - decibels(looper.render(vowel()))
    assert abs(change) < 2.5


def test_rounding_the_lips_lowers_the_formants_and_closing_them_mutes():
    sweep = np.array([formants(overridden(vowel(), lips=x)) for x in (0.1, 0.3, 0.6, 1)])
    assert np.all(np.diff(sweep[:, :2], axis=0) > 0)
    assert sweep[0, 0] < 0.6 * sweep[-1, 0]
    assert decibels(looper.render(vowel(), lips=0)) < -55


def test_the_tongue_goes_from_ah_to_ee():
    back, middle, front = (formants(overridden(vowel(), tongue=x)) for x in (0, 0.6, 1))
    assert back[0] > middle[0] > front[0]
    assert back[1] < 1300 and back[1] < middle[1] < front[1] and front[1] > 1900


def test_raising_a_front_tongue_lowers_the_first_formant():
    low, high = (formants(overridden(vowel(), tongue=1, tongue_height=x)) for x in (0, 1))
    assert high[0] < 0.7 * low[0] and high[1] > low[1]


def test_nasal_hums_through_closed_lips():
    assert decibels(looper.render(vowel(), lips=0, nasal=1)) > -30


def test_a_blend_goes_part_of_the_way():
    own, replaced = vowel().values[0], overridden(vowel(), tongue=1)
    half = overridden(vowel(), {"tongue": 0.5}, tongue=1)
    tongue = looper.tracks.COLUMN["tongue"]
    assert half[tongue] == pytest.approx((own[tongue] + replaced[tongue]) / 2)


def test_a_control_that_is_not_a_number_is_not_set():
    assert overridden(vowel(), **dict.fromkeys(CONTROLS, np.nan)) == pytest.approx(
        vowel().values[0]
    )


def test_a_curve_spans_the_take_across_notes():
    audio = looper.render(vowel(4), note="c3 c3 c3", transpose=[0, 0, 7, 7, 7])
    assert abs(cents_off(part(audio, 0.1, 0.9), 48)) < 3
    assert abs(cents_off(part(audio, 2.1, 3.9), 55)) < 3


def test_the_melody_snaps_to_a_scale():
    take = vowel(pitch_hz=143)
    assert abs(cents_off(looper.render(take, scale="c e g"), 48)) < 3
    halfway = (48 + to_midi(143)) / 2
    assert abs(cents_off(looper.render(take, scale=[0, 4, 7], snap=0.5), halfway)) < 3


def test_stretching_keeps_the_pitch():
    audio = looper.render(vowel(1, pitch_hz=220), duration_s=3)
    assert len(audio) == 3 * SAMPLE_RATE
    assert abs(cents_off(part(audio, 2, 3), 57)) < 1


def test_pitch_is_borrowed_from_another_take():
    tune = vowel(5)
    tune = tune.replace(pitch_hz=np.where(np.arange(len(tune)) < len(tune) / 2, 110, 220))
    audio = looper.render(vowel(), pitch_from=tune)
    assert abs(cents_off(part(audio, 0.1, 0.9), 45)) < 3
    assert abs(cents_off(part(audio, 1.1, 1.9), 57)) < 3


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"lisp": 1}, "no control called 'lisp'"),
        ({"lips": "wide"}, "lips has to be a number"),
        ({"lips": []}, "lips has to be a number"),
        ({"note": "h3"}, "'h3' is not a note"),
        ({"sing": True}, "needs notes"),
        ({"duration_s": -1}, "duration"),
        ({"carrier": []}, "carrier"),
        ({"pitch_from": "take2"}, "tracks"),
    ],
)
def test_bad_overrides_name_their_cause(overrides, cause):
    with pytest.raises(looper.LooperError, match=cause):
        looper.render(vowel(), **overrides)


@pytest.mark.parametrize("overrides", [{}, {"note": "c3 g3", "glide": 0.1, "tongue": [0, 1]}])
def test_an_exported_loop_has_the_rooms_tempo_and_no_seam(overrides):
    audio = render_loop(vowel(), 2, 0.7, **overrides)
    assert len(audio) == round(2 / 0.7 * SAMPLE_RATE)
    seam = np.roll(audio, 2000)[:4000]
    assert sharpest(seam) < 1.5 * sharpest(audio[2000:-2000])
    assert decibels(seam[1700:2400]) > decibels(audio) - 3


def test_the_demo_sings_its_tune_at_the_usual_level():
    audio = looper.render(demo_tracks())
    for start, note in ((0.1, 48), (0.56, 52), (1.06, 55), (2.06, 57), (2.56, 55), (3.06, 52)):
        assert abs(cents_off(part(audio, start, start + 0.25), note)) < 5
    assert 0.07 < audio.std() < 0.12
