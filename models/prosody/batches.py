"""Examples as padded tensors. Padding is 0 throughout."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from looper.text import READERS
from looper.text.sounds import sounds_of
from looper.text.spelling import encode, letters_of
from models.prosody.corpus import Example
from models.prosody.lines import Drill, Timing

BATCH = 48
ALL_READERS = (*READERS, "other")


class Text(NamedTuple):
    """A part is a word or the gap after it."""

    symbols: Tensor  # (lines, symbols)
    part_of: Tensor  # (lines, symbols)
    words: Tensor  # (lines, words)
    reader: Tensor  # (lines, 1)


class Timed(NamedTuple):
    text: Text
    parts_s: Tensor  # (lines, parts)
    is_part: Tensor


class Sounds(NamedTuple):
    """As in `Text`, but the symbols are those of the words' sounds."""

    symbols: Tensor
    part_of: Tensor
    words: Tensor


class Spoken(NamedTuple):
    sounds: Sounds
    words_s: Tensor  # (lines, words), each with its gap
    lines: tuple[str, ...]
    workings: tuple[Tensor, ...] = ()  # of drills: their `sounds_s` and `states`


class Batch(NamedTuple):
    timed: Timed
    pitch: Tensor  # (lines, frames)
    voiced: Tensor
    rms: Tensor
    is_frame: Tensor


def batches(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Batch]:
    for group in _groups(examples, BATCH, rng):
        chosen = [examples[index] for index in group]
        contours = ((each.pitch, each.voiced, each.rms, np.ones_like(each.rms)) for each in chosen)
        yield Batch(timed(chosen), *_padded(contours))


def endless(timings: Sequence[Timing], size: int, rng: np.random.Generator) -> Iterator[Timed]:
    while True:
        for group in _groups(timings, size, rng):
            yield timed([timings[index] for index in group])


def timed(timings: Sequence[Timing]) -> Timed:
    text = _padded((*encode(each.text), [ALL_READERS.index(each.reader)]) for each in timings)
    lengths = (np.diff(each.words_s.ravel(), append=each.words_s[-1, 1]) for each in timings)
    return Timed(Text(*text), *_padded((parts_s, np.ones_like(parts_s)) for parts_s in lengths))


def spoken(timings: Sequence[Timing], symbols_of: Callable[[str], list[int]] = sounds_of) -> Spoken:
    sounds = _padded(encode(each.text, symbols_of) for each in timings)
    (words_s,) = _padded((each.lengths_s,) for each in timings)
    return Spoken(Sounds(*sounds), words_s, tuple(each.text for each in timings))


def in_batches(timings: Sequence[Timing], size: int, spelled: float = 0.0) -> list[Spoken]:
    """A share of the longer words is `spelled`, as if the lexicon lacked them."""
    rng = np.random.default_rng(0)

    def symbols_of(part: str) -> list[int]:
        return letters_of(part) if len(part) > 4 and rng.random() < spelled else sounds_of(part)

    return [spoken(group, symbols_of) for group in _even_groups(timings, size)]


def with_workings(drills: Sequence[Drill], size: int) -> list[Spoken]:
    return [
        spoken(group)._replace(workings=(*_padded((each.sounds_s, each.states) for each in group),))
        for group in _even_groups(drills, size)
    ]


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def _groups(lines: Sequence[Timing], size: int, rng: np.random.Generator) -> list[list[int]]:
    """Lines of about the same length go together, so that little work goes on padding."""
    order = np.argsort([len(line.text) for line in lines] + rng.uniform(0, 6, len(lines)))
    return [order[at : at + size].tolist() for at in rng.permutation(range(0, len(order), size))]


def _even_groups[Line: Timing](lines: Sequence[Line], size: int) -> list[list[Line]]:
    """`size` lines on average, and more where they are short, so that all words count alike."""
    ordered = sorted(lines, key=lambda line: len(line.text))
    letters = np.cumsum([len(line.text) for line in ordered])
    numbers = np.ceil(letters / letters[-1] * math.ceil(len(lines) / size))
    edges = np.flatnonzero(np.diff(numbers, prepend=0, append=0))
    return [ordered[first:end] for first, end in pairwise(edges)]


def _padded(rows: Iterable[tuple[Any, ...]]) -> Iterator[Tensor]:
    for column in zip(*rows, strict=True):
        yield pad_sequence([torch.as_tensor(cell) for cell in column], batch_first=True)
