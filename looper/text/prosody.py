"""How a sentence would be spoken: its pitch and loudness every 100 ms."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from looper.analysis.sessions import WEIGHTS, open_session
from looper.errors import LooperError
from looper.text import DEFAULT_REGISTER_HZ, READERS
from looper.text.pace import fitted, slackened
from looper.text.sounds import sounds_of
from looper.text.spelling import WORD, encode, spell
from looper.tracks import RANGES

PREDICTOR_FILE, UNDERSTUDY_FILE = "prosody.onnx", "understudy.onnx"
FRAME_S = 0.1
MAX_SEED = 2**32 - 1
MAX_TEMPERATURE = 2.0
SEEDED_TEMPERATURE = 0.7
SENTENCE_PAUSE_S = 0.4
MAX_DURATION_S = 600.0
# The network speaks in z-scores. These give them a typical speaker's scale.
SEMITONES_PER_UNIT = 3.0
RMS_MEAN, RMS_PER_UNIT = 0.08, 0.055
UNDERSTUDY_SHARE = 0.8  # in the length of a word

Doubles = NDArray[np.float64]


class Model(NamedTuple):
    """The predictor reads letters. The understudies read sounds, and only time the words."""

    predictor: onnxruntime.InferenceSession
    understudy: onnxruntime.InferenceSession


class Word(NamedTuple):
    word: str
    start_s: float


class Manner(NamedTuple):
    reader: str
    duration_s: float | None = None
    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Prosody:
    """Frame i is centred on (i + 0.5) * FRAME_S. `f0_hz` is bridged where `voiced` is false."""

    f0_hz: Doubles
    rms: Doubles
    voiced: NDArray[np.bool_]
    words: list[Word]

    @property
    def duration_s(self) -> float:
        return round(len(self.rms) * FRAME_S, 1)


def predict_prosody(
    text: str,
    *,
    seed: int | None = None,
    temperature: float | None = None,
    register_hz: float = DEFAULT_REGISTER_HZ,
    reader: str = READERS[0],
    duration_s: float | None = None,
) -> Prosody:
    """The likeliest reading of `text`, centred on `register_hz`, or one drawn from `seed`.

    At `temperature` 0 every seed gives the likeliest reading; at 1 they vary as people do.
    With `duration_s` it is hurried or drawn out to last that long, to the nearest frame.
    """
    if temperature is None:
        temperature = 0.0 if seed is None else SEEDED_TEMPERATURE
    _check_range("temperature", temperature, 0, MAX_TEMPERATURE)
    _check_range("register in Hz", register_hz, RANGES["pitch_hz"].low, RANGES["pitch_hz"].high)
    _check_range("seed", seed or 0, 0, MAX_SEED)
    if duration_s is not None:
        _check_range("duration in seconds", duration_s, FRAME_S, MAX_DURATION_S)
    if reader not in READERS:
        raise LooperError(f"the reader must be {' or '.join(READERS)}, not {reader!r}")
    manner = Manner(reader, duration_s, temperature, seed or 0)
    (pitch, rms, voicing), words = read(open_model(WEIGHTS), spell(text), manner)
    return Prosody(
        f0_hz=register_hz * 2 ** (pitch * SEMITONES_PER_UNIT / 12),
        rms=np.maximum(0.0, RMS_MEAN + RMS_PER_UNIT * rms),
        voiced=voicing > 0,
        words=words,
    )


def read(model: Model, lines: list[str], manner: Manner) -> tuple[Doubles, list[Word]]:
    """Spelled lines' pitch, RMS and voicing logit, shaped (3, frames), and their words' starts."""
    rng = np.random.default_rng(manner.seed)
    reader = [READERS.index(manner.reader)]
    readings = (_run(model.predictor, **encode(line)._asdict(), reader=reader) for line in lines)
    outputs, carries = zip(*readings, strict=True)
    lengths_s, give, length_spread, *contours = np.hstack(outputs).squeeze(0).T.astype(np.float64)
    words = list(WORD.finditer("".join(lines)))
    word_of = np.repeat(np.arange(len(words)), [len(word[0]) for word in words])
    piper_s, person_s, _, slack = _understudied(model, lines)
    words_s = np.bincount(word_of, lengths_s)
    theirs_s = piper_s if manner.reader == "piper" else person_s
    agreed_s = words_s + UNDERSTUDY_SHARE * (theirs_s - words_s)
    noise = rng.standard_normal(len(words))[word_of]
    lengths_s *= (agreed_s / words_s)[word_of] * np.exp(manner.temperature * length_spread * noise)
    # The mark that ends a sentence stands for the pause before the next.
    pauses = np.cumsum([len(line) for line in lines])[:-1] - 1
    lengths_s[pauses], give[pauses] = SENTENCE_PAUSE_S, 0.0
    own_frames = max(1, round(lengths_s.sum() / FRAME_S))
    n_frames = round(manner.duration_s / FRAME_S) if manner.duration_s else own_frames
    total_s = manner.duration_s or n_frames * FRAME_S
    if manner.reader == "piper":
        shares, words_s = np.exp(slack - slack.max(0)), np.bincount(word_of, lengths_s)
        lengths_s *= (slackened(words_s, shares / shares.sum(0), total_s) / words_s)[word_of]
    lengths_s = fitted(lengths_s, give, total_s) * n_frames * FRAME_S / total_s
    starts_s = lengths_s.cumsum() - lengths_s
    centres_s = starts_s + lengths_s / 2
    centres_s[pauses] = starts_s[pauses]
    times_s = (np.arange(n_frames) + 0.5) * FRAME_S
    frames = np.array([np.interp(times_s, centres_s, each) for each in contours])
    # Noise is drawn at the reading's own pace, so that a seed keeps its tune at any length.
    wander = [resampled(each, n_frames) for each in _wander(rng, carries[0], own_frames)]
    frames[:2] += manner.temperature * frames[3:] * wander
    frames[1:3, np.isin(starts_s.searchsorted(times_s, "right") - 1, pauses)] = -np.inf
    return frames[:3], [Word(word[1], float(starts_s[word.start()])) for word in words]


def resampled(contour: Doubles, n_frames: int) -> Doubles:
    now, before = ((np.arange(count) + 0.5) / count for count in (n_frames, len(contour)))
    return np.interp(now, before, contour)


@cache
def open_model(folder: Path) -> Model:
    return Model(*(open_session(folder / name)[0] for name in (PREDICTOR_FILE, UNDERSTUDY_FILE)))


def _understudied(model: Model, lines: list[str]) -> list[Doubles]:
    """The understudies' mean outputs, each with a row for every word of the `lines`."""
    opinions = (_run(model.understudy, **encode(line, sounds_of)._asdict()) for line in lines)
    return [np.hstack(each)[0].astype(np.float64) for each in zip(*opinions, strict=True)]


def _run(network: onnxruntime.InferenceSession, **inputs: list[int]) -> list[Doubles]:
    return list(network.run(None, {name: np.array([row]) for name, row in inputs.items()}))


def _wander(rng: np.random.Generator, carry: Doubles, n_frames: int) -> Doubles:
    """Noise of unit variance, in which each frame correlates with the last by `carry`."""
    noise = rng.standard_normal((n_frames, len(carry)))
    for frame in range(1, n_frames):
        noise[frame] = carry * noise[frame - 1] + np.sqrt(1 - carry**2) * noise[frame]
    return noise.T


def _check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise LooperError(f"the {name} must be from {low:.10g} to {high:.10g}, not {value}")
