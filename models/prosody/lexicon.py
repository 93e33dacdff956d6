"""`python -m models.prosody.lexicon`: write the sounds that eSpeak gives Piper for each word."""

import lzma
import re
from pathlib import Path

from looper.text import DEFAULT_VOICE
from looper.text.sounds import LEXICON
from looper.text.spelling import SYMBOLS
from models.alignment import dictionary_words
from models.prosody.teacher import SOUND, Teacher


def write_lexicon(path: Path) -> None:
    """Sounds are numbered as they sort, so another eSpeak may call for another understudy."""
    teacher = Teacher(DEFAULT_VOICE)
    words = sorted(word for word in dictionary_words() if re.fullmatch("[a-z']+", word))
    sounds = {word: SOUND.findall(teacher.phonemes(word)) for word in words}
    alphabet = sorted({sound for each in sounds.values() for sound in each})
    numbers = {sound: number for number, sound in enumerate(alphabet, len(SYMBOLS))}
    rows = (f"{word} ".encode() + bytes(numbers[sound] for sound in sounds[word]) for word in words)
    path.write_bytes(lzma.compress(b"\n".join(rows)))


if __name__ == "__main__":
    write_lexicon(LEXICON)
