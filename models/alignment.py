"""Model-labelled word and phone times: PocketSphinx's English model, forced along a transcript."""

import csv
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from pocketsphinx import Decoder, get_model_path
from tqdm import tqdm

RATE = 16_000
FRAME_S = 0.01


class Span(NamedTuple):
    label: str
    begin_s: float
    end_s: float


class Alignment(NamedTuple):
    """Words in lower case and phones in ARPAbet. Pauses are the word <sil> and the phone SIL."""

    words: list[Span]
    phones: list[Span]


class Aligner:
    def __init__(self) -> None:
        self._decoder = Decoder(samprate=RATE, lm=None, bestpath=False, loglevel="FATAL")

    def align(self, path: Path, text: str) -> Alignment | None:
        """None when a word is not in the dictionary, or the audio does not fit the text."""
        audio, rate = soundfile.read(path, dtype="float32")
        audio = soxr.resample(audio, rate, RATE)
        pcm = (audio * (30_000 / np.abs(audio).max())).astype(np.int16).tobytes()
        try:
            self._decoder.set_align_text(text.lower())
            self._decode(pcm)
            self._decoder.set_alignment()
            self._decode(pcm)
        except RuntimeError:
            return None
        found = self._decoder.get_alignment()
        words, phones = (
            [
                Span(
                    part.name.partition("(")[0],
                    round(part.start * FRAME_S, 2),
                    round((part.start + part.duration) * FRAME_S, 2),
                )
                for part in parts
            ]
            for parts in (found.words(), found.phones())
        )
        return Alignment(words, phones)

    def guess(self, text: str) -> None:
        """Add the words of `text` that the dictionary lacks, sounded out in pieces that it has."""
        for word in text.lower().split():
            if not self._decoder.lookup_word(word) and (phones := self._sound_out(word)):
                self._decoder.add_word(word, " ".join(phones), update=False)

    def _sound_out(self, letters: str) -> list[str]:
        for end in range(len(letters), 0, -1):
            if phones := self._decoder.lookup_word(letters[:end]):
                # A letter alone is listed by its name, in which the consonant is its sound.
                sounds = phones.split()
                if end == 1 and len(sounds) > 1:
                    sounds = [sound for sound in sounds if sound[0] not in "AEIOU"][-1:]
                return sounds + self._sound_out(letters[end:])
        return self._sound_out(letters[1:]) if letters else []

    def _decode(self, pcm: bytes) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw(pcm, full_utt=True)
        self._decoder.end_utt()


def dictionary_words() -> list[str]:
    """The heads of the aligner's dictionary. A second pronunciation has one like "a(2)"."""
    entries = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text(encoding="utf-8")
    return [row.split()[0] for row in entries.splitlines()]


def read_transcripts(folder: Path) -> list[dict[str, str]]:
    """The rows of a folder's transcripts.tsv, with at least `file` and `transcript`."""
    with (folder / "transcripts.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def align_folder(folder: Path, cache: Path) -> dict[str, Alignment]:
    """Alignments by file name for every transcribed file that aligns, kept in `cache`."""
    aligner = Aligner()
    texts = {row["file"]: row["transcript"] for row in read_transcripts(folder)}
    names = [name for name, text in texts.items() if text]
    return keep_alignments(names, cache, lambda name: aligner.align(folder / name, texts[name]))


def keep_alignments(
    names: Iterable[str], cache: Path, align: Callable[[str], Alignment | None]
) -> dict[str, Alignment]:
    """What `align` finds for each name, which it is asked for only once."""
    cache.mkdir(parents=True, exist_ok=True)
    alignments = {}
    for name in tqdm(names, desc="aligning"):
        kept = cache / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(align(name)))
        if tiers := json.loads(kept.read_text()):
            alignments[name] = Alignment(*([Span(*s) for s in tier] for tier in tiers))
    return alignments
