import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from looper import LooperError
from looper.room.arrangement import Arrangement
from looper.tracks import FRAME_RATE, SAMPLE_RATE
from tests.recordings import ramp_take


def heard_at(loop, layer, take, cycle):
    """Where in its take a layer is at a cycle of the room."""
    tracks = take.cut_tracks(loop.layers[layer].cuts)
    assert tracks.duration_s == pytest.approx(loop.cycles, abs=1e-4)
    frame = (cycle - loop.offset) % loop.cycles * FRAME_RATE
    return np.interp(frame, np.arange(len(tracks)), tracks["pitch_hz"]) / 100 - 1


@given(st.integers(1, 6), st.integers(-9, 9), st.integers(1, 9), st.integers(-9, 40))
def test_an_overdub_comes_back_where_it_was_sung(cycles, start, dub_cycles, dub_start):
    base, dub = ramp_take(cycles), ramp_take(dub_cycles)
    loop = Arrangement.of("base", cycles, start).overdubbed("dub", dub_cycles, dub_start)
    for cycle in np.arange(dub_cycles) + 0.5:
        later = dub_start + cycle + loop.cycles
        assert heard_at(loop, 1, dub, later) == pytest.approx(cycle, abs=1e-3)
        assert heard_at(loop, 0, base, later) == pytest.approx((later - start) % cycles, abs=1e-3)


@given(st.lists(st.sampled_from([0.5, 2]), max_size=3), st.integers(0, 3))
def test_halving_keeps_the_first_half_and_doubling_repeats(factors, dub_start):
    take = ramp_take(3)
    loop = Arrangement.of("base", 4, 1).overdubbed("dub", 3, dub_start)
    for factor in factors:
        before, loop = loop, loop.resized(loop.cycles * factor)
        for position in np.arange(0.125, loop.cycles, 0.75):
            expected = heard_at(before, 1, take, 1 + position)
            assert heard_at(loop, 1, take, 1 + position) == pytest.approx(expected, abs=1e-3)


def test_cuts_do_not_pile_up():
    loop = Arrangement.of("take", 4)
    for _ in range(50):
        loop = loop.resized(8).resized(4)
    assert len(loop.layers[0].cuts) == 1


def test_the_recording_and_the_vowels_are_cut_like_the_tracks():
    take = ramp_take(2, vowels_s=(0.25, 1.5))
    cuts = Arrangement.of("base", 4).overdubbed("dub", 2, 1).layers[1].cuts
    seconds = np.arange(2 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
    assert take.cut_audio(seconds, cuts)[::SAMPLE_RATE].tolist() == [1, 0, 1, 0]
    assert take.cut_tracks(cuts).vowels_s == (0.5, 1.25, 2.5, 3.25)


def test_limits():
    loop = Arrangement.of("take", 1)
    with pytest.raises(LooperError, match="cycles long"):
        loop.resized(1 / 32)
    with pytest.raises(LooperError, match="8 layers"):
        for number in range(8):
            loop = loop.overdubbed(str(number), 1, None)
