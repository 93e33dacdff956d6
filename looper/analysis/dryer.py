"""Taking a room's echo and noise out of a finished take's spectra, before the controller hears."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from looper.analysis import spectra
from looper.analysis.sessions import open_session
from looper.tracks import Floats

FILE_NAME = "dryer.onnx"
GROUP = 8  # the network takes a multiple of this many frames
STRETCH = 768  # frames in which it takes the room to be the same
MARGIN = 48  # frames that it hears to either side
CUT = 2  # a take's last frames hear its end, which would pass for the end of a sound

BAND_EDGES_HZ = (170, 860, 2070, 4130, 7320)
FALL_FRAMES = 3
DRY_FALL_DB = 15.0
LOPSIDED = 1.1  # legato singing has no steep falls either, but its rises are no steeper


def _steep_fall_db(heard: Floats) -> float:
    """How far a take's sounds die away in 35 ms, at their steepest."""
    edges = np.rint(np.divide(BAND_EDGES_HZ, spectra.QUICK_BIN_HZ)).astype(int)
    quick = heard[:, spectra.FINE_BINS + spectra.MIDDLE_BINS :]
    bands = np.add.reduceat(quick[:, : edges[-1]], edges[:-1], axis=1) + 1e-20
    before, after = bands[:-FALL_FRAMES], bands[FALL_FRAMES:]
    power = before.sum(axis=1, dtype=np.float64)
    sounding = power * power.sum() > 0.003 * (power @ power)
    if not sounding.any():
        return 0.0
    return float(10 * np.log10(np.percentile((before / after)[sounding], 95, axis=0)).mean())


def is_roomy(heard: Floats) -> bool:
    """Whether sounds that start sharply fail to end so. Echo and noise both fill in their ends."""
    fall_db = _steep_fall_db(heard)
    return 0 < fall_db < DRY_FALL_DB and _steep_fall_db(heard[::-1]) > LOPSIDED * fall_db


class Dryer:
    def __init__(self, path: Path) -> None:
        self._session, self.digest = open_session(path)

    def dried(self, heard: Floats) -> Floats:
        """(frames, spectra.WIDTH), as they might have been in a dry and quiet room."""
        dry, whole = np.empty_like(heard), heard[:-CUT]
        edges = np.linspace(0, len(whole), 2 + len(whole) // STRETCH, dtype=int)
        for begin, end in pairwise(edges):
            first = max(0, begin - MARGIN)
            around = whole[first : end + MARGIN]
            around = np.pad(around, ((0, -len(around) % GROUP), (0, 0)), "symmetric")
            (out,) = self._session.run(None, {"spectra": around[None]})
            dry[begin:end] = out[0, begin - first : end - first]
        dry[-CUT:] = heard[-CUT:] * (dry[-CUT - 1] / (whole[-1] + 1e-30))
        return dry
