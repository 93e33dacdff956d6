"""A take: an analysed recording, which never changes."""

import secrets
from dataclasses import dataclass, field

import numpy as np

from looper.room.arrangement import Cut
from looper.tracks import HOP, SAMPLE_RATE, Floats, Tracks, frame_count


@dataclass(frozen=True, kw_only=True)
class TakeInfo:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    cycles: float
    n_samples: int
    model: str
    author: str = ""
    text: str | None = None

    def duration_s(self, cycles: float) -> float:
        """How long that many cycles of it took to sing."""
        return self.n_samples / SAMPLE_RATE * cycles / self.cycles


@dataclass(frozen=True)
class Take:
    info: TakeInfo
    tracks: Tracks

    def cut_tracks(self, cuts: tuple[Cut, ...]) -> Tracks:
        if not cuts:
            return self.tracks
        lengths = [self.info.n_samples, *(self._samples(cut.cycles) for cut in cuts)]
        steps = [(self._samples(cut.start), *lengths[i : i + 2]) for i, cut in enumerate(cuts)]
        at = np.arange(frame_count(lengths[-1])) * HOP
        for start, before, _ in reversed(steps):
            at = (at + start) % before
        vowels = [round(time_s * SAMPLE_RATE) for time_s in self.tracks.vowels_s]
        for start, before, after in steps:
            vowels = sorted(x for v in vowels for x in range((v - start) % before, after, before))
        frames = np.arange(len(self.tracks))
        columns = [np.interp(at / HOP, frames, column) for column in self.tracks.values.T]
        values = np.stack(columns, axis=1, dtype=np.float32)
        return Tracks(values, lengths[-1], tuple(vowel / SAMPLE_RATE for vowel in vowels))

    def cut_audio(self, audio: Floats, cuts: tuple[Cut, ...]) -> Floats:
        """The stretch of the recording that `cut_tracks` describes."""
        for cut in cuts:
            audio = np.resize(np.roll(audio, -self._samples(cut.start)), self._samples(cut.cycles))
        return audio

    def _samples(self, cycles: float) -> int:
        return int(np.ceil(self.info.n_samples * cycles / self.info.cycles - 1e-6))
