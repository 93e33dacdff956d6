"""The dryer: a network that takes a room's echo and noise out of a finished take's spectra.

It looks both ways in time, which the controller cannot, and turns each band up or down.
"""

import torch
from torch import Tensor, nn

from looper.analysis import spectra
from looper.analysis.dryer import GROUP
from models.controller.network import (
    BANDS,
    BINS,
    FINE_BANDS,
    LOWEST_BIN,
    MIDDLE_BANDS,
    QUICK_BANDS,
    Banded,
    Block,
    precision,
)

WIDTH = 256
DILATIONS = (1, 2, 4, 1, 2, 1)
FRAMES_PER_STEP = 2
LOG_GAINS = (-14.0, 4.0)  # of power
SIBILANT_BIN = round(sum(spectra.SIBILANCE_HZ) / 2 / spectra.MIDDLE_BIN_HZ)


def _spreading(filters: Tensor) -> Tensor:
    """(bands, bins): the way back from `filters`. Bins past either end follow the nearest band."""
    shares = filters.clone()
    uncovered = shares.sum(1) == 0
    low = torch.arange(len(shares)) < len(shares) // 2
    shares[uncovered & low, 0] = shares[uncovered & ~low, -1] = 1
    return (shares / shares.sum(1, keepdim=True)).T.contiguous()


class Dryer(Banded):
    to_middle: Tensor
    to_quick: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("to_middle", _spreading(self.middle))
        self.register_buffer("to_quick", _spreading(self.quick))
        self.stem = nn.Linear(FRAMES_PER_STEP * BANDS, WIDTH)
        self.room = nn.Sequential(nn.Linear(2 * BANDS, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH))
        self.blocks = nn.ModuleList(Block(dilation, WIDTH) for dilation in DILATIONS)
        self.norm = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, FRAMES_PER_STEP * 3 * BANDS)
        nn.init.normal_(self.head.weight, std=0.0005)
        nn.init.zeros_(self.head.bias)

    def forward(self, heard: Tensor) -> tuple[Tensor, Tensor]:
        """The dry spectra, and the last layer. The frames are a multiple of GROUP in number."""
        fine, middle, quick, air = heard.split(BINS, -1)
        power = middle[..., 2:].sum(-1, keepdim=True) + 1e-16
        share = power / power.sum(1, keepdim=True)
        bands = self.bands(fine, middle, quick) / (share * power).sum(1, keepdim=True) + 1e-8
        levels = bands.log() / 3 + 3
        usual = levels.mean(1, keepdim=True)
        floor = bands.unflatten(1, (-1, GROUP)).mean(2).amin(1, keepdim=True).log() / 3 + 3

        steps = (levels - (usual + floor) / 2).reshape(len(heard), -1, FRAMES_PER_STEP * BANDS)
        with precision(heard):
            hidden = self.stem(steps) + self.room(torch.cat([usual, floor], -1))
            for block in self.blocks:
                assert isinstance(block, Block)
                hidden = block.around(hidden)
            hidden = self.norm(hidden)
            scores = self.head(hidden).reshape(len(heard), -1, 3 * BANDS)

        # The network is too narrow to see each band's detail, so it weighs two cues that do.
        plain, quieting, smoothing = scores.float().chunk(3, -1)
        noisiness = (2 * (floor - levels).clamp(max=0)).exp()
        padded = torch.cat([levels[:, :1], levels, levels[:, -1:]], 1)
        dip = (padded[:, :-2] + padded[:, 2:]) / 2 - levels
        gains = (2 * (plain + quieting * noisiness + smoothing * dip)).clamp(*LOG_GAINS).exp()
        of_fine, of_middle, of_quick = gains.split([FINE_BANDS, MIDDLE_BANDS, QUICK_BANDS], -1)
        of_middle = of_middle @ self.to_middle
        dry = [
            fine[..., :LOWEST_BIN],
            fine[..., LOWEST_BIN:] * of_fine,
            middle * of_middle,
            quick * (of_quick @ self.to_quick),
            air * of_middle[..., SIBILANT_BIN, None],
        ]
        return torch.cat(dry, -1), hidden.float()
