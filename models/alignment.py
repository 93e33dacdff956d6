"""Model-labelled word and phone times: PocketSphinx's English model, forced along a transcript."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from pocketsphinx import Decoder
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

    def _decode(self, pcm: bytes) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw(pcm, full_utt=True)
        self._decoder.end_utt()


def read_transcripts(folder: Path) -> list[dict[str, str]]:
    """The rows of a folder's transcripts.tsv, with at least `file` and `transcript`."""
    with (folder / "transcripts.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def align_folder(folder: Path, cache: Path) -> dict[str, Alignment]:
    """Alignments by file name for every transcribed file that aligns, kept in `cache`."""
    cache.mkdir(parents=True, exist_ok=True)
    aligner = Aligner()
    alignments = {}
    for row in tqdm(read_transcripts(folder), desc="aligning"):
        if not row["transcript"]:
            continue
        kept = cache / f"{row['file']}.json"
        if not kept.exists():
            kept.write_text(json.dumps(aligner.align(folder / row["file"], row["transcript"])))
        if tiers := json.loads(kept.read_text()):
            alignments[row["file"]] = Alignment(*([Span(*s) for s in tier] for tier in tiers))
    return alignments
