"""How far the twin's sound is from the recording: to a spectrum analyser, and to wav2vec 2.0."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Wav2Vec2Model

from looper.analysis import spectra
from models.controller import signals
from models.controller.corpus import LEVEL, Batch
from models.controller.network import LOWEST_BIN, mel_filters
from models.controller.twin import Sound

FLOOR = 2e-9  # power in one bin: 44 dB below the voice in all
NOISE_FLOOR = math.sqrt(FLOOR * spectra.MIDDLE_BINS)
COLOURING_FORGIVEN = 0.6
HARMONICITY = 3.5  # voiced frames have 15 dB more pulse than noise


class Spectral(nn.Module):
    middle: Tensor
    quick: Tensor
    colours: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("middle", mel_filters(spectra.MIDDLE_BIN_HZ, spectra.MIDDLE_BINS, 64))
        self.register_buffer("quick", mel_filters(spectra.QUICK_BIN_HZ, spectra.QUICK_BINS, 32))
        cosines = torch.cos(math.pi * torch.arange(1, 5)[:, None] * (torch.arange(64) + 0.5) / 64)
        self.register_buffer("colours", F.normalize(cosines, dim=-1))

    def _views(self, audio: Tensor) -> list[Tensor]:
        fine, middle, quick, _ = signals.hear(audio, signals.STEP).split(
            [spectra.FINE_BINS, spectra.MIDDLE_BINS, spectra.QUICK_BINS, 1], -1
        )
        total = middle[..., 2:].sum(-1)
        return [fine[..., LOWEST_BIN:], middle @ self.middle, quick @ self.quick, total]

    def forward(self, sound: Sound, batch: Batch, air: Tensor) -> dict[str, Tensor]:
        ours, theirs = self._views(sound.audio), self._views(batch.wanted)
        fine, middle, quick, level = (
            ((a + FLOOR) / (b + FLOOR)).log() / 2 for a, b in zip(ours, theirs, strict=True)
        )
        # Microphones differ, and a mouth should not contort to imitate one.
        colouring = middle.mean(1, keepdim=True) @ self.colours.T @ self.colours
        peaks = (ours[1] + FLOOR) ** 0.25 - (theirs[1] + FLOOR) ** 0.25
        loud = theirs[3][:, ::2] > (0.05 * LEVEL) ** 2
        wrong_source = torch.where(
            batch.voiced, HARMONICITY - sound.harmonicity, 0.3 * sound.harmonicity
        )
        return {
            "mel": (middle - COLOURING_FORGIVEN * colouring).abs().mean(),
            "bursts": quick.abs().mean(),
            "harmonics": fine.abs().mean(),
            "peaks": peaks.square().mean().sqrt() / LEVEL**0.5,
            "level": level.abs().mean(),
            "air": (((sound.air + FLOOR) / (air + FLOOR)).log() / 2).abs().mean(),
            "voicing": (wrong_source.relu() * loud).mean(),
        }


class Perceptual(nn.Module):
    """The distance between the layers of a speech recogniser, which is not the judge."""

    LAYERS = (0, 2, 4, 6)

    def __init__(self, name: str) -> None:
        super().__init__()
        model = Wav2Vec2Model.from_pretrained(name, num_hidden_layers=max(self.LAYERS))
        self.model = model.to(torch.bfloat16).eval().requires_grad_(False)

    def _features(self, audio: Tensor) -> list[Tensor]:
        model = self.model
        hidden = model.feature_extractor((audio / LEVEL).bfloat16()).transpose(1, 2)
        hidden = model.feature_projection(hidden)[0]
        states = [model.encoder.layer_norm(hidden + model.encoder.pos_conv_embed(hidden))]
        for layer in model.encoder.layers:
            state = layer(states[-1])
            states.append(state[0] if isinstance(state, tuple) else state)
        return [states[index] for index in self.LAYERS]

    def forward(self, sound: Sound, batch: Batch) -> Tensor:
        # The recogniser has never heard digital silence.
        floor = NOISE_FLOOR * torch.randn_like(sound.audio)
        with torch.no_grad():
            theirs = self._features(batch.wanted + floor)
        ours = self._features(sound.audio + floor)
        distances = [
            (a - b).abs().mean(dtype=torch.float32) / b.float().std((0, 1)).mean()
            for a, b in zip(ours, theirs, strict=True)
        ]
        return torch.stack(distances).mean()
