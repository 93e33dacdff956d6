"""Many made-up lines, timed by Piper voices, from which the rhythm of English is learnt first."""

import functools
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pocketsphinx import Config, LogMath, NGramModel, get_model_path
from tqdm import trange

from looper.text import DEFAULT_VOICE
from looper.text.spelling import WORD
from models.alignment import align_folder, dictionary_words
from models.prosody.lines import FIRST_TRAINING_LOT, Drill, cut_lines, lot_of, spoken_words, varied
from models.prosody.states import Summary
from models.prosody.teacher import Teacher

# For each reader, its voice and its share of the lines.
TEACHERS = {
    "piper": (DEFAULT_VOICE, 8 / 11),
    "person": ("en_GB-cori-high", 2 / 11),  # Of the three, it reads most as people do.
    "other": ("en_US-john-medium", 1 / 11),
}
N_DRILLS = 253_000
CHUNK = 1000
_REDRAWN = 0.8  # of a line's words
_CANDIDATES = 100
_SUMMARISED_EVERY = 4  # training lines


class Rewriter:
    """Swaps words for others that PocketSphinx's trigram model finds likely in their place."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = [WORD.findall(line) for line in lines]
        self._logs = LogMath()
        self._model = NGramModel(Config(), self._logs, get_model_path("en-us/en-us.lm.bin"))
        self._words = [word for word in dictionary_words() if word.isalpha()]
        self._words += sorted({word for line in self._lines for word, _ in line} - {*self._words})
        counts = Counter(word for line in self._lines for word, _ in line)
        self._alone = np.array([self._likelihood([word]) for word in self._words])
        shares = self._alone + np.array([counts[word] for word in self._words]) / counts.total()
        self._ladder = np.cumsum(shares / shares.sum())

    def line(self, rng: np.random.Generator) -> str:
        words, gaps = zip(*self._lines[rng.integers(len(self._lines))], strict=True)
        row = ["<s>", *words, "</s>"]
        for at in (np.flatnonzero(rng.random(len(words)) < _REDRAWN) + 1).tolist():
            picks = self._ladder.searchsorted(rng.random(_CANDIDATES))
            before = row[max(0, at - 2) : at][::-1]
            fits = [
                self._likelihood([word, *before]) * self._likelihood([row[at + 1], word, before[0]])
                for word in (self._words[pick] for pick in picks)
            ]
            odds = (np.array(fits) + 1e-30) / (self._alone[picks] + 1e-9)
            row[at] = self._words[rng.choice(picks, p=odds / odds.sum())]
        return varied("".join(word + gap for word, gap in zip(row[1:-1], gaps, strict=True)))

    def _likelihood(self, backwards: list[str]) -> float:
        return self._logs.exp(self._model.prob(backwards))


def load_drills(voices: Path, cache: Path, count: int) -> list[Drill]:
    """About `count` variations on the training lines in `voices`. None is a held-out sentence."""
    alignments = align_folder(voices, cache / "alignments").values()
    lines = {line.text for each in alignments for line in cut_lines(spoken_words(each.words))}
    training = sorted(line for line in lines if lot_of(line) >= FIRST_TRAINING_LOT)
    rewriter, sample = Rewriter(training), training[::_SUMMARISED_EVERY]
    return [
        drill
        for reader, (_, share) in TEACHERS.items()
        for drill in _drills(reader, round(share * count), rewriter, sample, cache / "drills")
    ]


def _drills(
    reader: str, count: int, rewriter: Rewriter, sample: list[str], cache: Path
) -> Iterator[Drill]:
    cache.mkdir(parents=True, exist_ok=True)
    voice, _ = TEACHERS[reader]

    @functools.cache
    def opened() -> tuple[Teacher, Summary]:
        teacher = Teacher(voice, reader)
        return teacher, Summary(teacher.time(sample))

    for first in trange(0, count, CHUNK, desc=f"timing lines with {voice}"):
        size = min(CHUNK, count - first)
        kept = cache / f"{voice}-{first}-{size}.pickle"
        if not kept.exists():
            rng = np.random.default_rng([first, *voice.encode()])
            texts: list[str] = []
            while len(texts) < size:
                if lot_of(text := rewriter.line(rng)) >= FIRST_TRAINING_LOT:
                    texts.append(text)
            teacher, summary = opened()
            drills = [summary.of(each) for each in teacher.time(texts)]
            kept.with_suffix(".part").write_bytes(pickle.dumps(drills))
            kept.with_suffix(".part").replace(kept)
        yield from pickle.loads(kept.read_bytes())
