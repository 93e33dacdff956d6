"""How words are pronounced, which says more about their length than their letters do."""

import lzma
from bisect import bisect_left
from functools import cache

from looper.analysis.sessions import WEIGHTS
from looper.text.spelling import letters_of

# Sorted rows: a word, a space, and a byte for each sound. Sounds are numbered after the letters.
LEXICON = WEIGHTS / "lexicon.xz"
N_SYMBOLS = 256


def sounds_of(part: str) -> list[int]:
    """A gap, or a word that the lexicon lacks, keeps its letters."""
    rows, head = _rows(), f"{part} ".encode()
    row = rows[bisect_left(rows, head) % len(rows)]
    return list(row.removeprefix(head)) if row.startswith(head) else letters_of(part)


@cache
def _rows() -> list[bytes]:
    return lzma.decompress(LEXICON.read_bytes()).split(b"\n")
