import numpy as np
import pytest

import looper
from looper.analysis.syllables import find_syllables
from looper.rendering.cycle import render_cycle
from looper.rendering.intonation import intone
from looper.rendering.pitch import to_midi
from looper.rendering.request import CycleRequest, Intonation, Note, TakeRef
from looper.text.prosody import predict_prosody
from looper.tracks import FRAME_RATE, SAMPLE_RATE
from tests.listening import cents_off, decibels, part, periodicity, vowel

TIME = np.arange(len(vowel())) / FRAME_RATE
# "sa se si so": 80 ms of hiss, a vowel of 160 ms with a tongue of its own, and a pause.
HISSED, VOICED = abs(TIME % 0.5 - 0.06) < 0.04, abs(TIME % 0.5 - 0.18) < 0.08
TONGUES = [13, 16, 19, 22]
WORDS = vowel(
    hiss=0.02 * HISSED,
    pulse=0.4 * VOICED,
    voicing=VOICED,
    level=0.02 * HISSED + 0.1 * VOICED,
    tongue=np.take(TONGUES, (TIME // 0.5).astype(int), mode="clip"),
)


def play(notes, take=WORDS, other=None, **fields):
    request = CycleRequest(TakeRef("take", 1), 0, 0.25, notes, **fields)
    return render_cycle(request, {"take": take, "other": other})


def stretches(track):
    """(start, end) in seconds of each run in which a gain is over half of its most."""
    edges = np.flatnonzero(np.diff(track > track.max() / 2, prepend=False, append=False))
    return (edges.reshape(-1, 2) - 0.5) / FRAME_RATE


def test_vowels_land_on_the_beat_and_are_held_and_consonants_keep_their_length():
    beats = [(0.125, 0.5), (0.5, 0.625), (0.75, 0.9)]
    played = play(
        [Note(*beat, 48 + 4 * i, syllable=i + 3, sing=True) for i, beat in enumerate(beats)]
    )
    vowels, hisses = stretches(played.tracks["pulse"]), stretches(played.tracks["hiss"])
    assert vowels[:, 0] == pytest.approx([0.5, 2, 3], abs=0.015)
    assert vowels[:, 1] == pytest.approx([1.9, 2.5, 3.6], abs=0.04)
    assert np.diff(hisses).ravel() == pytest.approx(0.08, abs=0.02)
    for i, (start, end) in enumerate(vowels):
        assert played.tracks["tongue"][round(start * FRAME_RATE) + 9] == TONGUES[(i + 3) % 4]
        assert abs(cents_off(part(played.audio, start + 0.05, end - 0.05), 48 + 4 * i)) < 3
    assert periodicity(part(played.audio, 0.43, 0.48)) < 0.4


def test_the_consonant_of_the_next_cycles_first_note_ends_this_cycle():
    played = play([Note(1, 1.5, 48, syllable=0, sing=True)])
    assert stretches(played.tracks["hiss"]) == pytest.approx(np.array([[3.92, 4]]), abs=0.02)


def test_stressed_and_weak_syllables_are_sung_alike():
    stress = np.where(TIME % 1 < 0.5, 2, 0.4)
    spoken = WORDS.replace(pulse=WORDS["pulse"] * stress, level=WORDS["level"] * stress)
    sung = play([Note(i / 2, (i + 1) / 2, 48, syllable=i, sing=True) for i in (0, 1)], spoken)
    assert 0 < decibels(part(sung.audio, 0.5, 1.5)) - decibels(part(sung.audio, 2.5, 3.5)) < 6


def test_fast_notes_still_get_their_vowels():
    played = play([Note(i / 40, (i + 1) / 40, 48, syllable=i, sing=True) for i in range(40)])
    assert len(stretches(played.tracks["pulse"])) == 40


def test_a_syllable_picked_by_number_plays_once_at_its_own_speed():
    played = play([Note(0.25, 1, syllable=-2)])
    assert stretches(played.tracks["pulse"]) == pytest.approx(np.array([[1.09, 1.25]]), abs=0.025)
    assert played.tracks["tongue"][round(1.17 * FRAME_RATE)] == TONGUES[2]


def test_python_sings_a_line_to_a_tune():
    audio = looper.render(WORDS, note="g3@3 e3@3 c3 ~", sing=True, duration_s=4)
    assert len(audio) == 4 * SAMPLE_RATE
    for start, end, note in ((0.15, 1.3, 55), (1.55, 2.8, 52), (3.05, 3.4, 48)):
        assert abs(cents_off(part(audio, start, end), note)) < 3
    assert periodicity(part(audio, 0.01, 0.06)) < 0.4
    assert decibels(part(audio, 3.7, 4)) < -70


def test_rhythm_is_borrowed_from_another_take():
    beat = np.isin(TIME // 0.125, [1, 4, 6, 12, 14])
    drums = vowel(pulse=0.4 * beat, level=0.1 * beat, voicing=beat)
    assert len(find_syllables(drums)) == 5
    played = play([Note(0, 1)], other=drums, rhythm_from=TakeRef("other", 1))
    vowels = stretches(played.tracks["pulse"])
    assert vowels == pytest.approx(2 * stretches(drums["pulse"]), abs=0.04)
    middles = np.round(vowels.mean(axis=1) * FRAME_RATE).astype(int)
    assert played.tracks["tongue"][middles].tolist() == [*TONGUES, TONGUES[0]]


def test_a_sentence_spans_the_hiss_around_a_voice_and_not_a_hum_in_the_silence():
    hissed, voiced, hummed = abs(TIME - 1.2) < 0.6, abs(TIME - 1.2) < 0.4, TIME < 0.05
    take = vowel(voicing=voiced | hummed, level=0.1 * voiced + 0.02 * hissed + 1e-4 * hummed)
    pitch, _ = intone(take, Intonation("Is it so?"))
    moving_s = TIME[np.flatnonzero(np.diff(pitch))]
    assert moving_s[[0, -1]] == pytest.approx([0.6, 1.8], abs=0.03)


def test_a_sentence_lends_its_intonation_and_dynamics_in_the_takes_register():
    text = "Would you really go all that way, just for a sandwich?"
    tracks = play([Note(0, 1)], vowel(pitch_hz=220), intonation=Intonation(text)).tracks
    prosody = predict_prosody(text, register_hz=220, duration_s=len(TIME) / FRAME_RATE)
    at = np.linspace(0, 4 * FRAME_RATE, len(prosody.f0_hz)).astype(int)[:-1]
    assert to_midi(tracks["pitch_hz"][at]) == pytest.approx(to_midi(prosody.f0_hz[:-1]), abs=0.7)
    assert np.corrcoef(tracks["level"][at], prosody.rms[:-1])[0, 1] > 0.5
