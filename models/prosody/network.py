"""The shipped model: each character gets a length, a pitch and a loudness, and their spreads.

Only words are aligned. How a word's time is shared among its letters is learnt, through the
contours that are drawn between the letters' centres.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, gaussian_nll_loss, softplus

from looper.text.prosody import FRAME_S
from looper.text.spelling import SYMBOLS
from models.prosody.batches import Batch, masked_mean
from models.prosody.layers import Convolution

WIDTH = 64
DILATIONS = (1, 1, 2, 4, 8, 1)
DROPOUT = 0.2
SYMBOL_DROPOUT = 0.05
SHORTEST_S = 0.05  # Added before lengths are compared as logarithms: most gaps last no time.


class Predictor(nn.Module):
    # There are few words to learn from. A strong decay keeps them from being learnt by heart.
    peak_rate, weight_decay = 3e-3, 0.3
    carry: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(len(SYMBOLS), WIDTH), nn.Dropout1d(SYMBOL_DROPOUT))
        self.last_mark = nn.Embedding(len(SYMBOLS), WIDTH)
        nn.init.zeros_(self.last_mark.weight)
        self.place = nn.Linear(5, WIDTH)
        self.layers = nn.ModuleList(Convolution(WIDTH, 5, DROPOUT, each) for each in DILATIONS)
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 7))
        # How the errors of pitch and RMS correlate from frame to frame. Sampled noise does too.
        self.register_buffer("carry", torch.zeros(2))

    def forward(self, symbols: Tensor) -> tuple[Tensor, Tensor]:
        """`carry`, after these for each symbol: seconds, the spread of their logarithm, pitch,
        RMS, the voicing logit, and the spreads of pitch and RMS."""
        mask = (symbols > 0).float()
        count, before = mask.sum(1, keepdim=True), mask.cumsum(1)
        after = (count - before).clamp(min=0)
        nearness = [(-steps / reach).exp() for steps in (before, after) for reach in (5, 20)]
        steps = (
            self.embed(symbols)
            + self.last_mark(symbols.gather(1, count.long() - 1))
            + self.place(torch.stack([before / count, *nearness], dim=-1))
        )
        for layer in self.layers:
            steps = steps + layer(steps, mask)
        raw = self.head(steps)
        seconds = FRAME_S * softplus(raw[..., :1]) * mask[..., None]
        spreads = softplus(raw[..., 4:]) + 0.01
        outputs = [seconds, spreads[..., :1], raw[..., 1:4], spreads[..., 1:]]
        return torch.cat(outputs, dim=-1), self.carry

    def export(self, path: Path) -> None:
        program = torch.onnx.export(
            self.eval(),
            (torch.ones(1, 40, dtype=torch.long),),
            input_names=["symbols"],
            output_names=["outputs", "carry_out"],
            dynamic_shapes=[{1: torch.export.Dim.DYNAMIC}],
            verbose=False,
        )
        assert program
        for node in program.model.graph:
            node.metadata_props.clear()  # Stack traces, with the paths of this machine.
        program.save(path, external_data=False)

    def loss(self, batch: Batch) -> Tensor:
        outputs, _ = self(batch.symbols)
        mask = batch.symbols > 0
        seconds = outputs[..., 0]
        parts_s = _part_sums(seconds, batch)
        stretch = (batch.parts_s / (parts_s + 1e-6)).gather(1, batch.part_of)
        frames = _draw(outputs[..., 2:], seconds * stretch, batch.is_frame.shape[1])
        pitch, rms, voicing, pitch_spread, rms_spread = frames.unbind(-1)
        errors = torch.stack([pitch - batch.pitch, rms - batch.rms])
        heard = torch.stack([batch.voiced, batch.is_frame])
        if self.training:
            self.carry.lerp_(_lag_correlation(errors.detach(), heard), 0.02)

        length_errors = ((parts_s + SHORTEST_S) / (batch.parts_s + SHORTEST_S)).log()
        total_s = batch.parts_s.sum(1, keepdim=True)
        drift_s = (parts_s * total_s / parts_s.sum(1, keepdim=True) - batch.parts_s).cumsum(1)
        length_spread = _part_sums(outputs[..., 1] * mask, batch) / (
            _part_sums(mask.float(), batch) + 1e-6
        )
        wrong_voicing = binary_cross_entropy_with_logits(voicing, batch.voiced, reduction="none")
        return (
            masked_mean(errors[0] ** 2, batch.voiced)
            + masked_mean(errors[1] ** 2, batch.is_frame)
            + 0.5 * masked_mean(wrong_voicing, batch.is_frame)
            + 4 * masked_mean(length_errors.abs(), batch.is_part)
            + 4 * masked_mean(drift_s.abs(), batch.is_part)
            + 0.1 * _surprise(errors, torch.stack([pitch_spread, rms_spread]), heard)
            + 0.1 * _surprise(length_errors, length_spread, batch.is_part)
        )


def _part_sums(values: Tensor, batch: Batch) -> Tensor:
    return torch.zeros_like(batch.parts_s).scatter_add(1, batch.part_of, values)


def _draw(values: Tensor, seconds: Tensor, n_frames: int) -> Tensor:
    """Values at each frame, on straight lines between the symbols' centres."""
    centres_s = seconds.cumsum(1) - seconds / 2
    times_s = ((torch.arange(n_frames) + 0.5) * FRAME_S).repeat(len(values), 1)
    right = torch.searchsorted(centres_s.detach(), times_s).clamp(1, values.shape[1] - 1)
    left_s, right_s = centres_s.gather(1, right - 1), centres_s.gather(1, right)
    share = ((times_s - left_s) / (right_s - left_s + 1e-3)).clamp(0, 1)
    ends = (values.take_along_dim(index[..., None], dim=1) for index in (right - 1, right))
    return torch.lerp(next(ends), next(ends), share[..., None])


def _surprise(errors: Tensor, spread: Tensor, mask: Tensor) -> Tensor:
    """Teaches the spreads how large the errors are, and leaves the means alone."""
    zeros = torch.zeros_like(errors)
    return masked_mean(gaussian_nll_loss(zeros, errors.detach(), spread**2, reduction="none"), mask)


def _lag_correlation(errors: Tensor, heard: Tensor) -> Tensor:
    both = heard[..., 1:] * heard[..., :-1]
    now, last = (errors[..., 1:] * both).flatten(1), (errors[..., :-1] * both).flatten(1)
    return torch.cosine_similarity(now, last)
