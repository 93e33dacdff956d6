"""How near a model's reading of held-out lines comes to the recordings.

A model sees only the text. Its reading is then stretched to the recording's length and put in the
speaker's register, as it would be on a loop.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import torch

from looper.text.prosody import FRAME_S, Doubles, Word, read_line
from models.prosody.baseline import Baseline
from models.prosody.corpus import Example

SHIPPED = Path(__file__).parents[1] / "weights" / "prosody.onnx"
DEFAULT_RUN = Path("runs", "prosody")
BASELINE_FILE = "baseline.pt"

Reader = Callable[[str], tuple[Doubles, list[Word]]]


class Scores(NamedTuple):
    f0_error_semitones: float  # root mean square, on voiced frames
    f0_correlation: float
    rms_correlation: float
    word_timing_error_ms: float  # mean distance of each word's start, the first word's aside
    word_length_error_ms: float  # mean error in the time from one word's start to the next

    def beats(self, other: "Scores") -> bool:
        return bool(np.all(np.subtract(self, other) * [-1, 1, 1, -1, -1] > 0))


def compare(ours: Path, theirs: Path, examples: Sequence[Example]) -> tuple[Scores, Scores]:
    """The scores of our ONNX model's likeliest readings, and of the baseline's weights."""
    network, rng = onnxruntime.InferenceSession(ours), np.random.default_rng(0)
    baseline = Baseline().eval()
    baseline.load_state_dict(torch.load(theirs, weights_only=True))
    our_scores = score(lambda line: read_line(network, line, rng, temperature=0), examples)
    return our_scores, score(baseline.read, examples)


def score(read: Reader, examples: Sequence[Example]) -> Scores:
    contours, starts_s, lengths_s = [], [], []
    for example in examples:
        frames, words = read(example.text)
        said, heard = (_centres(n) for n in (frames.shape[1], len(example.rms)))
        pitch, rms = (np.interp(heard, said, contour) for contour in frames[:2])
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


def _centres(n_frames: int) -> Doubles:
    return (np.arange(n_frames) + 0.5) / n_frames
