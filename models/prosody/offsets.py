"""Where the aligner hears Piper's words end, given where its duration model ends them.

The two differ by tens of milliseconds. The words and sounds on either side say by how much.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from looper.text.sounds import sounds_of
from looper.text.spelling import WORD
from looper.tracks import Floats
from models.prosody.lines import Drill, Timing

_PLACES = 2**22  # Causes are hashed, and seldom share one.
_MOST_S = 0.2  # Beyond this the aligner has lost its place.
_SHRINKAGE = 3.0
_SHORTEST_S = 0.03
_USUAL_S = 0.07  # for a sound


class Offsets:
    def __init__(self, heard: Sequence[Timing], timed: Sequence[Drill]) -> None:
        """Fitted to the same lines, as the aligner has `heard` and the teacher has `timed` them."""
        places, amounts = map(np.vstack, zip(*map(_hashed, timed), strict=True))
        used, columns = np.unique(places.ravel(), return_inverse=True)
        causes = csr_array((amounts.ravel(), (np.indices(places.shape)[0].ravel(), columns)))
        later_s = np.concatenate(
            [(a.lengths_s - b.lengths_s).cumsum() for a, b in zip(heard, timed, strict=True)]
        )
        self._effects_s = np.zeros(_PLACES)
        self._effects_s[used] = lsqr(causes, later_s.clip(-_MOST_S, _MOST_S), _SHRINKAGE**0.5)[0]

    def as_heard(self, timed: Drill) -> Drill:
        """The line's times, with each gap counted as a part of the word before it."""
        places, amounts = _hashed(timed)
        later_s = (self._effects_s[places] * amounts).sum(1)
        lengths_s = np.maximum(timed.lengths_s + np.diff(later_s, prepend=0), _SHORTEST_S)
        ends_s = lengths_s.cumsum()
        words_s: Floats = np.stack([ends_s - lengths_s, ends_s], axis=1, dtype=np.float32)
        return replace(timed, words_s=words_s)


def _hashed(line: Drill) -> tuple[NDArray[np.int_], Floats]:
    """The places and the amounts of the causes, each shaped (words, causes)."""
    rows = list(_causes(line))
    places = [[zlib.crc32(name.encode()) % _PLACES for name in row] for row in rows]
    return np.array(places), np.array([list(row.values()) for row in rows], dtype=np.float32)


def _causes(line: Drill) -> Iterator[dict[str, float]]:
    """What may move each word's end. Rare causes have small amounts, and so are shrunk more."""
    words, gaps = zip(*WORD.findall(line.text), ("", ""), strict=True)
    sounds = [*map(sounds_of, words[:-1]), [0]]
    sounds_s, at = [*line.sounds_s.tolist(), 0.0], 0
    for index, gap in enumerate(gaps[:-1]):
        end = at + len(sounds[index])
        at = end + len(gap)
        last, following = sounds[index][-1], sounds[index + 1][0]
        last_s, gap_s, following_s = sounds_s[end - 1], sum(sounds_s[end:at]), sounds_s[at]
        yield {
            f"gap {gap}": 1,
            f"first sound {sounds[0][0]}": 1,
            f"last sound {last}": 1,
            f"last sound {last} at the end {not following}": 1,
            f"next sound {following}": 1,
            f"sounds {last} {following}": 0.6,
            f"first word {words[0]}": 0.4,
            f"word {words[index]}": 0.6,
            f"next word {words[index + 1]}": 0.6,
            "length of the first sound": 30 * sounds_s[0],
            f"length before {gap}": 30 * last_s,
            f"length of {gap}": 30 * gap_s,
            f"length after {gap}": 30 * following_s,
            f"length of {gap} without its pause": 30 * min(gap_s, _USUAL_S),
            f"length of last sound {last}": 15 * (last_s - _USUAL_S),
            f"length of next sound {following}": 15 * (following_s - _USUAL_S),
            f"length of the gap before {following}": 10 * (gap_s - _USUAL_S),
        }
