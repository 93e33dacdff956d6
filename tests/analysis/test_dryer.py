import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import looper
from benchmarks.quality.words import in_a_room
from looper.analysis.controllers import shipped
from looper.analysis.dryer import STRETCH, is_roomy
from looper.analysis.stream import Analyser, Listener
from looper.audio import read
from looper.tracks import COLUMN, FRAME_RATE, SAMPLE_RATE, Tracks, frame_count

PLACE = np.arange(frame_count(3 * SAMPLE_RATE)) / FRAME_RATE * 3


def said(pulse):
    columns = {"pitch_hz": 130 + 15 * np.sin(PLACE), "tongue": 20 + 8 * np.sin(2.3 * PLACE)}
    sources = {"pulse": pulse, "breath": pulse / 20}
    return looper.render(Tracks.from_columns(columns | sources, 3 * SAMPLE_RATE))


SYLLABLES = said(0.3 * (PLACE % 1 < 0.6))
ROOMY = in_a_room(SYLLABLES)


def hear(audio):
    return Listener().push(audio)[0]


@pytest.mark.parametrize("gain", [1e-4, 1, 100])
def test_only_a_take_in_a_room_is_dried(gain):
    assert is_roomy(hear(gain * ROOMY))
    assert not is_roomy(hear(gain * SYLLABLES))
    assert not is_roomy(hear(gain * np.pad(SYLLABLES, 30 * SAMPLE_RATE)))
    assert not is_roomy(hear(gain * said(0.3)))


@pytest.mark.parametrize("length", [0, 600, 2000, SAMPLE_RATE])
def test_silence_and_a_moment_of_sound_are_left_alone(length):
    assert not is_roomy(hear(np.zeros(length, np.float32)))
    assert not is_roomy(hear(ROOMY[: min(length, 2000)]))


def test_dried_spectra_are_nearer_to_those_of_the_dry_voice():
    def apart(heard):
        # The room halves the voice.
        return np.abs(np.log((heard + 1e-7) / (hear(SYLLABLES / 2) + 1e-7))).mean()

    assert apart(shipped().dryer.dried(hear(ROOMY))) < 0.8 * apart(hear(ROOMY))


@pytest.mark.shared
def test_a_take_in_a_room_keeps_more_of_its_mouth_than_a_stream_can(shared):
    voice = read(shared / "voices" / "dev" / "1970_28415-0007.flac")
    dry = Analyser().push(voice)
    loud = np.flatnonzero(dry[:, COLUMN["level"]] > 0.02)
    mouth = np.ix_(loud, [COLUMN[name] for name in ("tongue", "tongue_opening", "tip", "lips")])

    def apart(frames):
        return (np.abs(frames[mouth] - dry[mouth]) / dry[mouth].std(axis=0)).mean()

    roomy = in_a_room(voice)
    assert apart(looper.analyse(roomy, SAMPLE_RATE).values) < 0.9 * apart(Analyser().push(roomy))


@pytest.mark.parametrize("extra", [0, 170, 340])
def test_the_room_s_noise_does_not_swell_at_the_end_of_a_take(extra):
    roomy = in_a_room(np.pad(SYLLABLES, (0, 2 * SAMPLE_RATE + extra)))
    copy = looper.render(looper.analyse(roomy, SAMPLE_RATE))
    assert copy[-SAMPLE_RATE // 10 :].std() < 0.01 * copy[: len(SYLLABLES)].std()


@settings(max_examples=12)
@given(st.integers(4, 3 * STRETCH))
def test_any_length_is_dried_in_place(length):
    heard = np.resize(hear(ROOMY), (length, hear(ROOMY).shape[1]))
    dry = shipped().dryer.dried(heard)
    assert dry.shape == heard.shape and np.isfinite(dry).all() and (dry >= 0).all()
    if length > 100:
        assert np.corrcoef(np.sqrt(dry.sum(1)), np.sqrt(heard.sum(1)))[0, 1] > 0.85
