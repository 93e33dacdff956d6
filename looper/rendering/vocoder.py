"""A mouth that filters another sound in place of the throat."""

import numpy as np
from numpy.typing import ArrayLike

from looper.analysis.framing import BandPass
from looper.errors import LooperError
from looper.rendering.loudness import amplify
from looper.synth.power import source_powers
from looper.synth.trombone import Trombone, limited, playable
from looper.tracks import COLUMN, FRAME_RATE, HOP, REST, Floats

_PULSE, _WALL = COLUMN["pulse"], COLUMN["wall"]
_NOISES = [COLUMN[name] for name in ("breath", "whisper", "hiss", "lip_hiss")]

_RUMBLE_HZ = 20.0
_LOUDEST = 1e4
_QUIETEST = 0.002**2  # a carrier with less power than this is not turned up to match
_FULL = 0.25  # of its recent peak power, above which the carrier counts as fully there
_MOST_WALL = 0.997  # broad formants still find the few partials of a thin carrier
_CARRIER_LEVEL = 0.05  # well below the pulse's, so that no resonance reaches the limiter
_MOST_GAIN = 100.0
_RAMP = np.arange(1, HOP + 1, dtype=np.float32) / HOP


def _kept(seconds: float) -> float:
    """What a frame leaves of something that halves in this time."""
    return 0.5 ** (1 / (seconds * FRAME_RATE))


_PEAK_KEPT, _ENVELOPE_KEPT, _BALANCE_KEPT = _kept(3), _kept(0.03), _kept(0.02)


class Vocoder:
    """Plays like a `Trombone`, about as loud as the voice was, whatever the carrier's level.

    The carrier keeps its timbre and its short-term dynamics. The voice's own consonants sound
    while the carrier does.
    """

    def __init__(self, frame: ArrayLike = REST, *, seed: int = 0) -> None:
        start = playable(frame)
        amplify(start, 0.0)
        self._tone, self._noise = Trombone(start), Trombone(start, seed=seed)
        self._rumble = BandPass(_RUMBLE_HZ)
        self._peak, self._envelope = _QUIETEST, 0.0
        self._wanted = self._got = self._last_wanted = self._gain = 0.0

    def play(self, frames: ArrayLike, carrier: ArrayLike) -> Floats:
        """HOP samples for each of `frames`, (k, len(NAMES)), from as many of the carrier."""
        noise, samples = playable(frames), np.asarray(carrier, np.float32)
        if samples.shape != (len(noise) * HOP,):
            raise LooperError(f"the carrier needs {HOP} samples for each frame")
        samples = np.where(np.abs(samples) < _LOUDEST, samples, 0)
        blocks = self._rumble(samples).reshape(-1, HOP)
        scales, presence = self._follow(_power(blocks))

        tone = noise.copy()
        wanted = presence * tone[:, _PULSE] ** 2 * source_powers(tone, hisses=False)[0]
        tone[:, _NOISES] = 0
        tone[:, _WALL] = np.minimum(tone[:, _WALL], _MOST_WALL)
        noise[:, _PULSE] = 0
        amplify(noise, np.sqrt(np.minimum(4 * presence, 1)))

        heard = self._tone.play(tone, _ramped(blocks, scales)).reshape(-1, HOP)
        heard = _ramped(heard, self._balance(wanted, _power(heard)))
        return limited(heard.ravel() + self._noise.play(noise))

    def _follow(self, powers: Floats) -> tuple[Floats, Floats]:
        """Gains that bring the carrier's recent peak to one level, and its share of that peak."""
        peaks, shares = [self._peak], []
        for power in powers.tolist():
            self._envelope = max(power, self._envelope * _ENVELOPE_KEPT)
            self._peak = max(self._envelope, self._peak * _PEAK_KEPT, _QUIETEST)
            peaks.append(self._peak)
            shares.append(min(self._envelope / self._peak / _FULL, 1))
        return (_CARRIER_LEVEL / np.sqrt(peaks)).astype(np.float32), np.array(shares, np.float32)

    def _balance(self, wanted: Floats, got: Floats) -> Floats:
        """The gain, at each frame and the one before the first, that gives the wanted power."""
        gains = [self._gain]
        for wanted_now, got_now in zip(wanted.tolist(), got.tolist(), strict=True):
            self._wanted = self._wanted * _BALANCE_KEPT + (self._last_wanted + wanted_now) / 2
            self._got = self._got * _BALANCE_KEPT + got_now
            self._last_wanted = wanted_now
            gains.append(min((self._wanted / (self._got + 1e-12)) ** 0.5, _MOST_GAIN))
        self._gain = gains[-1]
        return np.array(gains, np.float32)


def _ramped(blocks: Floats, gains: Floats) -> Floats:
    """Each block under a gain that moves to the next of `gains`. A steep fall is made at once."""
    start = np.minimum(gains[:-1], 2 * gains[1:])
    ramps = start[:, None] + (gains[1:] - start)[:, None] * _RAMP
    return np.multiply(blocks, ramps, dtype=np.float32)


def _power(blocks: Floats) -> Floats:
    return np.mean(np.square(blocks), axis=1).astype(np.float32)
