import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import looper
from looper.rendering.demo import demo_tracks
from looper.server.codec import decode_audio, encode_audio
from looper.server.messages import Sound
from tests.listening import decibels


def through(audio, codec="delta8"):
    return decode_audio(Sound(codec, len(audio), encode_audio(audio, codec)))


@given(arrays(np.float32, st.integers(1, 400), elements=st.floats(-1, 1, width=32)))
def test_no_sample_is_off_by_more_than_half_a_step(audio):
    assert np.array_equal(through(audio, "f32"), audio)
    step = np.abs(np.diff(audio)).max(initial=0) / 126
    assert np.abs(through(audio) - audio).max() <= step / 2 + 1e-6


def test_a_voice_stays_clean_within_400_kbit_s():
    tracks = demo_tracks()
    voice = looper.render(tracks)
    assert decibels(through(voice) - voice) < decibels(voice) - 50
    assert len(encode_audio(voice, "delta8")) * 8 / tracks.duration_s < 380_000
