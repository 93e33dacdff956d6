"""Microphones and rooms: what comes between a voice and the controller."""

import math

import torch
from torch import Tensor

from looper.analysis import spectra
from models.controller import signals
from models.controller.corpus import LEVEL, Batch, chance, log_uniform, uniform
from models.controller.signals import HOP, RATE, stretch

ECHO_SAMPLES = 12_000
USUAL_AIR = -1.2  # log of the power above 8 kHz over that just below, where it was not recorded


def _colour(hz: Tensor, like: Tensor, spread: float) -> Tensor:
    """A smooth random frequency response for each row of `like`."""
    ripples = torch.arange(1, 7, device=hz.device)[:, None]
    shapes = torch.cos(math.pi * ripples * torch.log1p(hz / 300) / math.log1p(RATE / 600))
    return (spread * torch.randn(len(like), 6, device=hz.device) @ (shapes / ripples.sqrt())).exp()


def _echo(like: Tensor, size: int, share: float) -> Tensor:
    """The spectrum of a direct sound and a decaying tail, with unit energy."""
    seconds = torch.arange(ECHO_SAMPLES, device=like.device) / RATE
    decay = torch.exp(-6.9 * seconds / uniform(0.15, 0.8, like))
    tail = torch.randn_like(decay) * decay * (seconds > uniform(0, 0.015, like))
    strength = log_uniform(0.15, 2.5, like) * chance(share, like)
    spectrum = 1 + strength * torch.fft.rfft(tail / tail.norm(dim=-1, keepdim=True), size)
    return spectrum / (1 + strength**2).sqrt()


def _noise(hz: Tensor, like: Tensor) -> Tensor:
    """Hiss or rumble, sometimes with mains hum, at an RMS of 1."""
    slope = (hz + 40) ** -uniform(-0.2, 1.1, like).relu() * _colour(hz, like, 0.25)
    noise = torch.fft.irfft(slope * torch.randn_like(slope, dtype=torch.cfloat))[:, : like.shape[1]]
    turns = uniform(49, 61, like) * torch.arange(like.shape[1], device=hz.device) / RATE
    hum = sum(uniform(0, 1, like) * torch.sin(2 * math.pi * k * turns) for k in (1, 2, 3))
    noise = noise / noise.std(-1, keepdim=True) + hum * chance(0.15, like)
    return noise / noise.std(-1, keepdim=True)


def in_rooms(batch: Batch, share: float = 0.45) -> Batch:
    """The batch through random microphones, with echo and noise on a share of what is heard."""
    like = batch.heard
    length, frames = like.shape[1], batch.phones.shape[1]
    size = 2 ** math.ceil(math.log2(length + ECHO_SAMPLES))
    hz = torch.fft.rfftfreq(size, 1 / RATE, device=like.device)

    # Some takes start late, and a few never do.
    start = (uniform(0, 0.5, like) * chance(0.15, like) + chance(0.02, like)) * frames
    started = torch.arange(frames, device=like.device) > start - 1
    fade = stretch(started.float(), HOP)[:, :-1]
    microphone = _colour(hz, like, 0.2)
    heard = torch.fft.rfft(batch.heard * fade, size) * microphone * _echo(like, size, share)
    clean = torch.fft.rfft(torch.stack([batch.wanted, batch.words]) * fade, size) * microphone
    wanted, words = torch.fft.irfft(clean)[..., :length]
    noisy = chance(share, like) | (start > frames - 1)
    noise = _noise(hz, like) * LEVEL * log_uniform(0.01, 0.25, like) * noisy
    return batch._replace(
        heard=torch.fft.irfft(heard)[:, :length] + noise,
        wanted=wanted,
        words=words,
        voiced=batch.voiced & started,
        phones=batch.phones * started,
    )


def with_air(batch: Batch) -> tuple[Tensor, Tensor]:
    """The spectra that the controller hears, and those of what it should say.

    The recordings stop at 8 kHz. Half are given a made-up air, so that the controller learns to
    follow a full-band microphone. For the rest it has to supply the usual amount.
    """
    heard, wanted = signals.hear(batch.heard), signals.hear(batch.wanted)
    like = batch.pitch_hz
    wander = stretch(torch.randn_like(like), 8)[:, : like.shape[1]]
    full_band = chance(0.5, like)
    ratio = (USUAL_AIR + (uniform(-1.5, 1.5, like) + wander) * full_band).exp()
    band = spectra.middle_bins(spectra.SIBILANCE_HZ)
    for each in heard, wanted:
        each[..., -1] = ratio * each[..., spectra.FINE_BINS :][..., band].mean(-1)
    heard[..., -1] *= full_band * (0.2 * torch.randn_like(like)).exp()
    return heard, wanted
