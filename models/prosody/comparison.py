"""How near a model's reading of held-out lines comes to the recordings.

A reading is fitted to the recording's length and put in the speaker's register, as on a loop.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from looper.text import READERS
from looper.text.prosody import FRAME_S, Doubles, Manner, Word, open_model, read, resampled
from models.prosody.baseline import Baseline
from models.prosody.corpus import Example

SHIPPED = Path(__file__).parents[1] / "weights"
DEFAULT_RUN = Path("runs", "prosody")
BASELINE_FILE = "baseline.pt"

Reading = tuple[Doubles, list[Word]]


class Scores(NamedTuple):
    f0_error_semitones: float  # root mean square, on voiced frames
    f0_correlation: float
    rms_correlation: float
    word_timing_error_ms: float  # mean distance of each word's start, the first word's aside
    word_length_error_ms: float  # mean error in the time from one word's start to the next

    def beats(self, other: Scores) -> bool:
        return bool(np.all(np.subtract(self, other) * [-1, 1, 1, -1, -1] > 0))


class Comparison(NamedTuple):
    """`ours` is told what a loop tells it: its length, and whether Piper or a person speaks."""

    ours: Scores
    text_only: Scores
    baseline: Scores


def compare(ours: Path, theirs: Path, examples: Sequence[Example]) -> Comparison:
    """The scores of our model in the folder `ours`, and of the baseline's weights."""
    model = open_model(ours)
    baseline = Baseline().eval()
    baseline.load_state_dict(torch.load(theirs, weights_only=True))

    def on_a_loop(line: Example) -> Reading:
        return read(model, [line.text], Manner(line.reader, float(line.words_s[-1, 1])))

    return Comparison(
        score(on_a_loop, examples),
        score(lambda line: read(model, [line.text], Manner(READERS[0])), examples),
        score(lambda line: baseline.read(line.text), examples),
    )


def score(reading: Callable[[Example], Reading], examples: Sequence[Example]) -> Scores:
    contours, starts_s, lengths_s = [], [], []
    for example in examples:
        frames, words = reading(example)
        pitch, rms = (resampled(contour, len(example.rms)) for contour in frames[:2])
        semitones = np.array([pitch, example.pitch]) * example.semitones_per_unit
        contours.append([*semitones, rms, example.rms, example.voiced])
        stretch = example.words_s[-1, 1] / (frames.shape[1] * FRAME_S)
        late_s = stretch * np.array([word.start_s for word in words]) - example.words_s[:, 0]
        starts_s += list(late_s[1:])
        lengths_s += list(np.diff(late_s, append=0))
    columns = np.hstack(contours)
    pitches = columns[:2, columns[4] > 0]
    return Scores(
        float(np.sqrt(np.mean((pitches[0] - pitches[1]) ** 2))),
        float(np.corrcoef(pitches)[0, 1]),
        float(np.corrcoef(columns[2:4])[0, 1]),
        float(1000 * np.abs(starts_s).mean()),
        float(1000 * np.abs(lengths_s).mean()),
    )
