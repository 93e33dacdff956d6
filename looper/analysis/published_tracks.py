"""Samuel's own seven controls and pitch, as our tracks."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from looper.tracks import HOP, Tracks, frame_count

# In the order of the published network's head.
SAMUEL_NAMES = (
    "voiceness",
    "intensity",
    "tongueIndex",
    "tongueDiameter",
    "constrictionIndex",
    "constrictionDiameter",
    "lipDiameter",
)


def from_samuel(params: Mapping[str, ArrayLike], n_samples: int, hop: int = HOP) -> Tracks:
    """`params` holds "frequency" and each of SAMUEL_NAMES, with a value every `hop` samples."""
    at = np.arange(frame_count(n_samples)) * HOP / hop
    given = (np.atleast_1d(params[name]) for name in ("frequency", *SAMUEL_NAMES))
    pitch_hz, voiceness, intensity, tongue, tongue_opening, tip, tip_opening, lips = (
        np.interp(at, np.arange(len(values)), values) for values in given
    )
    tension = voiceness + (3 - voiceness) * (1 - intensity)
    # Samuel's noise is scaled by steady + 0.2 max(0, sin 2 pi p). Where that dips through zero,
    # which our tracks cannot say, a level scale of the same power stands in.
    steady = 0.1 + 3 * (1 - tension * intensity)
    ripples = steady > 0.0999
    turbulence = np.where(ripples, steady, np.sqrt(steady**2 + 0.4 / np.pi * steady + 0.01))
    columns = {
        "pitch_hz": pitch_hz,
        "pulse": intensity**2 * np.maximum(voiceness, 1e-6) ** 0.25,
        "rd": np.clip(3 * (1 - tension), 0.5, 2.7),
        "breath": 0.2 * intensity**3 * abs(1 - np.sqrt(tension)) * turbulence,
        "turbulence": turbulence,
        "ripple": np.where(ripples, 0.2 / turbulence, 0),
        "tongue": tongue,
        "tongue_opening": tongue_opening,
        "tip": tip,
        "tip_opening": tip_opening,
        "lips": lips,
        "velum": np.where(tip_opening < -0.8, 0.4, 0.01),
    }
    return Tracks.from_columns(columns, n_samples)
