"""The tract and the nose as one row of scattering junctions.

Lane j is the junction before section j of the mouth, up to the lips' outer end. The nose follows
from lane NOSE. At each, `out` arrives from the glottis' side and `back` from the other, and each
leaves with its share of their sum, less what came from where it is going.
"""

from typing import Any

import numpy as np

from looper.synth.columns import GLOTTIS, VELUM
from looper.synth.jit import part
from looper.synth.lanes import (
    WIDTH,
    Lanes,
    lane,
    load,
    only,
    rearrangement,
    shift_down,
    shift_up,
    store,
    total,
)
from looper.synth.shape import SECTIONS
from looper.tracks import Floats

FORK = 17  # the junction where the nose branches off
NOSE = 48
NOSE_SECTIONS = 28
NOSTRILS = NOSE + NOSE_SECTIONS
END_REFLECTION = -0.85
OUTPUT_GAIN = 0.125

Record = Any  # one element of a structured array, as compiled code sees it

TRACT = np.dtype([("out", "f4", WIDTH), ("back", "f4", WIDTH), ("scratch", "f4", WIDTH)])

_LAST_SECTION = SECTIONS - 1
_LANE = np.arange(WIDTH)
_INNER = ((_LANE > 0) & (_LANE < SECTIONS) & (_LANE != FORK)).astype(np.float32)


def _fixed_shares() -> Floats:
    """The outward and backward shares of the junctions that never move."""
    along = np.arange(NOSE_SECTIONS) / NOSE_SECTIONS
    area = np.minimum(np.where(along < 0.5, 0.4 + 3.2 * along, 3.5 - 3 * along), 1.9) ** 2
    reflection = (area[:-1] - area[1:]) / (area[:-1] + area[1:])
    shares = np.zeros((2, WIDTH), np.float32)
    shares[:, NOSE + 1 : NOSTRILS] = 1 - reflection, 1 + reflection
    shares[1, [SECTIONS, NOSTRILS]] = 1 + END_REFLECTION
    return shares


_FIXED_OUTWARD, _FIXED_BACKWARD = _fixed_shares()
# Saying which lanes can be other than zero lets the compiler drop the work on the rest.
_mouth = rearrangement({j: j for j in range(NOSE)})
_front = rearrangement({j: j for j in range(16, NOSE)})
_moving = rearrangement({j: j for j in range(NOSE + 16)})
_across_fork = rearrangement({FORK: NOSE, NOSE: FORK})


@part
def junctions(diameter: Lanes, frame: Floats) -> tuple[Lanes, Lanes]:
    """The outward and backward shares for a mouth's diameters."""
    area = diameter * diameter
    before = shift_up(area)
    reflection = (before - area) / (before + area + 1e-10)
    behind, ahead, nose = (
        lane(area, FORK),
        lane(shift_down(area), FORK),
        frame[VELUM] * frame[VELUM],
    )
    fork = 2 / (behind + ahead + nose)
    outward = only(0, 1 + frame[GLOTTIS]) + only(FORK, fork * ahead) + only(NOSE, fork * nose)
    return (
        load(_INNER) * (1 - reflection) + load(_FIXED_OUTWARD) + outward,
        load(_INNER) * (1 + reflection) + load(_FIXED_BACKWARD) + only(FORK, fork * behind),
    )


@part
def energy(tract: Record) -> float:
    out, back = load(tract.out), load(tract.back)
    return total(out * out + back * back)


@part
def hush(tract: Record) -> None:
    for j in range(WIDTH):
        tract.out[j] = tract.back[j] = 0


@part
def run(
    tract: Record,
    first: tuple[Lanes, Lanes],
    last: tuple[Lanes, Lanes],
    wall: float,
    tip: float,
    sources: Floats,
    audio: Floats,
) -> None:
    """Fill `audio` while the junctions move evenly from `first` to `last`.

    The rows of `sources` go in at the glottis, the two sections ahead of the tip, and the lips.
    """
    keep = 1 + _mouth(only(0, 0) + (wall - 1))
    outward, backward = keep * first[0], keep * first[1]
    outward_step = _moving((keep * last[0] - outward) * (1 / len(audio)))
    backward_step = _mouth((keep * last[1] - backward) * (1 / len(audio)))

    store(tract.scratch, only(0, 0))
    tract.scratch[int(tip) + 1] = 1
    near = load(tract.scratch)
    far = shift_up(near)

    out, back = load(tract.out), load(tract.back)
    for i in range(len(audio)):
        glottal = only(0, wall * sources[0, i])
        noise = _front(near * sources[1, i] + far * sources[2, i])
        noise = noise + only(_LAST_SECTION, sources[3, i])
        out, back = out + shift_up(noise), back + noise
        half, back = _step(out, back, outward, backward, keep, glottal)
        out, back = _step(half, back, outward, backward, keep, glottal)
        heard = half + out
        audio[i] = np.float32(OUTPUT_GAIN) * (lane(heard, SECTIONS) + lane(heard, NOSTRILS))
        outward, backward = outward + outward_step, backward + backward_step

    # Adding and taking away rounds the dying waves to zero before they become denormal and slow.
    store(tract.out, out + 1e-10 - 1e-10)
    store(tract.back, back + 1e-10 - 1e-10)


@part
def _step(
    out: Lanes, back: Lanes, outward: Lanes, backward: Lanes, keep: Lanes, glottal: Lanes
) -> tuple[Lanes, Lanes]:
    met = out + back
    met = met + _across_fork(met)
    return (
        shift_up(outward * met + (glottal - keep * back)),
        shift_down(backward * met - keep * out),
    )
