"""The training recordings, end to end in memory, and random excerpts of them."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from torch import Tensor
from torch.nn import functional as F

from models.controller.signals import HOP, sample

LEVEL = 0.1
SPEEDS = (0.88, 1.22)  # playing faster or slower makes a new speaker of an old one


class Batch(NamedTuple):
    """Audio is (batch, (frames - 1) * HOP); labels are (batch, frames)."""

    heard: Tensor  # what the controller is given
    wanted: Tensor  # what it should say
    words: Tensor  # the same, before any retuning
    pitch_hz: Tensor  # of what is heard
    tune_hz: Tensor  # of what is wanted
    voiced: Tensor
    phones: Tensor


def uniform(low: float, high: float, like: Tensor) -> Tensor:
    """One number for each row of `like`: (batch, 1)."""
    return low + (high - low) * torch.rand(len(like), 1, device=like.device)


def log_uniform(low: float, high: float, like: Tensor) -> Tensor:
    return uniform(math.log(low), math.log(high), like).exp()


def chance(probability: float, like: Tensor) -> Tensor:
    return uniform(0, 1, like) < probability


def without_room(audio: Tensor) -> Tensor:
    """A recording less the spectrum of its quietest tenth, with silence in its pauses."""
    window = torch.hann_window(512, device=audio.device)
    spectrum = torch.stft(audio, 512, 128, window=window, return_complex=True)
    power = spectrum.abs().square()
    total = power[4:].sum(0)
    room = power[:, total.argsort()[: len(total) // 10 + 1]].mean(1, keepdim=True)
    smooth = F.avg_pool2d(power[None], 5, 1, 2, count_include_pad=False)[0]
    above = (1 - 1.5 * room / (smooth + 1e-20)).relu()
    gate = ((above[4:].mean(0) - 0.1) / 0.15).clamp(0, 1)
    return torch.istft(spectrum * above.sqrt() * gate, 512, 128, window=window, length=len(audio))


def _versions(path: Path) -> Tensor:
    """(2, samples): as recorded, and without the room."""
    read, _ = soundfile.read(path, dtype="float32")
    audio = torch.tensor(read[: len(read) // HOP * HOP])
    audio = (audio - audio.mean()) * (LEVEL / audio.std())
    return torch.stack([audio, without_room(audio)]).half()


class Corpus:
    def __init__(self, folder: Path, labels: Path, device: torch.device) -> None:
        with np.load(labels) as table:
            files = list(table["files"])
            lengths, weights, pitch_hz, self.voiced, phones = (
                torch.tensor(table[name], device=device)
                for name in ("lengths", "weights", "pitch_hz", "voiced", "phones")
            )
        self.pitch_hz, self.phones = pitch_hz.float(), phones.long()
        self.lengths, self.starts = lengths, lengths.cumsum(0) - lengths
        self.shares = (weights.cumsum(0) / weights.sum()).float()[:-1]
        with ThreadPoolExecutor() as pool:
            versions = list(pool.map(_versions, (folder / file for file in files)))
        self.audio = torch.cat(versions, 1).to(device)

    def draw(self, count: int, frames: int) -> Batch:
        chosen = torch.searchsorted(self.shares, torch.rand(count, 1, device=self.shares.device))
        speed = torch.where(chance(0.3, chosen), 1.0, log_uniform(*SPEEDS, chosen))
        hops = ((frames - 1) * speed).round()
        speed = hops / (frames - 1)
        reach = math.ceil(frames * SPEEDS[1]) + 1
        spare = (self.lengths[chosen] - frames * speed).relu()
        first = self.starts[chosen] + (spare * uniform(0, 1, chosen)).long()
        first = first.clamp(1, len(self.phones) - reach - 1)

        at = torch.arange(frames, device=chosen.device) * speed
        nearest = first + at.round().long()
        excerpt = self.pitch_hz[first + torch.arange(reach, device=at.device)]
        spans = (HOP * torch.cat([first, first + hops.long()], 1)).tolist()
        cuts = [_resampled(self.audio[:, begin:end], (frames - 1) * HOP) for begin, end in spans]
        heard, wanted = torch.stack(cuts, 1)
        pitch_hz = sample(excerpt, at) * speed
        voiced, phones = self.voiced[nearest], self.phones[nearest]
        return Batch(heard, wanted, wanted, pitch_hz, pitch_hz, voiced, phones)


def _resampled(audio: Tensor, length: int) -> Tensor:
    return torch.fft.irfft(torch.fft.rfft(audio.float(), norm="forward"), length, norm="forward")
