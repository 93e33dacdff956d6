"""Understudies that also see what BERT makes of each word. Too large to ship, they teach ours."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, BertModel

from looper.text.spelling import WORD
from models.prosody.understudy import WIDTH, Understudy

NAME = "google-bert/bert-base-uncased"
LAYERS = 8
MEANING_WIDTH = 128
HINT_GAIN = 5.0  # The hints start from nothing, and have few steps in which to grow.


class Meanings:
    """BERT's state at the end of each word, along the axes on which it varies most in `batches`."""

    def __init__(self, batches: Sequence[Sequence[str]]) -> None:
        self._tokenise = AutoTokenizer.from_pretrained(NAME)
        self._bert = BertModel.from_pretrained(NAME, num_hidden_layers=LAYERS)
        states = {line: each for lines in batches for line, each in self._states(lines).items()}
        words = torch.cat(list(states.values()))
        variances, axes = (each[..., -MEANING_WIDTH:] for each in torch.linalg.eigh(words.T.cov()))
        self._mean, self._axes = words.mean(0), axes / variances.clamp(min=1e-3).sqrt()
        self._known: dict[str, Tensor] = {}
        self._learn(states)

    def of(self, lines: Sequence[str]) -> Tensor:
        """Shaped (lines, words, MEANING_WIDTH)."""
        if new := [line for line in lines if line not in self._known]:
            self._learn(self._states(new))
        return pad_sequence([self._known[line] for line in lines], batch_first=True)

    def _learn(self, states: dict[str, Tensor]) -> None:
        self._known |= {line: (each - self._mean) @ self._axes for line, each in states.items()}

    @torch.no_grad()
    def _states(self, lines: Sequence[str]) -> dict[str, Tensor]:
        tokens = self._tokenise(list(lines), padding=True, return_tensors="pt")
        states = self._bert(**tokens).last_hidden_state
        return {
            line: states[at, [tokens.char_to_token(at, w.end(1) - 1) for w in WORD.finditer(line)]]
            for at, line in enumerate(lines)
        }


class Tutor(nn.Module):
    def __init__(self, drilled: Understudy, meanings: Meanings) -> None:
        super().__init__()
        self.understudy, self._meanings = copy.deepcopy(drilled), meanings
        for weights in self.understudy.head.parameters():
            weights.data[1] = weights.data[0]  # A person starts out reading as Piper does.
        self.hint = nn.Parameter(torch.zeros(MEANING_WIDTH, WIDTH))

    def hints(self, lines: Sequence[str]) -> Tensor:
        return HINT_GAIN * self._meanings.of(lines) @ self.hint
