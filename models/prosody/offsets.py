"""Where the aligner hears Piper's words end, given where its duration model ends them.

The two differ by tens of milliseconds, and the sounds on either side say by how much.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from looper.text.sounds import N_SYMBOLS, sounds_of
from looper.text.spelling import WORD, letters_of
from looper.tracks import Floats
from models.prosody.lines import Timing

_N_CAUSES = 4
_MOST_S = 0.2  # Beyond this the aligner has lost its place.
_SHRINKAGE = 3.0
_SHORTEST_S = 0.03


class Offsets:
    def __init__(self, heard: Sequence[Timing], timed: Sequence[Timing]) -> None:
        """Fitted to the same lines, as the aligner has `heard` and the teacher has `timed` them."""
        causes = np.vstack([_causes(line.text) for line in heard])
        present = np.zeros((len(causes), _N_CAUSES * N_SYMBOLS))
        np.put_along_axis(present, causes, 1, axis=1)
        later_s = np.concatenate(
            [(a.lengths_s - b.lengths_s).cumsum() for a, b in zip(heard, timed, strict=True)]
        )
        self._effects_s = np.linalg.solve(
            present.T @ present + _SHRINKAGE * np.eye(present.shape[1]),
            present.T @ later_s.clip(-_MOST_S, _MOST_S),
        )

    def as_heard(self, timed: Timing) -> Timing:
        """The line's times, with each gap counted as a part of the word before it."""
        later_s = self._effects_s[_causes(timed.text)].sum(1)
        lengths_s = np.maximum(timed.lengths_s + np.diff(later_s, prepend=0), _SHORTEST_S)
        ends_s = lengths_s.cumsum()
        words_s: Floats = np.stack([ends_s - lengths_s, ends_s], axis=1, dtype=np.float32)
        return replace(timed, words_s=words_s)


def _causes(line: str) -> NDArray[np.int_]:
    """For each word: its last sound, its gap, the next sound, and the first sound of the line."""
    words = [(sounds_of(word), letters_of(gap)) for word, gap in WORD.findall(line)]
    firsts = [sounds[0] for sounds, _ in words] + [0]
    rows = [
        (sounds[-1], gap[0], firsts[at], firsts[0]) for at, (sounds, gap) in enumerate(words, 1)
    ]
    return np.array(rows) + N_SYMBOLS * np.arange(_N_CAUSES)
