"""Causal analysis. A whole take goes through the same `Listener` as a live microphone does."""

import numpy as np

from looper.analysis.controllers import shipped
from looper.analysis.framing import BandPass, Framer
from looper.analysis.loudness import Leveller
from looper.analysis.network import Network
from looper.analysis.pitch import Lattice, PitchTracker
from looper.analysis.spectra import spectra
from looper.tracks import COLUMN, Floats

RUMBLE_HZ = 20.0
LOUDEST = 1e4  # no microphone gets here, and squares of it stay finite


class Listener:
    """Hears 44.1 kHz audio as spectra, and leaves the choice of pitch open."""

    def __init__(self) -> None:
        self.pitch = PitchTracker()
        self._rumble = BandPass(RUMBLE_HZ)
        self._framer = Framer()

    def push(self, samples: Floats) -> tuple[Floats, Lattice]:
        samples = self._rumble(samples)
        return spectra(self._framer.push(samples)), self.pitch.push(samples)


class Analyser:
    """Tracks of a live voice. Any split of the stream into blocks gives the same frames.

    Frame i describes sample i * HOP, and is ready as soon as HOP more samples have come.
    """

    def __init__(self, network: Network | None = None) -> None:
        self._network = network or shipped()
        self._state = self._network.silence()
        self._listener = Listener()
        self._leveller = Leveller()

    def push(self, samples: Floats) -> Floats:
        """Mono samples at 44.1 kHz to the frames that they complete: (k, len(NAMES))."""
        samples = np.asarray(samples, np.float32)
        heard, lattice = self._listener.push(np.where(np.abs(samples) < LOUDEST, samples, 0))
        frames, self._state = self._network.predict(heard, self._state)
        pitch = self._listener.pitch.guess(lattice)
        frames[:, COLUMN["pitch_hz"]], frames[:, COLUMN["voicing"]] = pitch
        return self._leveller(frames)
