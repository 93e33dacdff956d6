"""The controller: a causal convolutional network from spectra to every track but the pitch."""

from typing import Literal, NamedTuple

import librosa
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from looper.analysis import spectra
from looper.tracks import BULGE_CENTRES, RANGES, Range

Head = Literal["direct", "bucketed"]

# Gains are the natural log of their ratio to the input's level, so loudness cannot matter.
GAINS = {
    "pulse": Range(-7.0, 4.0, 0.5),
    "breath": Range(-7.0, 4.5, -0.5),
    "hiss": Range(-7.0, 3.5, -2.0),
    "lip_hiss": Range(-7.0, 3.5, -2.5),
}
# Each range stops where its track ceases to have an effect, and so to have a gradient.
OUTPUTS = {
    **GAINS,
    "rd": RANGES["rd"],
    "dullness": Range(0.0, 0.95, 0.4),
    "tongue": Range(10.0, 35.0, 21.0),
    "tongue_opening": Range(1.5, 3.5, 2.7),
    "tip": Range(22.0, 39.0, 35.0),
    "tip_opening": Range(0.1, 2.6, 1.5),
    "lips": Range(0.1, 2.6, 1.5),
    "velum": Range(0.01, 0.6, 0.05),
    **{name: RANGES[name] for name in BULGE_CENTRES},
    "tract_rate": Range(0.85, 1.4, 1.08),
    "wall": Range(0.985, 0.9995, 0.998),
    "glottis": Range(0.2, 0.95, 0.75),
}
LOW, HIGH, REST = torch.tensor(list(OUTPUTS.values())).T
REST_LOGITS = torch.logit((REST - LOW) / (HIGH - LOW))

WIDTH = 192
KERNEL = 5
DILATIONS = (1, 2, 4, 1, 8, 2)
PEAK_FRAMES = 96  # levels are judged against the loudest of this many frames
FLOOR = 1e-8  # power this far below that peak counts as silence
LOWEST_BIN = 3
BINS = [spectra.FINE_BINS, spectra.MIDDLE_BINS, spectra.QUICK_BINS, 1]
FINE_BANDS, MIDDLE_BANDS, QUICK_BANDS = spectra.FINE_BINS - LOWEST_BIN, 72, 32
BANDS = FINE_BANDS + MIDDLE_BANDS + QUICK_BANDS
AIR_RANGE = (-6.0, 3.0)  # log of the air's power over the sibilance's; the low end means none
BUCKETS = 32


def mel_filters(bin_hz: float, bins: int, bands: int) -> Tensor:
    """(bins, bands) triangles from 60 to 7,500 Hz, each summing to 1."""
    filters = librosa.filters.mel(
        sr=2 * bins * bin_hz, n_fft=2 * bins, n_mels=bands, fmin=60, fmax=7500, norm=1
    )
    return torch.tensor(filters[:, :bins].T)


def precision(like: Tensor) -> torch.autocast:
    """16 bits, for a network's large layers, while it is compiled for training."""
    quick = torch.compiler.is_compiling() and not torch.onnx.is_in_onnx_export()
    return torch.autocast(like.device.type, torch.bfloat16, enabled=quick)


class Prediction(NamedTuple):
    tracks: Tensor  # (batch, frames, OUTPUTS), in the units of looper.tracks
    logits: Tensor  # the same before scaling: 0 is the middle of an output's range
    level: Tensor  # (batch, frames, 1): the input's RMS
    hidden: Tensor  # (batch, frames, WIDTH)
    peaks: Tensor  # this and `context` are the state for the next call
    context: Tensor


class Banded(nn.Module):
    """A network that hears the spectra in BANDS bands."""

    middle: Tensor
    quick: Tensor

    def __init__(self) -> None:
        super().__init__()
        middle = mel_filters(spectra.MIDDLE_BIN_HZ, spectra.MIDDLE_BINS, MIDDLE_BANDS)
        quick = mel_filters(spectra.QUICK_BIN_HZ, spectra.QUICK_BINS, QUICK_BANDS)
        self.register_buffer("middle", middle)
        self.register_buffer("quick", quick)

    def bands(self, fine: Tensor, middle: Tensor, quick: Tensor) -> Tensor:
        return torch.cat([fine[..., LOWEST_BIN:], middle @ self.middle, quick @ self.quick], -1)


class Ear(Banded):
    """Spectra to features that do not depend on the recording's gain."""

    width = BANDS + 2

    def forward(self, heard: Tensor, peaks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine, middle, quick, air = heard.split(BINS, -1)
        power = middle[..., 2:].sum(-1, keepdim=True) + 1e-16
        peaks = torch.cat([peaks, power], 1)
        peak = F.max_pool2d(peaks[:, None], (PEAK_FRAMES, 1), 1)[:, 0]
        floor = FLOOR * peak
        bands = self.bands(fine, middle, quick)
        loudness = power + 100 * floor
        sibilance = middle[..., spectra.middle_bins(spectra.SIBILANCE_HZ)].mean(-1, keepdim=True)
        features = [
            ((bands + floor) / loudness).log() / 3 + 2.5,
            (loudness / peak).log() / 2 + 1.5,
            ((air + 1e-30) / (sibilance + floor)).log().clamp(*AIR_RANGE) / 3,
        ]
        return torch.cat(features, -1), power.sqrt(), peaks[:, 1 - PEAK_FRAMES :]


class Block(nn.Module):
    """Each channel looks back on its own, and then a small perceptron mixes them."""

    def __init__(self, dilation: int, width: int = WIDTH) -> None:
        super().__init__()
        self.dilation, self.reach = dilation, (KERNEL - 1) * dilation
        self.look_back = nn.Conv2d(width, width, (1, KERNEL), dilation=(1, dilation), groups=width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.SiLU(), nn.Linear(2 * width, width)
        )

    def forward(self, hidden: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        history = torch.cat([context, hidden], 1)
        return hidden + self.mix(self._seen(history) + hidden), history[:, -self.reach :]

    def around(self, hidden: Tensor) -> Tensor:
        """The same for a whole recording, looking as far ahead as back."""
        history = F.pad(hidden, (0, 0, self.reach // 2, self.reach // 2))
        return hidden + self.mix(self._seen(history) + hidden)

    def _seen(self, history: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            # onnxruntime has a quick channels-last kernel for images only, so this is one row.
            row = history[:, None].permute(0, 3, 1, 2)
            return self.look_back(row).permute(0, 2, 3, 1).squeeze(1)
        # Compiled, a sum of shifts trains far faster than the convolution that it equals.
        taps = self.look_back.weight.flatten(1).T.contiguous()
        length = history.shape[1] - self.reach
        shifts = (history.narrow(1, k * self.dilation, length) * taps[k] for k in range(KERNEL))
        assert self.look_back.bias is not None
        return sum(shifts, self.look_back.bias).to(history.dtype)


class Controller(nn.Module):
    low: Tensor
    span: Tensor
    rest: Tensor
    temperature: Tensor

    def __init__(self, head: Head = "direct") -> None:
        super().__init__()
        self.ear = Ear()
        self.stem = nn.Sequential(
            nn.Linear(Ear.width, 2 * WIDTH), nn.SiLU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.blocks = nn.ModuleList(map(Block, DILATIONS))
        self.reaches = [(KERNEL - 1) * dilation for dilation in DILATIONS]
        self.norm = nn.LayerNorm(WIDTH)
        self.bucketed = head == "bucketed"
        self.head = nn.Linear(WIDTH, len(OUTPUTS) * (BUCKETS if self.bucketed else 1))
        nn.init.normal_(self.head.weight, std=0.005)
        nn.init.zeros_(self.head.bias)
        self.register_buffer("low", LOW.clone())
        self.register_buffer("span", HIGH - LOW)
        self.register_buffer("rest", REST_LOGITS.clone())
        self.register_buffer("temperature", torch.ones(()))

    def silence(self, batch: int) -> tuple[Tensor, Tensor]:
        """The state at the start of a stream."""
        zeros = self.head.weight.new_zeros
        return zeros(batch, PEAK_FRAMES - 1, 1), zeros(batch, sum(self.reaches), WIDTH)

    def forward(self, heard: Tensor, peaks: Tensor, context: Tensor) -> Prediction:
        """`heard` is (batch, frames, spectra.WIDTH)."""
        features, level, peaks = self.ear(heard, peaks)
        with precision(heard):
            hidden = self.stem(features)
            contexts = list(context.to(hidden.dtype).split(self.reaches, 1))
            for index, block in enumerate(self.blocks):
                hidden, contexts[index] = block(hidden, contexts[index])
        hidden = self.norm(hidden.float())
        scores = self.head(hidden)
        logits = self._pick_buckets(scores) if self.bucketed else scores + self.rest
        values = self.low + self.span * logits.sigmoid()
        tracks = torch.cat([values[..., : len(GAINS)].exp() * level, values[..., len(GAINS) :]], -1)
        return Prediction(tracks, logits, level, hidden, peaks, torch.cat(contexts, 1))

    def _pick_buckets(self, scores: Tensor) -> Tensor:
        """Samuel's head: a Gumbel softmax over evenly spaced values, and the best one in use."""
        centres = (torch.arange(BUCKETS, device=scores.device) + 0.5) / BUCKETS
        towards_rest = -20 * (centres - self.rest.sigmoid()[:, None]) ** 2
        scores = 4 * scores.unflatten(-1, (len(OUTPUTS), BUCKETS)) + towards_rest
        if self.training:
            noisy = scores - torch.empty_like(scores).exponential_().log()
            return torch.logit((noisy / self.temperature).softmax(-1) @ centres)
        return torch.logit(centres[scores.argmax(-1)])
