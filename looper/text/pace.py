"""A reading hurried or drawn out as a speaker would do it."""

from itertools import pairwise
from typing import Any

_MOST_STRETCH = 2.0  # Beyond what the model has heard, all sounds stretch alike.
# A line that Piper takes longer over than expected has a pause in it, more often than a slow pace.
# So the difference is cut at these points, and each piece is shared among the words in its own way.
_SLACK_EDGES_S = (-0.4, -0.08, 0.08, 0.8)
N_SLACKS = len(_SLACK_EDGES_S) - 1


def fitted(lengths_s: Any, give: Any, total_s: Any) -> Any:
    """Lengths that add up to `total_s`, of which those with more `give` have changed more.

    They lie along the last axis of a NumPy array or, in training, of a tensor.
    """
    stretch = total_s / lengths_s.sum(-1)[..., None]
    lengths_s = lengths_s * stretch.clip(1 / _MOST_STRETCH, _MOST_STRETCH) ** give
    return lengths_s * total_s / lengths_s.sum(-1)[..., None]


def slackened(words_s: Any, shares: Any, total_s: Any) -> Any:
    """Lengths that come nearer to `total_s`. `shares` is shaped (..., words, N_SLACKS)."""
    slack_s = total_s - words_s.sum(-1)[..., None]
    changes_s = (
        shares[..., piece] * (slack_s.clip(low, high) - min(max(0, low), high))
        for piece, (low, high) in enumerate(pairwise(_SLACK_EDGES_S))
    )
    return (words_s + sum(changes_s)).clip(min=words_s / _MOST_STRETCH)
