"""Text in the prosody model's alphabet: English letters, with numbers written out."""

import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

from anyascii import anyascii

from looper.errors import LooperError
from looper.text.lyrics import tidy

# The first symbol pads a batch.
SYMBOLS = "_ ,.?!'abcdefghijklmnopqrstuvwxyz"
# A line is words, each followed by the gap that holds its punctuation.
WORD = re.compile(r"([a-z']+)([^a-z']+)")

# The model has room to remember this many words. Those that share a place differ in their letters.
WORD_PLACES = 8192

_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:st\b|nd\b|rd\b|th\b|\.\d+)?")
_SIGNS = str.maketrans({"&": " and ", "%": " percent ", "+": " plus ", "@": " at "})
_TYPED_WORD = re.compile(r"([a-z]+(?:'[a-z]+)*)([^a-z]*)")
_PAUSE = re.compile(r"[,;:()]|\s-|--")


class Encoded(NamedTuple):
    """A spelled line as the model takes it. A part is a word or the gap after it."""

    symbols: list[int]
    part_of: list[int]  # for each symbol
    words: list[int]  # from 1, because 0 pads a batch


def spell(text: str) -> list[str]:
    """The sentences of `text`, each ending in one of `,.?!`."""
    readable = "".join(c if c.isalnum() or c < "\u2030" else " " for c in tidy(text))
    plain = _NUMBER.sub(_in_words, anyascii(readable).lower().translate(_SIGNS))
    marked = "".join(f"{word}{_mark(gap)} " for word, gap in _TYPED_WORD.findall(plain)).strip()
    if not marked:
        raise LooperError(f"there is no word to read in {text!r}")
    return re.split(r"(?<=[.?!]) ", marked if marked[-1] in ",.?!" else f"{marked}.")


def letters_of(part: str) -> list[int]:
    return [SYMBOLS.index(symbol) for symbol in part]


def encode(line: str, symbols_of: Callable[[str], list[int]] = letters_of) -> Encoded:
    parts = [part for word in WORD.findall(line) for part in word]
    symbols = [symbols_of(part) for part in parts]
    return Encoded(
        [symbol for each in symbols for symbol in each],
        [index for index, each in enumerate(symbols) for _ in each],
        [1 + zlib.crc32(word.encode()) % (WORD_PLACES - 1) for word in parts[::2]],
    )


def _mark(gap: str) -> str:
    return next((mark for mark in "?!." if mark in gap), "," if _PAUSE.search(gap) else "")


def _in_words(number: re.Match[str]) -> str:
    import inflect  # It takes a second to load, and few lyrics need it.

    words = inflect.engine().number_to_words(number[0].replace(",", ""), andword="", comma="")
    return f" {words} "
