"""Training is only as good as the twin's likeness to the synthesiser."""

import numpy as np
import pytest
import torch

from looper.analysis import spectra
from looper.analysis.framing import Framer
from looper.synth.trombone import Trombone
from looper.tracks import HOP, Tracks
from models.controller import signals
from models.controller.network import GAINS, OUTPUTS, mel_filters
from models.controller.twin import Twin

FRAMES = 200


def random_pose(seed):
    rng = np.random.default_rng(seed)
    pose = {
        name: rest + 0.6 * (rng.uniform(low, high) - rest)
        for name, (low, high, rest) in OUTPUTS.items()
    }
    return pose | dict.fromkeys(GAINS, 0.0)


def decibels_apart(pose, pitch_hz=110.0):
    """Per mel band and for the air, between the twin's mean spectrum and the synthesiser's."""
    frames = Tracks.from_columns(pose | {"pitch_hz": pitch_hz}, FRAMES * HOP).values
    real = spectra.spectra(Framer().push(Trombone(frames[0]).play(frames)))[10:].mean(0)
    torch.manual_seed(0)
    tracks = torch.tensor([pose[name] for name in OUTPUTS]).float().expand(1, FRAMES, -1)
    sound = Twin()(tracks, *torch.full((2, 1, FRAMES), pitch_hz))
    twin = signals.hear(sound.audio)[0, 10:-10].mean(0).numpy()
    twin[-1] = sound.air.mean()
    filters = mel_filters(spectra.MIDDLE_BIN_HZ, spectra.MIDDLE_BINS, 32).numpy()
    real, twin = (
        np.append(x[spectra.FINE_BINS :][: spectra.MIDDLE_BINS] @ filters, x[-1])
        for x in (real, twin)
    )
    floor = real.max() * 1e-5
    return 10 * np.log10((twin + floor) / (real + floor))


@pytest.mark.parametrize("source", GAINS)
@pytest.mark.parametrize("seed", range(3))
def test_each_source_sounds_as_in_the_synthesiser(source, seed):
    pose = random_pose(seed) | {source: 0.2}
    if "hiss" in source:
        pose["velum"] = 0.01  # the twin leaves out the hiss that escapes through the nose
    apart = decibels_apart(pose)
    assert np.abs(apart).mean() < 0.8
    assert np.abs(apart).max() < 3


@pytest.mark.parametrize("closed", ["lips", "tip_opening"])
def test_nasals_sound_as_in_the_synthesiser(closed):
    apart = decibels_apart(random_pose(7) | {"pulse": 0.5, "velum": 0.5, closed: 0.2})
    assert np.abs(apart).mean() < 0.8
