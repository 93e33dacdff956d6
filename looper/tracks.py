"""Parameter tracks: what analysis produces, the store keeps and the synthesiser plays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

SAMPLE_RATE = 44_100
HOP = 512
FRAME_RATE = SAMPLE_RATE / HOP

Floats = NDArray[np.float32]


class Range(NamedTuple):
    """The values that a track may take, and the one that it has when nothing sets it."""

    low: float
    high: float
    rest: float


# Before the pinches, diameter j is multiplied by exp(sum(value * exp(-((j - centre) / 4) ** 2))).
BULGE_CENTRES = {
    "larynx": 2.0,
    "epiglottis": 6.5,
    "throat": 11.0,
    "root": 15.5,
    "palate": 20.0,
    "dome": 27.0,
    "ridge": 34.0,
    "jaw": 42.0,
}

RANGES = {
    # The source. Gains are linear.
    "pitch_hz": Range(20.0, 4000.0, 130.0),  # bridged across unvoiced frames
    "pulse": Range(0.0, 30.0, 0.0),  # gain of the Liljencrants-Fant pulse
    "rd": Range(0.3, 2.7, 1.2),  # the pulse's shape: pressed to lax
    "breath": Range(0.0, 30.0, 0.0),  # gain of band-passed noise at the glottis
    "whisper": Range(0.0, 30.0, 0.0),  # gain of that noise, made as dull as the pulse
    "hiss": Range(0.0, 30.0, 0.0),  # gain of noise at the tongue tip
    "lip_hiss": Range(0.0, 30.0, 0.0),  # gain of noise at the lips
    "dullness": Range(0.0, 0.95, 0.0),  # pole of the one-pole low-pass on both hisses
    "turbulence": Range(0.0, 10.0, 0.0),  # Pink Trombone's own noise at narrow pinches
    "ripple": Range(0.0, 2.0, 0.0),  # how far each pulse swells breath and turbulence
    # The mouth, in Pink Trombone's units.
    "tongue": Range(10.0, 35.0, 20.0),
    "tongue_opening": Range(1.5, 3.5, 2.4),
    "tip": Range(22.0, 39.0, 33.0),
    "tip_opening": Range(-2.0, 3.0, 3.0),
    "lips": Range(0.0, 3.0, 3.0),
    "velum": Range(0.01, 0.6, 0.01),
    **{name: Range(-0.8, 0.8, 0.0) for name in BULGE_CENTRES},
    "tract_rate": Range(0.5, 2.0, 1.0),  # above 1 the tract is shorter, and formants rise
    "wall": Range(0.98, 0.9995, 0.999),  # what the mouth's waves keep at each step
    "glottis": Range(0.0, 0.95, 0.75),  # reflection at the glottis
    # What was heard in the recording. The synthesiser reads neither.
    "level": Range(0.0, 30.0, 0.0),  # RMS, on the scale of the rendered audio
    "voicing": Range(0.0, 1.0, 0.0),  # above 0.5 where the pitch was heard, not bridged
}
NAMES = tuple(RANGES)
COLUMN = {name: index for index, name in enumerate(NAMES)}
LOW, HIGH, REST = np.array(list(RANGES.values()), dtype=np.float32).T.copy()


def frame_count(n_samples: int) -> int:
    """Frame i stands at sample i * HOP, and the last one at or past the end."""
    return -(-n_samples // HOP) + 1


@dataclass(frozen=True, eq=False)
class Tracks:
    """A voice as parameters, interpolated linearly between frames.

    `values` has the shape (frames, len(NAMES)) and describes `n_samples` of audio at SAMPLE_RATE.
    `vowels_s` holds the times of the vowels where they are known, as they are for typed text.
    """

    values: Floats
    n_samples: int
    vowels_s: tuple[float, ...] = ()

    @classmethod
    def from_columns(cls, columns: Mapping[str, ArrayLike], n_samples: int) -> Self:
        """Tracks that are at rest but for `columns`, each a number or one value per frame."""
        return cls(np.tile(REST, (frame_count(n_samples), 1)), n_samples).replace(**columns)

    def replace(self, **columns: ArrayLike) -> Self:
        """A copy with some tracks set, each to a number or to one value per frame."""
        values = self.values.copy()
        for name, column in columns.items():
            values[:, COLUMN[name]] = column
        return type(self)(values, self.n_samples, self.vowels_s)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, COLUMN[name]]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def duration_s(self) -> float:
        return self.n_samples / SAMPLE_RATE
