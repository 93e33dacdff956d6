"""Short punctuated lines, cut from transcripts that have no punctuation.

The reader's pauses stand in for commas and full stops, and the first words for question marks.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from looper.tracks import Floats
from models.alignment import Span

COMMA_S = 0.15
FULL_STOP_S = 0.45
ENOUGH_WORDS = 7
WORD_COUNTS = range(2, 25)
# Of 100 lots, the first are held out, and the next choose the best epoch.
FIRST_VALIDATION_LOT, FIRST_TRAINING_LOT = 5, 9

_VERB = "(?:am|is|are|was|were|can|could|will|would|shall|should|must|may|do|does|did|had|have|has)"
_SUBJECT = "(?:i|you|he|she|it|we|they|there|this|that)"
_QUESTION = re.compile(rf"(?:{_VERB} {_SUBJECT}|(?:who|what|where|why|how) {_VERB})\b")
_STATEMENT = re.compile(rf"({_SUBJECT}) ({_VERB})( .*)\.")


class Line(NamedTuple):
    text: str
    words: list[Span]


@dataclass(frozen=True)
class Timing:
    """When the words of a line were said, from the start of the first."""

    text: str
    reader: str
    words_s: Floats  # (words, 2): begin and end

    @property
    def lengths_s(self) -> Floats:
        """Of each word with the gap after it."""
        return np.diff(self.words_s[:, 0], append=self.words_s[-1, 1])


@dataclass(frozen=True)
class Drill(Timing):
    """A line that a teacher has timed. It has a row for each of its sounds and marks."""

    sounds_s: Floats
    states: Floats  # (symbols, width): what the teacher had in mind


def spoken_words(spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.label[0].isalpha() or span.label[0] == "'"]


def cut_lines(words: list[Span]) -> Iterator[Line]:
    """A recording's words as lines that end where the reader paused."""
    first, text = 0, ""
    for index, word in enumerate(words):
        pause_s = words[index + 1].begin_s - word.end_s if index + 1 < len(words) else FULL_STOP_S
        text += word.label
        count = index + 1 - first
        if pause_s >= FULL_STOP_S or (pause_s >= COMMA_S and count >= ENOUGH_WORDS):
            mark = "," if pause_s < FULL_STOP_S else "?" if _QUESTION.match(text) else "."
            if count in WORD_COUNTS:
                yield Line(text + mark, words[first : index + 1])
            first, text = index + 1, ""
        else:
            text += ", " if pause_s >= COMMA_S else " "


def varied(text: str) -> str:
    """The line for a synthetic voice to read. Books ask and exclaim too seldom to learn from."""
    lot = zlib.crc32(text.encode()) % 12
    if (statement := _STATEMENT.fullmatch(text)) and lot < 8:
        return statement.expand(r"\2 \1\3?")
    return text[:-1] + {8: "!", 9: "?"}.get(lot, text[-1])


def lot_of(text: str) -> int:
    """A number below 100 that a line keeps whoever says it, however it is `varied`."""
    return zlib.crc32(" ".join(sorted(re.findall(r"[a-z']+", text))).encode()) % 100
