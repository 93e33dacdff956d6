"""How far the twin's sound is from the recording, to a spectrum analyser."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from looper.analysis import spectra
from models.controller import signals
from models.controller.corpus import LEVEL
from models.controller.network import LOWEST_BIN, mel_filters
from models.controller.twin import Sound

BANDS = 64
FLOOR = 2e-9  # power in one bin: 44 dB below the voice in all
NOISE_FLOOR = math.sqrt(FLOOR * spectra.MIDDLE_BINS)
COLOURING_FORGIVEN = 0.6
HARMONICITY = 3.5  # voiced frames have 15 dB more pulse than noise


class Views(NamedTuple):
    """Powers (batch, steps, bands), at two steps to a frame."""

    fine: Tensor
    middle: Tensor
    quick: Tensor
    total: Tensor


def _log_ratio(ours: Tensor, theirs: Tensor) -> Tensor:
    return ((ours + FLOOR) / (theirs + FLOOR)).log() / 2


class Spectral(nn.Module):
    middle: Tensor
    quick: Tensor
    colours: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer(
            "middle", mel_filters(spectra.MIDDLE_BIN_HZ, spectra.MIDDLE_BINS, BANDS)
        )
        self.register_buffer("quick", mel_filters(spectra.QUICK_BIN_HZ, spectra.QUICK_BINS, 32))
        cosines = torch.cos(
            math.pi * torch.arange(1, 5)[:, None] * (torch.arange(BANDS) + 0.5) / BANDS
        )
        self.register_buffer("colours", F.normalize(cosines, dim=-1))

    def views(self, audio: Tensor) -> Views:
        fine, middle, quick, _ = signals.hear(audio, signals.STEP).split(
            [spectra.FINE_BINS, spectra.MIDDLE_BINS, spectra.QUICK_BINS, 1], -1
        )
        total = middle[..., 2:].sum(-1)
        return Views(fine[..., LOWEST_BIN:], middle @ self.middle, quick @ self.quick, total)

    def forward(self, ours: Views, theirs: Views) -> dict[str, Tensor]:
        fine, middle, quick, level = map(_log_ratio, ours, theirs, strict=True)
        # Microphones differ, and a mouth should not contort to imitate one.
        colouring = middle.mean(1, keepdim=True) @ self.colours.T @ self.colours
        peaks = (ours.middle + FLOOR) ** 0.25 - (theirs.middle + FLOOR) ** 0.25
        return {
            "mel": (middle - COLOURING_FORGIVEN * colouring).abs().mean(),
            "bursts": quick.abs().mean(),
            "harmonics": fine.abs().mean(),
            "peaks": peaks.square().mean().sqrt() / LEVEL**0.5,
            "level": level.abs().mean(),
        }


def source_losses(sound: Sound, voiced: Tensor, air: Tensor, theirs: Views) -> dict[str, Tensor]:
    """For what the twin knows in closed form: the air, and the share of pulse and noise."""
    loud = theirs.total[:, ::2] > (0.05 * LEVEL) ** 2
    wrong = torch.where(voiced, HARMONICITY - sound.harmonicity, 0.3 * sound.harmonicity)
    sibilant = air > 100 * FLOOR
    return {
        "air": (_log_ratio(sound.air, air).abs() * (1 + 9 * sibilant)).mean(),
        "voicing": (wrong.relu() * loud).mean(),
    }
