"""A differentiable twin of the synthesiser: its sources, filtered grain by grain by the mouth."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from looper.analysis.spectra import AIR_HZ, MIDDLE_BIN_HZ
from looper.synth.pulse import lf_pulse
from looper.tracks import RANGES, SAMPLE_RATE
from models.controller import signals
from models.controller.mouth import Mouth
from models.controller.network import OUTPUTS
from models.controller.signals import HOP, RATE, sample, stretch

GRID_HZ = 40.0
SHAPES = 25
HARMONICS = 256
VOICING_BINS = slice(2, 48)  # up to 1.5 kHz


def pulse_harmonics() -> Tensor:
    """(SHAPES, HARMONICS): log amplitudes of the glottal pulse from harmonic 1, across rd."""
    phases = np.arange(8192) / 8192
    shapes = np.linspace(RANGES["rd"].low, RANGES["rd"].high, SHAPES)
    pulses = lf_pulse(phases, shapes[:, None])
    amplitudes = 2 * np.abs(np.fft.rfft(pulses, norm="forward"))[:, 1 : HARMONICS + 1]
    return torch.tensor(np.log(amplitudes), dtype=torch.float32)


def breath_response(hz: Tensor) -> Tensor:
    """The two band-passes that colour the breath."""
    warped = torch.tan(math.pi * hz.clamp(min=1.0) / SAMPLE_RATE)
    ratios = (warped / math.tan(math.pi * centre / SAMPLE_RATE) for centre in (500, 1000))
    return torch.stack([1 / (1 + 0.5j * (ratio - 1 / ratio)) for ratio in ratios]).sum(0)


class Sound(NamedTuple):
    audio: Tensor  # (batch, samples) at RATE
    air: Tensor  # (batch, frames): the power above RATE's reach, as in looper.analysis.spectra
    harmonicity: Tensor  # (batch, frames): log of the pulse's power over the noises', low down


class Twin(nn.Module):
    hz: Tensor
    harmonics: Tensor
    breath: Tensor

    def __init__(self) -> None:
        super().__init__()
        grid_hz = torch.arange(0, AIR_HZ[1] / OUTPUTS["tract_rate"].low + GRID_HZ, GRID_HZ)
        bins = signals.bin_hz(grid_hz.device)
        self.bins = len(bins)
        self.mouth = Mouth(grid_hz)
        self.register_buffer("hz", torch.cat([bins, torch.linspace(*AIR_HZ, 40)]))
        self.register_buffer("harmonics", pulse_harmonics())
        self.register_buffer("breath", breath_response(grid_hz))

    def _pulse_envelope(self, rd: Tensor, pitch_hz: Tensor) -> Tensor:
        """What turns `signals.impulses` into glottal pulses."""
        low, high, _ = RANGES["rd"]
        place = (rd - low) / (high - low) * (SHAPES - 1)
        blend = (1 - (place - torch.arange(SHAPES, device=rd.device)).abs()).relu()
        amplitudes = sample(blend @ self.harmonics, self.hz / pitch_hz - 1).exp()
        return amplitudes / (2 * (pitch_hz / RATE).sqrt())

    def forward(self, tracks: Tensor, pitch_hz: Tensor, tune_hz: Tensor) -> Sound:
        """`tracks` is (batch, frames, OUTPUTS), and the others are (batch, frames).

        The pulses come at `tune_hz`, with the spectral envelope that they have at `pitch_hz`.
        """
        batch = len(tracks)
        by_name = dict(zip(OUTPUTS, tracks.unbind(-1), strict=True))
        steps = stretch(tracks.transpose(1, 2).flatten(0, 1), 2).unflatten(0, (batch, -1))
        pose = dict(zip(OUTPUTS, steps.transpose(0, 1).flatten(1)[..., None], strict=True))

        # A faster tract has the same responses at proportionally higher frequencies.
        rate, dullness = pose["tract_rate"], pose["dullness"]
        on_grid = torch.stack(self.mouth(pose))
        glottis, tip, lips = sample(on_grid, (self.hz / rate / GRID_HZ).expand(3, -1, -1))
        noise = (RATE / (3 * SAMPLE_RATE * rate)).sqrt()
        turn = torch.cos(2 * math.pi * self.hz / (SAMPLE_RATE * rate))
        hiss = noise * (1 - dullness) * (1 + dullness**2 - 2 * dullness * turn).rsqrt()
        breath = noise * sample(self.breath.abs().expand(len(rate), -1), self.hz / rate / GRID_HZ)
        pulse = self._pulse_envelope(pose["rd"], stretch(pitch_hz, 2).reshape(-1, 1))
        filters = torch.stack([glottis * pulse, glottis * breath, tip * hiss, lips * hiss])
        filters = filters.unflatten(1, (batch, -1))

        gains = torch.stack([by_name[name] for name in ("pulse", "breath", "hiss", "lip_hiss")])
        train = signals.impulses(tune_hz)
        sources = torch.cat([train[None], torch.randn(3, *train.shape, device=train.device)])
        sources = sources * stretch(gains.flatten(0, 1), HOP)[:, :-1].view_as(sources)
        audio = signals.join((signals.grains(sources) * filters[..., : self.bins]).sum(0))

        power = torch.view_as_real(filters[:, :, ::2]).square().sum(-1) * gains[..., None] ** 2
        air = power[..., self.bins :].sum(0).mean(-1) * (2 * MIDDLE_BIN_HZ / RATE)
        low = power[..., VOICING_BINS].sum(-1) + 1e-12
        return Sound(audio, air, (low[0] / low[1:].sum(0)).log())
