"""The half of our model that times a line: it reads the letters, and then the words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

from looper.text.spelling import SYMBOLS, WORD_PLACES
from models.prosody.batches import ALL_READERS, Text
from models.prosody.layers import (
    PLACE_FEATURES,
    Block,
    centred,
    last_symbol,
    places,
    recalled,
    word_sums,
)

LETTER_WIDTH, WORD_WIDTH, MEMORY_WIDTH = 96, 160, 32
USUAL_S = 0.25  # The outputs start near a word's length.


class Times(NamedTuple):
    parts_s: Tensor  # (lines, parts)
    give: Tensor  # (lines, parts): how much more than the whole line a part stretches
    spread: Tensor  # (lines, words): of the logarithm of a word's length, with its gap
    letters: Tensor  # (lines, symbols, LETTER_WIDTH)
    words: Tensor  # (lines, words, WORD_WIDTH)


class Timer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(SYMBOLS), LETTER_WIDTH)
        self.letters = nn.ModuleList(Block(LETTER_WIDTH, LETTER_WIDTH, 5, d) for d in (1, 1, 2))
        self.pool = nn.Linear(LETTER_WIDTH + MEMORY_WIDTH + PLACE_FEATURES, WORD_WIDTH)
        self.memory = nn.Embedding(WORD_PLACES, MEMORY_WIDTH)
        self.last_mark = nn.Embedding(len(SYMBOLS), WORD_WIDTH)
        self.reader = nn.Embedding(len(ALL_READERS), WORD_WIDTH)
        for table in (self.memory, self.last_mark, self.reader):
            nn.init.zeros_(table.weight)
        self.words = nn.ModuleList(Block(WORD_WIDTH, 256, 3, d) for d in (1, 1, 2, 1))
        self.norm, self.head = nn.LayerNorm(WORD_WIDTH), nn.Linear(WORD_WIDTH, 5)

    def forward(self, text: Text, noise: float = 0.0, forgetting: float = 0.0) -> Times:
        """In training, `noise` drops features, and `forgetting` what is remembered of a word."""
        is_symbol, is_word = (text.symbols > 0).float(), (text.words > 0).float()
        letters = self.embed(text.symbols)
        for block in self.letters:
            letters = block(letters, is_symbol, noise)
        sums = word_sums(letters * is_symbol[..., None] / 4, text.part_of, is_word)
        memory = recalled(self.memory(text.words), forgetting)
        words = (
            self.pool(torch.cat([sums, memory, places(is_word, reaches=(1, 4))], dim=-1))
            + self.last_mark(last_symbol(text.symbols))
            + self.reader(text.reader)
        )
        for block in self.words:
            words = block(words, is_word, noise)
        words = self.norm(words)
        raw = self.head(words).float()
        # A line ends with its last word, so the gap after that takes no time.
        lasts = torch.stack([is_word, pad(is_word[:, 1:], (0, 1))], dim=-1)
        parts_s = (USUAL_S * softplus(raw[..., :2] - torch.tensor([0.0, 3.0])) * lasts).flatten(1)
        give = centred(raw[..., 2:4].flatten(1), parts_s)
        return Times(parts_s, give, softplus(raw[..., 4]) + 0.01, letters, words)
