"""Examples as padded tensors."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from looper.text.spelling import WORD, symbol_ids
from models.prosody.corpus import Example

BATCH = 48


class Batch(NamedTuple):
    """A part is a word or the gap after it. Padding is 0 throughout."""

    symbols: Tensor  # (lines, symbols)
    part_of: Tensor  # (lines, symbols)
    parts_s: Tensor  # (lines, parts)
    is_part: Tensor
    pitch: Tensor  # (lines, frames)
    voiced: Tensor
    rms: Tensor
    is_frame: Tensor


def batches(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Batch]:
    """Lines of about the same length go together, so that little work goes on padding."""
    order = np.argsort([len(example.text) * rng.uniform(0.85, 1.15) for example in examples])
    for start in rng.permutation(range(0, len(order), BATCH)):
        rows = [_row(examples[index]) for index in order[start : start + BATCH]]
        columns = ([torch.as_tensor(cell) for cell in column] for column in zip(*rows, strict=True))
        yield Batch(*(pad_sequence(column, batch_first=True) for column in columns))


def _row(example: Example) -> tuple[Any, ...]:
    sizes = [len(part) for word in WORD.findall(example.text) for part in word]
    edges_s = example.words_s.ravel()
    parts_s = np.diff(edges_s, append=edges_s[-1])
    return (
        symbol_ids(example.text),
        np.repeat(np.arange(len(sizes)), sizes),
        parts_s,
        np.ones_like(parts_s),
        example.pitch,
        example.voiced,
        example.rms,
        np.ones_like(example.rms),
    )


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
