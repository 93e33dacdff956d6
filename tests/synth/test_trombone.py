import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import looper
from looper.analysis.published_tracks import from_samuel
from looper.synth.power import source_powers
from looper.synth.pulse import lf_pulse
from looper.synth.shape import diameters
from looper.synth.trombone import Trombone, limited
from looper.tracks import COLUMN, HIGH, HOP, LOW, NAMES, SAMPLE_RATE
from tests.listening import (
    cents_off,
    decibels,
    formants,
    impulse_response,
    part,
    sharpest,
    spectrum,
    vowel,
)

seeded = settings(max_examples=25, derandomize=True, deadline=None)
seeds = st.integers(0, 2**32 - 1)


def random_frames(seed, count):
    return np.random.default_rng(seed).uniform(LOW, HIGH, (count, len(NAMES))).astype(np.float32)


@pytest.mark.shared
@pytest.mark.parametrize(("key", "turbulence"), [("impulse", 0), ("impulse_turbulent", 1)])
def test_poses_match_samuels_renderer(shared, key, turbulence):
    reference = np.load(shared / "reference/tract_poses.npz")
    for pose, shape, response in zip(
        *(reference[k] for k in ("poses", "diameters", key)), strict=True
    ):
        mouth = dict(
            zip(("tongue", "tongue_opening", "tip", "tip_opening", "lips"), pose, strict=True)
        )
        velum = 0.4 if mouth["tip_opening"] < -0.8 else 0.01
        frames = vowel(0.1, **mouth, velum=velum, pulse=1, turbulence=turbulence).values
        assert diameters(frames)[0] == pytest.approx(shape, abs=1e-5)
        error = impulse_response(frames[0], len(response)) - response
        assert abs(error).max() < 1e-3 * abs(response).max()


@pytest.mark.shared
def test_published_tracks_are_as_loud_as_on_samuels_renderer(shared):
    clips = [json.loads(p.read_text()) for p in sorted(shared.glob("reference/clips/*.json"))]
    played = [from_samuel(c["params"], round(c["duration_s"] * SAMPLE_RATE)) for c in clips]
    levels = [looper.render(tracks).std() for tracks in played]
    assert levels == pytest.approx([0.048, 0.044, 0.042, 0.048, 0.044, 0.043], rel=0.04)


@seeded
@given(seeds, st.lists(st.integers(0, 30), max_size=6), st.booleans())
def test_any_split_into_blocks_gives_the_same_audio(seed, cuts, carried):
    frames = random_frames(seed, 30)
    carrier = np.random.default_rng(seed).standard_normal((30, HOP), np.float32)
    whole = Trombone().play(frames, carrier.ravel() if carried else None)
    trombone = Trombone()
    blocks = zip(np.split(frames, sorted(cuts)), np.split(carrier, sorted(cuts)), strict=True)
    parts = [trombone.play(block, fed.ravel() if carried else None) for block, fed in blocks]
    assert np.array_equal(np.concatenate(parts), whole)


@seeded
@given(seeds)
def test_no_values_make_it_blow_up_or_stick(seed):
    random = np.random.default_rng(seed)
    frames = random_frames(seed, 200)
    frames = np.where(
        random.random(frames.shape) < 0.4, np.where(frames > (LOW + HIGH) / 2, HIGH, LOW), frames
    )
    odd = random.choice(np.float32([np.nan, np.inf, -np.inf, 1e38, -1e38, 1e-42, 0]), frames.shape)
    trombone = Trombone()
    assert abs(trombone.play(np.where(random.random(frames.shape) < 0.1, odd, frames))).max() < 1
    afterwards = part(trombone.play(vowel(1.5).values), 1, 1.5)
    assert decibels(afterwards) == pytest.approx(
        decibels(part(looper.render(vowel()), 1, 1.5)), abs=0.5
    )


@pytest.mark.parametrize("rate", [0.5, 0.83, 1, 1.17, 2])
def test_tract_rate_moves_formants_and_keeps_pitch(rate):
    take = vowel(tract_rate=rate, pitch_hz=220)
    assert abs(cents_off(part(looper.render(take), 0.5, 1.5), 57)) < 1
    assert formants(take.values[0]) == pytest.approx(rate * formants(vowel().values[0]), rel=0.03)


@pytest.mark.parametrize("rd", [0.3, 1.2, 2.7])
def test_harmonics_are_those_of_the_lf_pulse(rd):
    take = vowel(pitch_hz=SAMPLE_RATE / 256, rd=rd)
    heard = abs(np.fft.rfft(looper.render(take)[-256:], norm="forward"))
    pulse = abs(np.fft.rfft(lf_pulse(np.arange(4096) / 4096, rd), norm="forward"))
    mouth = abs(np.fft.rfft(impulse_response(take.values[0], 8192)))[::32]
    assert heard[1:30] == pytest.approx((pulse[:129] * mouth)[1:30], rel=0.05)


@pytest.mark.parametrize("rate", [0.7, 1, 1.3])
def test_high_notes_do_not_alias(rate):
    audio = looper.render(vowel(pitch_hz=1047, rd=0.3, pulse=0.1, tract_rate=rate))
    hz, power = spectrum(part(audio, 0.5, 1.5))
    between = abs((hz + 500) % 1047 - 500) > 20
    assert power[between & (hz < 14_000)].sum() < 1e-5 * power.sum()


@pytest.mark.parametrize(("pinch", "closed"), [("lips", 0), ("tip_opening", -1)])
def test_fast_closures_neither_click_nor_pop(pinch, closed):
    still = looper.render(vowel())
    shut = np.arange(len(vowel())) % 14 < 7
    flapping = looper.render(vowel(**{pinch: np.where(shut, closed, 3)}))
    assert decibels(part(flapping, 0.03, 0.06)) < decibels(still) - 40
    assert abs(flapping).max() < 1.5 * abs(still).max()
    assert sharpest(flapping) < 4 * sharpest(still)


def test_the_limiter_leaves_ordinary_levels_alone():
    ramp = np.linspace(-50, 50, 100_001, dtype=np.float32)
    out = limited(ramp)
    assert np.array_equal(out[abs(ramp) <= 0.7], ramp[abs(ramp) <= 0.7])
    assert abs(out).max() < 1
    assert np.all(np.diff(out) >= -1e-7)


def test_silence_is_exact_and_keeps_the_phase_running():
    steady = vowel()
    pause = abs(np.arange(len(steady)) - 70) < 50
    audio = looper.render(steady.replace(pulse=np.where(pause, 0, 0.4)))
    assert not part(audio, 1.0, 1.3).any()
    assert part(audio, 1.8, 2) == pytest.approx(part(looper.render(steady), 1.8, 2), abs=1e-3)


@pytest.mark.parametrize(
    ("row", "source", "within_db"), [(0, "pulse", 0.3), (1, "breath", 2), (2, "whisper", 2)]
)
@pytest.mark.parametrize(
    "pose", [{}, {"pitch_hz": 440, "tongue": 27, "tract_rate": 1.2}, {"lips": 0, "velum": 0.4}]
)
def test_power_is_predicted_without_rendering(row, source, within_db, pose):
    take = vowel(**{"pulse": 0, source: 0.1, **pose})
    predicted = (
        source_powers(take.values[:1], hisses=False)[row, 0] * take.values[0, COLUMN[source]] ** 2
    )
    assert 10 * np.log10(predicted) == pytest.approx(decibels(looper.render(take)), abs=within_db)
