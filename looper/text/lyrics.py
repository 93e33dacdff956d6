"""Typed text, checked and tidied before any model reads it."""

import re
import unicodedata

from looper.errors import LooperError

MAX_CHARACTERS = 500

# Square brackets would make Piper read what is between them as phonemes.
_MARKS = str.maketrans("\u2018\u2019\u201c\u201d[]_", "''\"\"() ")
_LINE_END = re.compile(r"(?<=\w)[ \r]*\n")


def tidy(text: str) -> str:
    """One printable line, so that texts which read the same compare equal.

    The end of a verse becomes a comma.
    """
    if len(text) > MAX_CHARACTERS:
        raise LooperError(
            f"the text has {len(text):,} characters, and the most is {MAX_CHARACTERS}: "
            "split it into shorter lines"
        )
    words = unicodedata.normalize("NFC", text).translate(_MARKS).strip()
    words = _LINE_END.sub(", ", words)
    line = " ".join("".join(c for c in words if c.isprintable() or c.isspace()).split())
    if not any(map(str.isalnum, line)):
        raise LooperError("the text is empty: type at least one word")
    return line
