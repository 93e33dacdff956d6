import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from looper import LooperError
from looper.rendering.controls import CONTROLS
from looper.rendering.cycle import cycle_key, render_cycle
from looper.rendering.demo import demo_tracks
from looper.rendering.pitch import to_midi
from looper.rendering.request import OVERLAP_S, CycleRequest, Note, TakeRef
from looper.tracks import FRAME_RATE, SAMPLE_RATE
from tests.listening import cents_off, decibels, part, sharpest, vowel

OVERLAP = round(OVERLAP_S * SAMPLE_RATE)
VOWEL = vowel()
# Its tongue tells where in the take each frame came from.
SWEEP = VOWEL.replace(tongue=10 + 20 * np.arange(len(VOWEL)) / FRAME_RATE / VOWEL.duration_s)


def cycle(notes, take=VOWEL, *, number=0, length=1, cps=0.5):
    return render_cycle(CycleRequest(TakeRef("take", length), number, cps, notes), {"take": take})


def melody(pitches, **fields):
    """A pattern that repeats each cycle, with its neighbours."""
    n = len(pitches)
    return [Note(i / n, (i + 1) / n, pitches[i % n], **fields) for i in range(-1, n + 1)]


def at(tracks, name, times_s):
    return np.interp(np.multiply(times_s, FRAME_RATE), np.arange(len(tracks)), tracks[name])


def positions(played, times_s):
    return (at(played.tracks, "tongue", times_s) - 10) / 20


@pytest.mark.parametrize("cps", [0.37, 0.5, 1])
def test_notes_are_in_tune(cps):
    audio = cycle(melody([48, 52, 55]), cps=cps).audio
    for index, note in enumerate([48, 52, 55]):
        assert (
            abs(cents_off(part(audio, (index + 0.1) / 3 / cps, (index + 0.9) / 3 / cps), note)) < 4
        )


@pytest.mark.parametrize("cps", [0.5, 0.9, 1.3, 2.1])
@pytest.mark.parametrize("note", [36, 37, 38, 48, 49])
def test_a_drone_is_in_tune_however_short_the_cycle(note, cps):
    audio = cycle([Note(-1, 2, note)], number=2, length=round(4 * cps), cps=cps).audio
    assert abs(cents_off(part(audio, 0.05 / cps, 0.95 / cps), note)) < 4


@pytest.mark.parametrize(
    "notes",
    [
        [Note(-1, 2)],
        melody([49]),
        melody([48, 52, 55], controls={"glide": 0.2}),
        [Note(-1, 2, controls={"wobble": 1, "formant": 0.73, "vib": 5})],
    ],
)
@pytest.mark.parametrize("number", [0, 1])
def test_a_cycles_tail_is_the_start_of_the_next(notes, number):
    first, second = (cycle(notes, number=n, length=2).audio for n in (number, number + 1))
    tail = first[2 * SAMPLE_RATE :][:OVERLAP]
    assert decibels(tail - second[:OVERLAP]) < decibels(tail) - 20


@pytest.mark.parametrize("take", [VOWEL, SWEEP])
@pytest.mark.parametrize("cps", [0.5, 0.4375])
def test_nothing_clicks_at_notes_cycles_or_the_seam(take, cps):
    first, second = (cycle(melody([48, 52, 55]), take, number=n, cps=cps).audio for n in (0, 1))
    end = round(SAMPLE_RATE / cps)
    second[:OVERLAP] += np.linspace(1, 0, OVERLAP) * (first[end:][:OVERLAP] - second[:OVERLAP])
    joined = np.concatenate([first[:end], second])
    assert sharpest(joined) < 1.5 * sharpest(cycle([Note(0, 1, 55)], take, cps=cps).audio)
    assert decibels(joined[end - 200 : end + 600]) > decibels(joined) - 4


@pytest.mark.parametrize("name", ["lips", "tongue", "tip_height", "nasal", "voiceness", "formant"])
def test_controls_that_jump_do_not_pop(name):
    notes = [Note(i / 16, (i + 1) / 16, controls={name: i % 2}) for i in range(16)]
    steady = max(abs(cycle([Note(0, 1, controls={name: x})]).audio).max() for x in (0, 0.5, 1))
    assert abs(cycle(notes).audio).max() < 1.8 * steady


@pytest.mark.parametrize("cps", [0.5, 0.8])
def test_the_words_follow_the_clock_through_notes_and_rests(cps):
    notes = [Note(0, 0.25, 48), Note(0.5, 0.75, 52), Note(0.75, 1)]
    played = cycle(notes, SWEEP, number=1001, length=4, cps=cps)
    places = np.array([0.1, 0.6, 0.9])
    assert positions(played, places / cps) == pytest.approx((1 + places) / 4, abs=1e-3)
    assert decibels(part(played.audio, 0.35 / cps, 0.45 / cps)) < -70
    assert at(played.tracks, "level", 0.4 / cps) == 0


@pytest.mark.parametrize(("rate", "expected"), [(1, 0.6), (2, 0.7), (0, 0.5), (-1, 0.4), (7, 0.2)])
def test_a_slice_starts_at_its_position_and_moves_at_its_rate(rate, expected):
    played = cycle([Note(0.25, 1, position=0.5, rate=rate)], SWEEP, number=1, length=2)
    assert positions(played, [0.9]) == pytest.approx([expected], abs=1e-3)


def test_a_note_after_a_rest_is_whole_from_its_first_moment():
    audio = cycle([Note(0, 0.2, 60), Note(0.5, 1, 57)]).audio
    assert decibels(part(audio, 1, 1.009)) == pytest.approx(decibels(part(audio, 1.5, 2)), abs=1.5)


@pytest.mark.parametrize("cps", [0.5, 0.4375, 0.61])
def test_a_beat_at_the_start_of_the_loop_does_not_come_early(cps):
    beat = VOWEL.replace(pulse=np.where(np.arange(len(VOWEL)) < 9, 0.4, 0))
    tracks = cycle([Note(0, 2)], beat, cps=cps).tracks
    assert at(tracks, "pulse", 1 / cps - 0.007) < 0.2 < at(tracks, "pulse", 1 / cps + 0.005)


def test_a_glide_arrives_from_the_note_before():
    tracks = cycle(melody([48, 60], controls={"glide": 0.4})).tracks
    pitch = to_midi(at(tracks, "pitch_hz", [0, 0.2, 0.5, 1.2, 1.5]))
    assert pitch == pytest.approx([60, 54, 48, 54, 60], abs=0.15)


def test_vibrato_has_its_rate_and_depth():
    pitch = to_midi(cycle([Note(0, 1, 60, controls={"vib": 5, "vibmod": 2})]).tracks["pitch_hz"])
    expected = 60 + 2 * np.sin(2 * np.pi * 5 * np.arange(len(pitch)) / FRAME_RATE)
    assert pitch == pytest.approx(expected, abs=0.1)


def test_wobble_is_off_until_it_is_asked_for():
    still, wobbling = (
        abs(to_midi(cycle([Note(0, 1, 60, controls=c)], cps=0.1).tracks["pitch_hz"]) - 60)
        for c in ({}, {"wobble": 1})
    )
    assert still.max() < 0.01
    assert 0.2 < np.median(wobbling) < 0.35


def test_whole_passes_of_the_loop_share_a_key_and_their_audio():
    def request(number, pitch=48):
        return CycleRequest(TakeRef("take", 4), number, 0.5, [Note(0, 1, pitch)])

    assert cycle_key(request(1)) == cycle_key(request(1001.0)) == cycle_key(request(-3))
    assert len({cycle_key(r) for r in (request(1), request(2), request(1, 49))}) == 3
    takes = {"take": demo_tracks()}
    assert np.array_equal(*(render_cycle(request(n), takes).audio for n in (1, 1001)))


@pytest.mark.parametrize(
    "change",
    [
        {"cps": 0},
        {"cps": float("nan")},
        {"notes": [{"begin": 1, "end": 0}]},
        {"notes": [{"begin": 0, "end": 1, "controls": {"lisp": 1}}]},
        {"notes": [{"begin": 0, "end": 1, "controls": {"lips": [0] * 512}}] * 40},
        {"notes": [{"begin": 0, "end": 1}] * 1000},
    ],
)
def test_a_request_out_of_bounds_is_refused(change):
    request = {"take": {"id": "a", "length_cycles": 1}, "cycle": 0, "cps": 1, "notes": []}
    assert msgspec.convert(request, CycleRequest).cps == 1
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(request | change, CycleRequest)


def test_a_missing_take_is_named():
    with pytest.raises(LooperError, match="'gone'"):
        render_cycle(CycleRequest(TakeRef("gone", 1), 0, 1, []), {})


values = st.floats() | st.floats(-1, 2)
curves = st.dictionaries(
    st.sampled_from(list(CONTROLS)), values | st.lists(values, min_size=1, max_size=4), max_size=5
)
notes = st.builds(
    lambda begin, length, **fields: Note(begin, begin + length, **fields),
    begin=st.floats(-2, 2) | st.floats(-1e6, 1e5),
    length=st.floats(1e-6, 3),
    pitch=st.none() | st.floats(-128, 256),
    position=st.none() | st.floats(-1e6, 1e6),
    rate=st.floats(-1024, 1024),
    syllable=st.none() | st.integers(-9, 9),
    sing=st.booleans(),
    scale=st.lists(st.floats(0, 12), max_size=2).map(tuple),
    controls=curves,
    blend=curves,
)
refs = st.builds(TakeRef, st.sampled_from(["demo", "silence", "blip"]), st.floats(1 / 64, 4096))
TAKES = {"demo": demo_tracks(), "silence": vowel(pulse=0, level=0), "blip": vowel(0.001)}


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    refs,
    st.floats(-1e9, 1e9),
    st.floats(1, 20),
    st.lists(notes, max_size=5),
    st.none() | refs,
    st.none() | refs,
)
def test_any_valid_request_gives_safe_audio_of_the_right_length(take, number, cps, notes, a, b):
    played = render_cycle(CycleRequest(take, number, cps, notes, a, b), TAKES)
    assert len(played.audio) == np.ceil((1 / cps + OVERLAP_S) * SAMPLE_RATE)
    assert abs(played.audio).max() < 1
    assert np.isfinite(played.tracks.values).all()
