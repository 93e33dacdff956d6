"""Signal helpers at the training rate, where a frame is a whole number of samples near 16 kHz."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from looper.analysis.spectra import spectra
from looper.tracks import FRAME_RATE

HOP = 186
RATE = HOP * FRAME_RATE  # 16,021 Hz: recordings at 16 kHz pass for this rate
STEP = HOP // 2  # filters change twice per frame
FFT = 512
LEAD = 32  # room for a zero-phase filter to ring before its input
TOP_HZ = 7900.0


def bin_hz(device: torch.device) -> Tensor:
    return torch.fft.rfftfreq(FFT, 1 / RATE, device=device)


def hear(audio: Tensor, hop: int = HOP) -> Tensor:
    """(batch, samples) to the controller's spectra, one at every `hop` from the first sample."""
    return spectra(F.pad(audio, (3 * HOP, HOP)).unfold(-1, 4 * HOP, hop), torch)


def stretch(track: Tensor, factor: int) -> Tensor:
    """(batch, n) to (batch, (n - 1) * factor + 1), linearly."""
    size = (track.shape[-1] - 1) * factor + 1
    return F.interpolate(track[:, None], size, mode="linear", align_corners=True)[:, 0]


def sample(rows: Tensor, at: Tensor) -> Tensor:
    """Each row read between its entries: rows (..., n) at positions (..., m)."""
    at = at.clamp(0, rows.shape[-1] - 1.001)
    below, share = at.long(), at.frac()
    return rows.gather(-1, below) * (1 - share) + rows.gather(-1, below + 1) * share


def impulses(pitch_hz: Tensor) -> Tensor:
    """A band-limited pulse train with the spectral density of unit white noise, from frames."""
    hz = stretch(pitch_hz.double(), HOP)[:, :-1]
    half_phase = math.pi * ((hz / RATE).cumsum(-1).frac().clamp(1e-7, 1 - 1e-7))
    harmonics = (TOP_HZ / hz).floor()
    comb = torch.sin((2 * harmonics + 1) * half_phase) / (2 * torch.sin(half_phase)) - 0.5
    return (2 * (hz / RATE).sqrt() * comb).float()


def grains(audio: Tensor) -> Tensor:
    """Spectra (..., steps, bins) of overlapping grains, one at every STEP, with room to ring."""
    cut = F.pad(audio, (STEP, STEP)).unfold(-1, HOP, STEP)
    return torch.fft.rfft(F.pad(cut * torch.hann_window(HOP, device=audio.device), (LEAD, 0)), FFT)


def join(filtered: Tensor) -> Tensor:
    """The inverse of `grains`, for (batch, steps, bins)."""
    length = (filtered.shape[1] - 1) * STEP
    pieces = torch.fft.irfft(filtered, FFT).transpose(1, 2)
    audio = F.fold(pieces, (1, length + FFT), (1, FFT), stride=(1, STEP))
    return audio[:, 0, 0, STEP + LEAD : STEP + LEAD + length]
