"""Pink Trombone's tract as a differentiable filter.

A still mouth is linear. In a delay of two steps, u, the reflectance looking back at the glottis
is a ratio of polynomials -b / a, and each junction maps (a, b) to (a + r u b, r a + u b).
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from looper.tracks import BULGE_CENTRES, SAMPLE_RATE

Controls = dict[str, Tensor]  # each (poses, 1)

SECTIONS = 44
VELUM = 17
OUTPUT_GAIN = 0.125
END_REFLECTION = -0.85


def diameters(pose: Controls) -> Tensor:
    """(poses, SECTIONS), glottis to lips."""
    j = torch.arange(SECTIONS, device=pose["lips"].device)
    rest = 0.6 + 0.5 * (j >= 7) + 0.4 * (j >= 12)
    edge = 1 - 0.06 * ((j == 10) | (j == 37)) - 0.2 * (j == 38)
    height = 1.2 - (pose["tongue_opening"] - 2) / 1.5
    tongue = 1.5 - edge * height * torch.cos(1.1 * math.pi * (pose["tongue"] - j) / 22)
    shape = torch.where((j >= 10) & (j <= 38), tongue, rest)
    bells = torch.stack([torch.exp(-(((j - at) / 4) ** 2)) for at in BULGE_CENTRES.values()])
    shape = shape * torch.exp(torch.cat([pose[name] for name in BULGE_CENTRES], -1) @ bells)
    at_lips = torch.full_like(pose["lips"], SECTIONS - 1)
    for place, opening in (pose["tip"], pose["tip_opening"]), (at_lips, pose["lips"]):
        floor = (opening - 0.3).relu()
        width = (10 - 5 * (place - 25) / 7).clamp(5, 10)
        away = (((j - place).abs() - 0.5) / width).clamp(0, 1)
        shape = torch.minimum(shape, floor + (shape - floor) * (1 - torch.cos(math.pi * away)) / 2)
    return shape


def _reflections(areas: Tensor) -> Tensor:
    """Entry j is the junction between sections j - 1 and j. Entry 0 is unused."""
    before, after = areas[..., :-1], areas[..., 1:]
    return F.pad((before - after) / (before + after + 1e-10), (1, 0))


def _chain(a: Tensor, b: Tensor, reflections: Tensor) -> list[tuple[Tensor, Tensor]]:
    """The coefficients (..., powers) of a and b after each junction of (..., junctions)."""
    after = []
    for r in reflections[..., None].unbind(-2):
        delayed = b.roll(1, -1)
        a, b = torch.addcmul(a, r, delayed), torch.addcmul(delayed, r, a)
        after.append((a, b))
    return after


class Responses(NamedTuple):
    """From each source to the output: (poses, frequencies), complex, less a common delay."""

    glottis: Tensor
    tip: Tensor
    lips: Tensor


class Mouth(torch.nn.Module):
    """Responses at fixed frequencies, for a tract that runs at its usual rate."""

    z: Tensor
    powers: Tensor
    nose_echo: Tensor
    nose_out: Tensor

    def __init__(self, hz: Tensor) -> None:
        super().__init__()
        z = torch.exp(-1j * math.pi * hz.double() / SAMPLE_RATE)
        along = torch.arange(28).double() / 28
        nose = torch.where(along < 0.5, 0.4 + 3.2 * along, 3.5 - 3 * along).clamp(max=1.9)
        echo, out = END_REFLECTION * z**2, torch.ones_like(z)
        for r in _reflections(nose**2)[1:].flip(0):
            out = out * (1 - r) * z / (1 + r * echo)
            echo = z**2 * (r + echo) / (1 + r * echo)
        powers = z ** (2 * torch.arange(28)[:, None])
        self.register_buffer("z", z.to(torch.cfloat))
        self.register_buffer("powers", torch.view_as_real(powers.to(torch.cfloat)).flatten(1))
        self.register_buffer("nose_echo", echo.to(torch.cfloat))
        self.register_buffer("nose_out", (out * z).to(torch.cfloat))

    def _at(self, coefficients: Tensor, wall: Tensor) -> Tensor:
        """Polynomials in u = (wall z)^2, at every frequency."""
        count = coefficients.shape[-1]
        losses = wall ** (2 * torch.arange(count, device=wall.device))
        values = (coefficients * losses) @ self.powers[:count]
        return torch.view_as_complex(values.unflatten(-1, (-1, 2)))

    def forward(self, pose: Controls) -> Responses:
        wall, z = pose["wall"], self.z
        areas = diameters(pose) ** 2
        r = _reflections(areas)
        # What is left of a wave on its way from each section to the lips, or to the velum.
        kept = (wall * (1 - r)).clamp(min=1e-7).log()
        to_lips = (kept.sum(-1, keepdim=True) - kept.cumsum(-1)).exp()
        to_velum = wall * kept[:, 1:VELUM].sum(-1, keepdim=True).exp()

        one = F.pad(torch.ones_like(wall), (0, 27))
        throat = _chain(one, -pose["glottis"] * one, r[:, 1:VELUM])[-1]
        a16, ub16 = self._at(torch.stack([throat[0], throat[1].roll(1, -1)]), wall)

        branches = areas[:, VELUM, None], areas[:, VELUM + 1, None], pose["velum"] ** 2
        left, right, nasal = (2 * area / sum(branches) - 1 for area in branches)
        into_nose = (1 + nasal) / (1 - nasal * self.nose_echo)
        loading = 1 + self.nose_echo * into_nose
        backwards, onwards = (1 + left) * loading, (1 + right) * loading
        a17 = a16 + (backwards - 1) * ub16
        b17 = (1 - onwards) * a17 + onwards * backwards * ub16

        # In front of the velum, a and b are sums of what a17 and b17 each become.
        front = _chain(torch.stack([one, 0 * one]), torch.stack([0 * one, one]), r[:, VELUM + 1 :])
        a_end, b_end = front[-1]
        of_a, of_b = self._at(a_end + END_REFLECTION * b_end.roll(1, -1), wall)
        resonance = 1 / (of_a * a17 + of_b * b17)

        # An output sample sums two steps. That rounds every delay to whole samples, which
        # leaves a different half step on each path.
        from_lips = onwards * (wall * to_velum * to_lips[:, VELUM, None]) * (1 + z**2) * resonance
        outward = to_velum * z**VELUM
        inward = outward * onwards * of_b * resonance
        at_velum = inward + (outward - ub16 * backwards * inward) / a17
        from_nose = at_velum * into_nose * (2 * self.nose_out / z**43)

        # Noise goes into both waves, and the inward one comes back through -b / a.
        a, b = (torch.stack(side, 2) for side in zip(*front, strict=True))

        def noise_from(section: Tensor) -> Tensor:
            index = (section - VELUM - 1)[..., None].expand(2, -1, 1, a.shape[-1])
            a_here, b_here = (side.gather(2, index)[:, :, 0] for side in (a, b))
            echo = torch.where(section % 2 == 1, b_here.roll(1, -1) / wall, b_here * wall)
            return (a_here - echo) * to_lips.gather(1, section)

        section, share = pose["tip"].long() + 1, pose["tip"].frac()
        nearer = noise_from(section)
        nearer = torch.where(section % 2 == 0, nearer.roll(1, -1) / wall**2, nearer)
        at_tip = torch.lerp(nearer, noise_from(section + 1), share)
        at_lips = -b_end.roll(1, -1) * (1 / wall + END_REFLECTION)
        sources = self._at(torch.stack([at_tip, at_lips], 1), wall)
        tip, lips = (sources[0] * a17 + sources[1] * b17) * resonance
        return Responses(*(OUTPUT_GAIN * path for path in (from_lips + from_nose, tip, lips)))
