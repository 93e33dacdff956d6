"""Names for loops: those that Strudel's mini-notation reads as one word."""

import re
import unicodedata
from collections.abc import Container
from itertools import count

from looper.errors import LooperError

MAX_LENGTH = 48
RESERVED = {"live"}
_WORD = re.compile(r"[^\W_][\w-]*")
# JavaScript reads these as numbers, and so does mini-notation.
_NUMBER = re.compile(r"\d+(e-?\d+)?|0x[\da-f]+|0b[01]+|0o[0-7]+")


def loop_name(text: str) -> str:
    """Strudel ignores the case of a sound's name, so names are kept in lower case."""
    name = unicodedata.normalize("NFC", text.strip().lower())
    if len(name) > MAX_LENGTH:
        raise LooperError(f"a loop's name may have {MAX_LENGTH} characters, not {len(name)}")
    if not _WORD.fullmatch(name) or not all(map(_is_allowed, name)):
        raise LooperError(
            f"{text!r} cannot name a loop: use letters, digits, _ and -, "
            "and start with a letter or a digit"
        )
    if _NUMBER.fullmatch(name):
        raise LooperError(f"{text!r} cannot name a loop: Strudel would read it as a number")
    if name in RESERVED:
        raise LooperError(f"{name!r} cannot name a loop: it is reserved for the live microphone")
    return name


def name_from(text: str) -> str:
    """A name that looks like `text`, such as a file's stem."""
    letters = unicodedata.normalize("NFC", text.lower())
    words = "".join(char if _is_allowed(char) else " " for char in letters).split()
    name = "_".join(words).lstrip("_-")[: MAX_LENGTH - 8] or "take"
    return f"take_{name}" if _NUMBER.fullmatch(name) or name in RESERVED else name


def free_name(name: str, taken: Container[str]) -> str:
    """The first of name_2, name_3... that is not taken."""
    numbered = (f"{name[: MAX_LENGTH - 4]}_{number}" for number in count(2))
    return next(candidate for candidate in numbered if candidate not in taken)


def _is_allowed(char: str) -> bool:
    return char.isalpha() or char in "0123456789_-"
