"""Song made from speech, since the training recordings have none.

A small vocoder keeps an excerpt's spectral envelope, holds its voiced sounds, and sets them to
a random tune anywhere from bass to soprano. It also retunes speech that the controller hears
unchanged, so that formants cannot hide between the harmonics until a pattern moves them.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from looper.analysis import spectra
from looper.tracks import FRAME_RATE
from models.controller import signals
from models.controller.corpus import Batch, chance, log_uniform, uniform
from models.controller.signals import sample, stretch

PITCH_RANGE_HZ = (55.0, 1100.0)
SUNG_SHARE, RETUNED_SHARE = 0.12, 0.25


def _tune(first_hz: Tensor, like: Tensor) -> Tensor:
    steps = torch.randn_like(like).mul(3).round() * (torch.rand_like(like) < 0.025)
    gliding = F.avg_pool1d(F.pad(steps.cumsum(-1), (6, 0))[:, None], 7, 1)[:, 0]
    seconds = torch.arange(like.shape[1], device=like.device) / FRAME_RATE
    depth = uniform(0, 1.2, like) * chance(0.6, like)
    vibrato = depth * torch.sin(2 * math.pi * uniform(4.5, 7, like) * seconds)
    semitones = gliding + vibrato + 0.04 * torch.randn_like(like)
    return (first_hz * torch.exp2(semitones / 12)).clamp(*PITCH_RANGE_HZ)


def _envelopes(speech: Batch) -> Tensor:
    """(batch, frames, bins): amplitudes, with the power averaged over one harmonic's width."""
    power = signals.hear(speech.wanted)[..., spectra.FINE_BINS :][..., : spectra.MIDDLE_BINS]
    total = F.pad(power.double().cumsum(-1), (1, 0))
    pitch_hz = speech.pitch_hz[..., None].clamp(90, 350)
    centre = signals.bin_hz(power.device).maximum(pitch_hz) / spectra.MIDDLE_BIN_HZ + 0.5
    width = pitch_hz / spectra.MIDDLE_BIN_HZ
    mean = (sample(total, centre + width / 2) - sample(total, centre - width / 2)) / width
    return (mean.relu() * spectra.MIDDLE_BINS).sqrt().float()


def with_song(speech: Batch, share: float = SUNG_SHARE) -> Batch:
    """The batch with some excerpts sung, and some wanted at another pitch."""
    like = speech.pitch_hz
    sung = chance(share, like)
    vocoded = sung | chance(RETUNED_SHARE, like)
    frames = like.shape[1]
    loud = signals.hear(speech.wanted)[..., : spectra.FINE_BINS].sum(-1) > 1e-3
    holds = torch.where(speech.voiced & loud & sung, log_uniform(1.2, 30, like), 1.0)
    ends = holds.cumsum(-1)
    time = torch.arange(frames, device=like.device).expand_as(like) + 0.5
    source = torch.searchsorted(ends, time.contiguous()).clamp(max=frames - 1)
    place = source + 0.5 - (ends.gather(1, source) - time) / holds.gather(1, source)

    envelopes = _envelopes(speech).transpose(1, 2)
    at = stretch(place, 2)[:, None].expand(-1, envelopes.shape[1], -1)
    envelopes = sample(envelopes, at).transpose(1, 2)
    voiced = speech.voiced.gather(1, source)
    tune_hz = _tune(torch.where(sung, log_uniform(70, 900, like), log_uniform(90, 200, like)), like)
    hz = signals.bin_hz(like.device)
    breathy_above = log_uniform(3000, 30_000, like)[..., None]
    periodic = stretch(voiced.float(), 2)[..., None] / (1 + (hz / breathy_above) ** 3)
    train = signals.impulses(tune_hz)
    pulses, noise = signals.grains(torch.stack([train, torch.randn_like(train)]))
    audio = signals.join(envelopes * (periodic.sqrt() * pulses + (1 - periodic).sqrt() * noise))
    audio = audio * (speech.wanted.std(-1, keepdim=True) / (audio.std(-1, keepdim=True) + 1e-6))
    return Batch(
        heard=torch.where(sung, audio, speech.heard),
        wanted=torch.where(vocoded, audio, speech.wanted),
        words=torch.where(sung, audio, speech.wanted),
        pitch_hz=torch.where(sung, tune_hz, speech.pitch_hz),
        tune_hz=torch.where(vocoded, tune_hz, speech.pitch_hz),
        voiced=voiced,
        phones=speech.phones.gather(1, source),
    )
