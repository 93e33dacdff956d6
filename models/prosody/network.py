"""The shipped model: on top of the timers, each character gets a pitch and a loudness.

Only words are aligned. How a word's time is shared among its letters is learnt, through the
contours that are drawn between the letters' centres.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from looper.text.prosody import FRAME_S
from looper.text.spelling import SYMBOLS, encode
from models.exporting import export_halved
from models.prosody.batches import ALL_READERS, Batch, Text, masked_mean
from models.prosody.layers import PLACE_FEATURES, Convolution, last_symbol, places, surprise
from models.prosody.timer import LETTER_WIDTH, WORD_WIDTH, Timer, Times

WIDTH = 64
DILATIONS = (1, 1, 2, 4, 8, 1)
DROPOUT = 0.2
SYMBOL_DROPOUT = 0.05


class Predictor(nn.Module):
    # There are few words to learn from. A strong decay keeps them from being learnt by heart.
    peak_rate, weight_decay = 3e-3, 0.3
    carry: Tensor

    def __init__(self, timers: Sequence[Timer]) -> None:
        """The `timers` are trained, and stay as they are. Their times are averaged."""
        super().__init__()
        self.timers = nn.ModuleList(timers).requires_grad_(False)
        self.letters = nn.Sequential(
            nn.LayerNorm(LETTER_WIDTH), nn.Linear(LETTER_WIDTH, WIDTH), nn.Dropout1d(SYMBOL_DROPOUT)
        )
        self.words = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(WORD_WIDTH, WIDTH))
        self.last_mark = nn.Embedding(len(SYMBOLS), WIDTH)
        self.reader = nn.Embedding(len(ALL_READERS), WIDTH)
        for table in (self.last_mark, self.reader):
            nn.init.zeros_(table.weight)
        self.place = nn.Linear(PLACE_FEATURES, WIDTH)
        self.layers = nn.ModuleList(Convolution(WIDTH, 5, DROPOUT, each) for each in DILATIONS)
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 6))
        # How the errors of pitch and RMS correlate from frame to frame. Sampled noise does too.
        self.register_buffer("carry", torch.zeros(2))

    def forward(self, text: Text) -> tuple[Tensor, Tensor]:
        """`carry`, after these for each symbol of a `Text`: seconds, their give, the spread of
        their logarithm, pitch, RMS, the voicing logit, and the spreads of pitch and RMS."""
        times = [timer(text) for timer in self.timers]
        opinions = zip(*((each.parts_s, each.give, each.spread) for each in times), strict=True)
        parts_s, give, spread = (torch.stack(each).mean(0) for each in opinions)
        seconds, contours = self._letters(text, times[0], parts_s)
        give, spread = give.gather(1, text.part_of), spread.gather(1, text.part_of // 2)
        return torch.cat([torch.stack([seconds, give, spread], -1), contours], -1), self.carry

    def _letters(self, text: Text, times: Times, parts_s: Tensor) -> tuple[Tensor, Tensor]:
        """Each symbol's share of `parts_s`, and its values of the contours."""
        mask = (text.symbols > 0).float()
        word_of = (text.part_of // 2)[..., None].expand(-1, -1, WIDTH)
        steps = (
            self.letters(times.letters)
            + self.words(times.words).gather(1, word_of)
            + self.last_mark(last_symbol(text.symbols))
            + self.reader(text.reader)
            + self.place(places(mask, reaches=(5, 20)))
        )
        for layer in self.layers:
            steps = steps + layer(steps, mask)
        raw = self.head(steps)
        shares = (softplus(raw[..., 0]) + 0.1) * mask
        sums = torch.zeros_like(parts_s).scatter_add(1, text.part_of, shares)
        seconds = shares * parts_s.gather(1, text.part_of) / sums.gather(1, text.part_of)
        return seconds, torch.cat([raw[..., 1:4], softplus(raw[..., 4:]) + 0.01], dim=-1)

    def export(self, path: Path) -> None:
        example = [torch.tensor([row]) for row in (*encode("a line of some length."), [0])]
        export_halved(self, Text(*example), ["outputs", "carry_out"], path)

    def loss(self, batch: Batch) -> Tensor:
        text, parts_s, _ = batch.timed
        seconds, contours = self._letters(text, self.timers[0](text), parts_s)
        frames = _draw(contours, seconds, batch.is_frame.shape[1])
        pitch, rms, voicing, pitch_spread, rms_spread = frames.unbind(-1)
        errors = torch.stack([pitch - batch.pitch, rms - batch.rms])
        heard = torch.stack([batch.voiced, batch.is_frame])
        if self.training:
            self.carry.lerp_(_lag_correlation(errors.detach(), heard), 0.02)
        wrong_voicing = binary_cross_entropy_with_logits(voicing, batch.voiced, reduction="none")
        return (
            masked_mean(errors[0] ** 2, batch.voiced)
            + masked_mean(errors[1] ** 2, batch.is_frame)
            + 0.5 * masked_mean(wrong_voicing, batch.is_frame)
            + 0.1 * masked_mean(surprise(errors, torch.stack([pitch_spread, rms_spread])), heard)
        )


def _draw(values: Tensor, seconds: Tensor, n_frames: int) -> Tensor:
    """Values at each frame, on straight lines between the symbols' centres."""
    centres_s = seconds.cumsum(1) - seconds / 2
    times_s = ((torch.arange(n_frames) + 0.5) * FRAME_S).repeat(len(values), 1)
    right = torch.searchsorted(centres_s.detach(), times_s).clamp(1, values.shape[1] - 1)
    left_s, right_s = centres_s.gather(1, right - 1), centres_s.gather(1, right)
    share = ((times_s - left_s) / (right_s - left_s + 1e-3)).clamp(0, 1)
    ends = (values.take_along_dim(index[..., None], dim=1) for index in (right - 1, right))
    return torch.lerp(next(ends), next(ends), share[..., None])


def _lag_correlation(errors: Tensor, heard: Tensor) -> Tensor:
    both = heard[..., 1:] * heard[..., :-1]
    now, last = (errors[..., 1:] * both).flatten(1), (errors[..., :-1] * both).flatten(1)
    return torch.cosine_similarity(now, last)
