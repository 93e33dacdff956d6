import numpy as np
import pytest

import looper
from looper.rendering.demo import demo_tracks
from looper.rendering.live import DELAY_SAMPLES
from looper.rendering.pitch import to_midi
from looper.rendering.request import LiveNote
from looper.tracks import COLUMN, HOP, SAMPLE_RATE
from tests.listening import cents_off, decibels, part, periodicity, vowel

SINGING = looper.render(vowel(1.5, pitch_hz=143, breath=0.02))


def heard(block=128, source=SINGING, carrier=None, **overrides):
    voice = looper.LiveVoice()
    voice.set(**overrides)
    blocks = [slice(start, start + block) for start in range(0, len(source), block)]
    return np.concatenate(
        [voice.push(source[at], None if carrier is None else carrier[at]).audio for at in blocks]
    )


@pytest.mark.parametrize(
    ("overrides", "note"),
    [({}, to_midi(143)), ({"note": "a3"}, 57), ({"scale": "c e g", "transpose": 12}, 60)],
)
def test_the_singer_is_retuned(overrides, note):
    assert abs(cents_off(part(heard(**overrides), 0.5, 1.4), note)) < 8


def test_it_whispers_as_loudly():
    whisper = part(heard(voiceness=0), 0.5, 1.4)
    assert periodicity(whisper) < 0.6
    assert decibels(whisper) == pytest.approx(decibels(part(heard(), 0.5, 1.4)), abs=4)


def test_block_size_does_not_matter():
    overrides = {
        "note": "c3,g3",
        "vib": 5,
        "lips": 0.4,
        "source": looper.render(demo_tracks())[:40_000],
    }
    assert heard(97, **overrides) == pytest.approx(heard(40_000, **overrides), abs=5e-3)


def test_audio_is_ready_within_the_stated_delay():
    voice, ready = looper.LiveVoice(), 0
    for pushed in range(64, 8 * HOP, 64):
        ready += len(voice.push(SINGING[pushed - 64 : pushed]).audio)
        assert pushed - HOP < ready <= pushed
    assert DELAY_SAMPLES / SAMPLE_RATE < 0.024
    onset = np.flatnonzero(abs(heard(source=np.pad(SINGING, (20 * HOP, 0)))) > 0.03)[0]
    assert 0 <= onset - 20 * HOP < DELAY_SAMPLES


def test_each_voice_of_a_chord_glides_and_rests_by_itself():
    voice = looper.LiveVoice()
    voice.steer([LiveNote(48), LiveNote(55)])
    chord = voice.push(SINGING)
    assert [
        cents_off(chord.voices[i, -20_000:], n) for i, n in enumerate((48, 55))
    ] == pytest.approx([0, 0], abs=2)
    voice.steer([None, LiveNote(67, controls={"glide": 0.5})])
    sung = voice.push(SINGING)
    assert decibels(sung.voices[0, 10_000:]) < -80
    assert decibels(sung.audio[-20_000:]) == pytest.approx(decibels(chord.audio[-20_000:]), abs=2)
    assert to_midi(sung.frames[[0, 21, 60], COLUMN["pitch_hz"]]) == pytest.approx(
        [55, 61, 67], abs=0.4
    )


def test_a_carrier_takes_the_throats_place():
    saw = 110 * np.arange(len(SINGING)) / SAMPLE_RATE % 1 - 0.5
    assert abs(cents_off(part(heard(carrier=saw), 0.5, 1.4), 45)) < 2


def test_a_bad_block_or_control_is_refused_and_the_stream_goes_on():
    voice = looper.LiveVoice()
    with pytest.raises(looper.LooperError, match="mono"):
        voice.push(np.zeros((128, 2)))
    with pytest.raises(looper.LooperError, match="lisp"):
        voice.set(lisp=1)
    assert np.isfinite(voice.push(np.full(2000, np.nan)).audio).all()
    assert decibels(voice.push(SINGING).audio) > -30
