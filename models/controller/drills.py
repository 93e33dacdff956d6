"""Lessons that need no twin, and so can run on many more excerpts.

In a noisy room, the controller should move as it does for the same words heard cleanly.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from models.controller.articulation import Articulation
from models.controller.corpus import LEVEL, Batch
from models.controller.network import GAINS, Controller, Prediction
from models.controller.rooms import in_rooms, with_air

INAUDIBLE = 0.03 * LEVEL


def _gains(prediction: Prediction) -> Tensor:
    return (prediction.tracks[..., : len(GAINS)] + INAUDIBLE).log()


def hear_both(batch: Batch) -> tuple[Tensor, Tensor]:
    """The spectra of a batch in its rooms, and as it would be heard without them."""
    heard, clean = with_air(batch)
    clean[..., -1] *= heard[..., -1] > 0  # both have air, or neither
    return heard, clean


def audible(prediction: Prediction) -> Tensor:
    return prediction.level / (prediction.level + 3 * INAUDIBLE)


def differences(prediction: Prediction, wanted: Prediction) -> dict[str, Tensor]:
    apart = (prediction.logits.sigmoid() - wanted.logits.sigmoid())[..., len(GAINS) :]
    return {
        "same mouth": (apart.abs() * audible(wanted)).mean(),
        "same gains": F.l1_loss(_gains(prediction), _gains(wanted)),
    }


def drill(controller: Controller, articulation: Articulation, batch: Batch) -> dict[str, Tensor]:
    batch = in_rooms(batch, share=0.8)
    heard, clean = hear_both(batch)
    silence = controller.silence(len(heard))
    with torch.no_grad():
        wanted = controller(clean, *silence)
    prediction = controller(heard, *silence)
    return differences(prediction, wanted) | articulation.labelled(prediction, batch.phones)
