"""Losses that make the mouth mean something: smooth, near rest, and closing where ours do."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from looper.tracks import BULGE_CENTRES
from models.controller import phones
from models.controller.network import GAINS, OUTPUTS, REST_LOGITS, WIDTH, Prediction

# How strongly each output is held still, and drawn to rest. Gains have to jump.
STIFFNESS = {**dict.fromkeys(GAINS, 0.1), "tract_rate": 8.0, "lips": 0.5, "tip_opening": 0.5}
RESTFULNESS = {**dict.fromkeys(GAINS, 0.0), **dict.fromkeys(BULGE_CENTRES, 2.0)}
STRAINED_LOGIT = 3.0  # beyond this a sigmoid is nearly flat
LOUD_GAIN = 2.5  # a source forced through a closed mouth pops when the mouth opens

ORAL = [p for p in phones.PHONES[1:] if p not in phones.NASALS]
OPEN_LIPS = [*phones.VOWELS, *phones.TONGUE_CLOSURES, "DH", "HH", "L", "S", "SH", "TH", "Y", "Z"]


def _logit(name: str, value: float) -> float:
    low, high, _ = OUTPUTS[name]
    return math.log((value - low) / (high - value))


class Gesture(NamedTuple):
    """A track must be above, or else below, a value during part of each of some phones."""

    weight: float
    track: str
    phones: list[str]
    above: bool
    value: float
    during: tuple[float, float] = (0.2, 0.8)  # labels are a frame or two out at the edges


CLOSURE = (0.15, 0.65)  # the rest of a plosive is its burst
GESTURES = [
    Gesture(2.2, "lips", phones.LIP_CLOSURES, False, 0.75 * phones.CLOSED, CLOSURE),
    Gesture(0.2, "tip_opening", phones.TONGUE_CLOSURES, False, phones.CLOSED, CLOSURE),
    Gesture(0.6, "velum", phones.NASALS, True, 2 * phones.VELUM_OPEN),
    Gesture(1.5, "lips", OPEN_LIPS, True, 2 * phones.CLOSED),
    Gesture(0.5, "tip_opening", phones.VOWELS, True, 2 * phones.CLOSED),
    Gesture(1.2, "velum", ORAL, False, 0.4 * phones.VELUM_OPEN),
]


def _progress(labels: Tensor) -> Tensor:
    """How far through its phone each frame is, from 0 to 1."""
    phone = F.pad(labels[:, 1:] != labels[:, :-1], (1, 0)).cumsum(-1)
    first, end = (torch.searchsorted(phone, phone, right=right) for right in (False, True))
    return (torch.arange(labels.shape[1], device=labels.device) + 0.5 - first) / (end - first)


class Articulation(nn.Module):
    stiffness: Tensor
    restfulness: Tensor
    rest: Tensor
    members: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.recognise = nn.Linear(WIDTH, len(phones.PHONES))
        members = [[p in gesture.phones for p in phones.PHONES] for gesture in GESTURES]
        self.register_buffer("members", torch.tensor(members))
        self.register_buffer("stiffness", torch.tensor([STIFFNESS.get(n, 1.0) for n in OUTPUTS]))
        self.register_buffer(
            "restfulness", torch.tensor([RESTFULNESS.get(n, 1.0) for n in OUTPUTS])
        )
        self.register_buffer("rest", REST_LOGITS.sigmoid())

    def _gestures(self, logits: Tensor, labels: Tensor) -> Tensor:
        by_name = dict(zip(OUTPUTS, logits.unbind(-1), strict=True))
        progress = _progress(labels)
        total = logits.new_zeros(())
        for members, gesture in zip(self.members, GESTURES, strict=True):
            weight, track, _, above, value, (begin, end) = gesture
            short = (_logit(track, value) - by_name[track]) * (1 if above else -1)
            counted = members[labels] & (progress > begin) & (progress < end)
            total = total + weight * (short.relu() * counted).sum() / (counted.sum() + 5)
        return total

    def labelled(self, prediction: Prediction, labels: Tensor) -> dict[str, Tensor]:
        """The losses that need to know the phones."""
        heard = F.cross_entropy(self.recognise(prediction.hidden).mT, labels, reduction="none")
        return {
            "gestures": self._gestures(prediction.logits, labels),
            "phones": (heard * (labels > 0)).mean(),
        }

    def forward(self, prediction: Prediction, labels: Tensor) -> dict[str, Tensor]:
        logits = prediction.logits
        place = logits.sigmoid()
        gains = (prediction.tracks[..., : len(GAINS)] / prediction.level).log()
        strain = (logits.abs() - STRAINED_LOGIT).relu().square().mean()
        return {
            **self.labelled(prediction, labels),
            "smoothness": (place.diff(dim=1).abs() * self.stiffness).mean(),
            "acceleration": (place.diff(2, dim=1).abs() * self.stiffness).mean(),
            "rest": ((place - self.rest).square() * self.restfulness).mean(),
            "strain": strain + (gains - LOUD_GAIN).relu().square().mean(),
        }
