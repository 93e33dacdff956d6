"""A second opinion on each word's length, from its sounds. It has learnt Piper's part closely."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from looper.text.pace import N_SLACKS
from looper.text.sounds import N_SYMBOLS, sounds_of
from looper.text.spelling import SYMBOLS, WORD_PLACES, encode
from models.exporting import export_halved
from models.prosody.batches import Sounds
from models.prosody.layers import (
    PLACE_FEATURES,
    Attention,
    Block,
    centred,
    last_symbol,
    places,
    recalled,
    word_sums,
)

WIDTH, MEMORY_WIDTH = 128, 32
USUAL_S = 0.08  # The outputs start near a sound's length.


class Opinion(NamedTuple):
    """Each is shaped (lines, words), and a word includes its gap."""

    piper_s: Tensor
    person_s: Tensor
    give: Tensor  # for a person
    slack: Tensor  # (lines, words, N_SLACKS): logits of the shares in Piper's slack


class Understudy(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(N_SYMBOLS, WIDTH)
        self.memory = nn.Embedding(WORD_PLACES, MEMORY_WIDTH)
        self.last_mark = nn.Embedding(len(SYMBOLS), WIDTH)
        self.remind = nn.Linear(MEMORY_WIDTH + PLACE_FEATURES, WIDTH)
        self.sounds = nn.ModuleList(Block(WIDTH, 160, 3, each) for each in (1, 1, 2, 1, 1))
        for place in (4, 2):
            self.sounds.insert(place, Attention(WIDTH))
        self.sound_norm, self.sound_head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 1)
        self.pool = nn.Linear(WIDTH + MEMORY_WIDTH + PLACE_FEATURES, WIDTH)
        self.words = nn.ModuleList(Block(WIDTH, 256, 3, each) for each in (1, 2, 1, 1))
        self.norm, self.head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 + N_SLACKS)
        for layer in (self.memory, self.last_mark, self.head):
            nn.init.zeros_(layer.weight)

    def forward(
        self, text: Sounds, noise: float = 0.0, forgetting: float = 0.0, hints: Tensor | float = 0.0
    ) -> Opinion:
        return self.think(text, noise, forgetting, hints)[0]

    def think(
        self, text: Sounds, noise: float, forgetting: float, hints: Tensor | float = 0.0
    ) -> tuple[Opinion, Tensor]:
        """Its opinion, and its state at each sound.

        `noise` and `forgetting` are as for the timer. A tutor adds `hints` to the words.
        """
        is_sound, is_word = (text.symbols > 0).float(), (text.words > 0).float()
        memory = recalled(self.memory(text.words), forgetting)
        known = torch.cat([memory, places(is_word, reaches=(1, 4))], dim=-1)
        sounds = (
            self.embed(text.symbols)
            + self.remind(known).gather(1, (text.part_of // 2)[..., None].expand(-1, -1, WIDTH))
            + self.last_mark(last_symbol(text.symbols))
        )
        for block in self.sounds:
            sounds = block(sounds, is_sound)
        sounds = self.sound_norm(sounds)
        outputs = torch.cat([sounds / 4, USUAL_S * softplus(self.sound_head(sounds))], dim=-1)
        sums = word_sums(outputs * is_sound[..., None], text.part_of, is_word)
        words = self.pool(torch.cat([sums[..., :-1], known], dim=-1)) + hints
        for block in self.words:
            words = block(words, is_word, noise)
        raw = self.head(self.norm(words))
        piper_s, person_s = (sums[..., -1:] * (raw[..., :2] / 2).exp()).unbind(-1)
        give = centred(raw[..., 2], person_s)
        slack = 2 * raw[..., 3:] - 1e4 * (1 - is_word[..., None])
        return Opinion(piper_s, person_s, give, slack), sounds


class Understudies(nn.Module):
    """Several that were trained apart. Their mean opinion errs less than any one of them."""

    def __init__(self, members: Sequence[Understudy]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, text: Sounds) -> Opinion:
        opinions = (member(text) for member in self.members)
        return Opinion(*(torch.stack(each).mean(0) for each in zip(*opinions, strict=True)))

    def export(self, path: Path) -> None:
        example = (torch.tensor([row]) for row in encode("a line of some length.", sounds_of))
        export_halved(self, Sounds(*example), Opinion._fields, path)
