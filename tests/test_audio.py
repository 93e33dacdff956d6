import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from looper import LooperError, audio
from looper.tracks import SAMPLE_RATE
from tests.recordings import encoded, hum, hum_wav

CLEAN = hum(1)
FORMS = {
    "24 bits at 48 kHz": (hum(1, rate=48_000), 48_000, "wav", "pcm_s24le"),
    "floats at 96 kHz": (hum(1, rate=96_000), 96_000, "wav", "pcm_f32le"),
    "16 kHz": (hum(1, rate=16_000), 16_000, "wav", "pcm_s16le"),
    "8 bits": (CLEAN, SAMPLE_RATE, "wav", "pcm_u8"),
    "right only": ([0 * CLEAN, CLEAN], SAMPLE_RATE, "wav", "pcm_s16le"),
    "opposite polarity": ([CLEAN, -CLEAN], SAMPLE_RATE, "wav", "pcm_s16le"),
    "offset": (CLEAN + 0.2, SAMPLE_RATE, "wav", "pcm_s16le"),
    "piped WAV": (CLEAN, SAMPLE_RATE, "wav", "pcm_s16le", True),
    "piped FLAC": (CLEAN, SAMPLE_RATE, "flac", "flac", True),
    "piped WebM": (hum(1, rate=48_000), 48_000, "webm", "libopus", True),
    "Ogg": (hum(1, rate=48_000), 48_000, "ogg", "libopus"),
    "M4A": (CLEAN, SAMPLE_RATE, "ipod", "aac"),
    "MP3": ([CLEAN, CLEAN], SAMPLE_RATE, "mp3", "libmp3lame"),
    "AIFF": (CLEAN, SAMPLE_RATE, "aiff", "pcm_s16be"),
}


def assert_is_clean(heard):
    assert heard.dtype == np.float32
    assert abs(len(heard) - len(CLEAN)) <= 45
    n = min(len(heard), len(CLEAN))
    assert np.std(heard[:n] - CLEAN[:n]) < 0.15 * CLEAN.std()
    assert abs(heard.mean()) < 1e-3


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_sound(form, tmp_path):
    path = tmp_path / "Misnamed é.gsm"
    path.write_bytes(encoded(*FORMS[form]))
    assert_is_clean(audio.read(path))


@pytest.mark.parametrize(
    "samples",
    [
        (CLEAN * 2**15).astype(np.int16),
        (CLEAN * 2**31).astype(np.int32),
        (CLEAN * 128 + 128).astype(np.uint8),
        CLEAN.astype(">f8"),
        CLEAN.tolist(),
        np.stack([CLEAN, -CLEAN]),
        np.stack([0 * CLEAN, CLEAN], axis=1),
    ],
)
def test_arrays_of_any_type_and_shape(samples):
    assert_is_clean(audio.prepare(samples, SAMPLE_RATE))


def test_tags_that_are_not_utf_8_do_no_harm():
    data = encoded(CLEAN, SAMPLE_RATE, "wav", "pcm_s16le")
    assert b"Lavf" in data
    assert_is_clean(audio.decode(data.replace(b"Lavf", b"caf\xe9")))


def test_two_singers_on_two_channels_are_both_kept():
    mix = audio.prepare([hum(1, 200), hum(1, 310)], SAMPLE_RATE)
    spectrum = abs(np.fft.rfft(mix))
    assert spectrum[200] == pytest.approx(spectrum[310], rel=0.05)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        ([], SAMPLE_RATE, "empty"),
        (CLEAN[:200], SAMPLE_RATE, "too short"),
        (np.zeros(901 * 4000, np.int8), 4000, "too long"),
        (np.append(CLEAN, np.nan), SAMPLE_RATE, "not finite"),
        (np.append(CLEAN, -np.inf), SAMPLE_RATE, "not finite"),
        (CLEAN, 0, "sample rate"),
        (CLEAN, float("nan"), "sample rate"),
        (CLEAN, "44100", "sample rate"),
        (CLEAN.astype(complex), SAMPLE_RATE, "real numbers"),
        ("take.wav", SAMPLE_RATE, "real numbers"),
        (np.zeros((9000, 100)), SAMPLE_RATE, "100 channels"),
    ],
)
def test_bad_arrays_are_refused(samples, rate, cause):
    with pytest.raises(LooperError, match=cause):
        audio.prepare(samples, rate)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>404 Not Found</html>", "not audio"),
        (audio.wav_bytes(np.zeros(SAMPLE_RATE)), "silent"),
        (audio.wav_bytes(np.full(SAMPLE_RATE, 0.2)), "silent"),
        (hum_wav(0.004), "too short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused(data, cause):
    with pytest.raises(LooperError, match=cause):
        audio.decode(data)


@pytest.mark.parametrize("piped", [False, True])
def test_a_long_file_is_refused_whether_or_not_it_says_so(piped, monkeypatch):
    monkeypatch.setattr(audio, "MAX_DURATION_S", 1)
    with pytest.raises(LooperError, match="too long"):
        audio.decode(encoded(hum(3), SAMPLE_RATE, "flac", "flac", piped))


def test_a_playlist_does_not_open_the_file_that_it_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(hum_wav())
    with pytest.raises(LooperError, match="not audio"):
        audio.decode(b"ffconcat version 1.0\nfile private.wav\n")


@pytest.mark.parametrize("form", ["piped WAV", "piped FLAC", "piped WebM", "MP3"])
def test_a_recording_that_was_cut_off_keeps_what_it_has(form):
    data = encoded(*FORMS[form])
    assert 0.5 < len(audio.decode(data[: len(data) * 4 // 5 | 1])) / len(CLEAN) < 0.9


FILES = [encoded(*FORMS[form]) for form in ("16 kHz", "piped FLAC", "piped WebM", "M4A", "MP3")]


@given(st.sampled_from(FILES), st.dictionaries(st.integers(-700, 700), st.integers(0, 255)))
def test_damaged_files_are_read_or_refused(data, changes):
    damaged = bytearray(data)
    for at, value in changes.items():
        damaged[at] = value
    with contextlib.suppress(LooperError):
        assert np.isfinite(audio.decode(bytes(damaged))).all()
