"""A teacher's states, cut down to what the neighbours of a sound change in them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from looper.text.sounds import N_SYMBOLS, sounds_of
from looper.text.spelling import encode
from looper.tracks import Floats
from models.prosody.lines import Drill

STATE_WIDTH = 128
_N_LAYERS = 2  # side by side in a state


class Summary:
    def __init__(self, sample: Sequence[Drill]) -> None:
        symbols = np.concatenate([_symbols(each) for each in sample])
        states = np.vstack([each.states for each in sample])
        sums = np.zeros((N_SYMBOLS, states.shape[1]))
        np.add.at(sums, symbols, states)
        self._usual = sums / np.bincount(symbols, minlength=N_SYMBOLS).clip(min=1)[:, None]
        layers = np.hsplit(states - self._usual[symbols], _N_LAYERS)
        self._axes = [_main_axes(each) for each in layers]

    def of(self, drill: Drill) -> Drill:
        layers = np.hsplit(drill.states - self._usual[_symbols(drill)], _N_LAYERS)
        parts = [each @ axes for each, axes in zip(layers, self._axes, strict=True)]
        return replace(drill, states=np.hstack(parts, dtype=np.float16))


def _symbols(drill: Drill) -> list[int]:
    return encode(drill.text, sounds_of).symbols


def _main_axes(states: Floats) -> Floats:
    """Scaled together, so that the mean variance along them is 1."""
    kept = STATE_WIDTH // _N_LAYERS
    variances, axes = (each[..., -kept:] for each in np.linalg.eigh(np.cov(states.T)))
    return axes / np.sqrt(variances.mean())
