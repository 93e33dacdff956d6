"""Losses that make the mouth mean something: smooth, near rest, and closing where ours do."""

import math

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


# (weight, track, phones, whether it must be above the value or else below, value)
SOMETIME = [
    (1.0, "lips", phones.LIP_CLOSURES, False, 0.8 * phones.CLOSED),
    (0.3, "tip_opening", phones.TONGUE_CLOSURES, False, phones.CLOSED),
    (0.7, "velum", phones.NASALS, True, 2 * phones.VELUM_OPEN),
]
THROUGHOUT = [
    (1.5, "lips", OPEN_LIPS, True, 2 * phones.CLOSED),
    (0.7, "tip_opening", phones.VOWELS, True, 2 * phones.CLOSED),
    (1.5, "velum", ORAL, False, 0.4 * phones.VELUM_OPEN),
]


class Articulation(nn.Module):
    stiffness: Tensor
    restfulness: Tensor
    rest: Tensor
    members: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.recognise = nn.Linear(WIDTH, len(phones.PHONES))
        members = [[p in rule[2] for p in phones.PHONES] for rule in SOMETIME + THROUGHOUT]
        self.register_buffer("members", torch.tensor(members))
        self.register_buffer("stiffness", torch.tensor([STIFFNESS.get(n, 1.0) for n in OUTPUTS]))
        self.register_buffer(
            "restfulness", torch.tensor([RESTFULNESS.get(n, 1.0) for n in OUTPUTS])
        )
        self.register_buffer("rest", REST_LOGITS.sigmoid())

    def _gestures(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Labels are a frame or two out, so a gesture may come anywhere within its phone."""
        by_name = dict(zip(OUTPUTS, logits.unbind(-1), strict=True))
        changes = F.pad(labels[:, 1:] != labels[:, :-1], (1, 0))
        segment = changes.cumsum(-1)
        inner = ~(changes | changes.roll(-1, -1))
        total = logits.new_zeros(())
        for index, (weight, name, _, above, value) in enumerate(SOMETIME + THROUGHOUT):
            short = (_logit(name, value) - by_name[name]) * (1 if above else -1)
            counted = self.members[index][labels]
            if index < len(SOMETIME):
                least = torch.full_like(short, 99).scatter_reduce(1, segment, short, "amin")
                short = least.gather(1, segment)
            else:
                counted = counted & inner
            total = total + weight * (short.relu() * counted).sum() / (counted.sum() + 20)
        return total

    def forward(self, prediction: Prediction, labels: Tensor) -> dict[str, Tensor]:
        logits = prediction.logits
        place = logits.sigmoid()
        gains = (prediction.tracks[..., : len(GAINS)] / prediction.level).log()
        heard = F.cross_entropy(self.recognise(prediction.hidden).mT, labels, reduction="none")
        strain = (logits.abs() - STRAINED_LOGIT).relu().square().mean()
        return {
            "gestures": self._gestures(logits, labels),
            "phones": (heard * (labels > 0)).mean(),
            "smoothness": (place.diff(dim=1).abs() * self.stiffness).mean(),
            "acceleration": (place.diff(2, dim=1).abs() * self.stiffness).mean(),
            "rest": ((place - self.rest).square() * self.restfulness).mean(),
            "strain": strain + (gains - LOUD_GAIN).relu().square().mean(),
        }
