import shutil
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import looper
from looper.analysis.controllers import load_controller
from looper.analysis.stream import Analyser
from looper.audio import resample
from looper.tracks import COLUMN, HIGH, HOP, LOW, SAMPLE_RATE, Tracks, frame_count

MOUTH = [COLUMN[name] for name in ("tongue", "tongue_opening", "tip", "lips", "velum")]


@pytest.fixture(scope="module")
def voice():
    """A second of gliding vowels, between pauses."""
    sweep = np.linspace(0, 1, frame_count(SAMPLE_RATE))
    columns = {"pitch_hz": 120 + 40 * sweep, "tongue": 12 + 16 * sweep, "breath": 0.02}
    tracks = Tracks.from_columns(columns | {"pulse": 0.4 * np.sin(np.pi * sweep)}, SAMPLE_RATE)
    audio = np.pad(looper.render(tracks), 40 * HOP)
    return audio + np.random.default_rng(0).normal(0, 1e-4, len(audio)).astype(np.float32)


def decibels(audio):
    return 10 * np.log10(np.mean(audio**2) + 1e-12)


def test_tracks_cover_the_recording_and_stay_in_range(voice):
    shares = []
    tracks = looper.analyse(voice, SAMPLE_RATE, progress=shares.append)
    assert (tracks.n_samples, len(tracks)) == (len(voice), frame_count(len(voice)))
    assert (tracks.values >= LOW - 1e-6).all() and (tracks.values <= HIGH + 1e-6).all()
    assert shares[-1] == 1


def test_the_copy_has_the_pitch_and_the_pauses_of_the_original(voice):
    tracks = looper.analyse(voice, SAMPLE_RATE)
    assert tracks["pitch_hz"][40 + 43] == pytest.approx(140, rel=0.01)
    copy = looper.render(tracks)
    assert decibels(copy[60 * HOP : 105 * HOP]) == pytest.approx(-19, abs=4)
    assert decibels(copy[: 38 * HOP]) < -60


@pytest.mark.parametrize("gain", [0.003, 2.0])
def test_the_recording_s_gain_does_not_matter(voice, gain):
    usual, other = (looper.analyse(voice * g, SAMPLE_RATE).values[45:120] for g in (1, gain))
    # The network works in 8 bits, so the least change to its input moves some values a step.
    np.testing.assert_allclose(other, usual, rtol=0.04, atol=0.02)
    assert np.isclose(other, usual, rtol=0.01, atol=0.005).mean() > 0.97


def test_another_sample_rate_gives_the_same_tracks(voice):
    usual = looper.analyse(voice, SAMPLE_RATE).values[45:120]
    other = looper.analyse(resample(voice, SAMPLE_RATE, 48_000), 48_000).values[45:120]
    np.testing.assert_allclose(other, usual, rtol=0.02, atol=0.01)


@pytest.mark.parametrize("length", [30 * HOP, 30 * HOP + 1, 30 * HOP + 300])
def test_a_take_cut_from_a_held_note_has_no_burst_or_gap_at_its_ends(voice, length):
    tracks = looper.analyse(voice[68 * HOP :][:length], SAMPLE_RATE)
    assert tracks["level"][[0, -1]] == pytest.approx(np.median(tracks["level"]), rel=0.4)
    hiss = tracks["hiss"] + tracks["lip_hiss"]
    assert hiss[[0, -2, -1]].max() <= hiss[1:-2].max()


def test_a_tick_at_the_very_start_keeps_its_attack():
    seconds = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    tick = np.exp(-seconds / 0.008) * np.sin(2 * np.pi * 1000 * seconds)
    level = looper.analyse(tick, SAMPLE_RATE)["level"]
    assert level[0] > level[1] > level[2]


def test_silence_stays_silent():
    assert not looper.render(looper.analyse(np.zeros(SAMPLE_RATE), SAMPLE_RATE)).any()


def test_room_noise_is_not_voiced(voice):
    noisy = np.pad(voice, SAMPLE_RATE)
    noisy += np.random.default_rng(0).normal(size=len(noisy)).astype(np.float32) * voice.std() / 10
    copy = looper.render(looper.analyse(noisy, SAMPLE_RATE))
    assert decibels(copy[:SAMPLE_RATE]) < decibels(copy) - 25
    assert decibels(copy[-SAMPLE_RATE:]) < decibels(copy) - 25


@settings(max_examples=15)
@given(cuts=st.lists(st.integers(0, SAMPLE_RATE), max_size=30))
def test_any_split_of_a_stream_gives_the_same_frames(voice, cuts):
    analyser = Analyser()
    pieces = [analyser.push(piece) for piece in np.split(voice, sorted(cuts))]
    np.testing.assert_allclose(np.concatenate(pieces), Analyser().push(voice), rtol=1e-3, atol=1e-4)


def test_a_stream_has_the_mouth_of_the_whole_take_one_hop_late(voice):
    live = Analyser().push(voice[: 100 * HOP])
    assert len(live) == 100
    whole = looper.analyse(voice, SAMPLE_RATE).values
    np.testing.assert_allclose(live[45:, MOUTH], whole[45:100, MOUTH], rtol=0.01, atol=0.01)


def test_a_stream_is_levelled_and_survives_broken_samples(voice):
    broken = voice / 2
    broken[:HOP] = np.nan
    quiet, usual = (Analyser().push(x)[70:110, COLUMN["level"]] for x in (broken, voice))
    np.testing.assert_allclose(quiet, usual, rtol=0.01)


@pytest.mark.parametrize("broken", ["controller.onnx", "dryer.onnx"])
def test_a_folder_with_a_controller_is_a_model(tmp_path, broken):
    shutil.copy(files("looper.weights") / "controller.onnx", tmp_path)
    assert load_controller(tmp_path).identity != load_controller().identity
    shutil.copy(files("looper.weights") / "dryer.onnx", tmp_path)
    assert load_controller(tmp_path).identity == load_controller().identity
    (tmp_path / broken).write_text("<html>404</html>")
    with pytest.raises(looper.LooperError, match=f"{broken} is damaged"):
        load_controller(tmp_path)
