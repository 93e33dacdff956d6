"""The mouth's shape: tracks to the diameters of 44 sections, from the glottis to the lips."""

import math

import numpy as np

from looper.synth.columns import LIPS, TIP, TIP_OPENING, TONGUE, TONGUE_OPENING
from looper.synth.jit import kernel, part
from looper.tracks import BULGE_CENTRES, COLUMN, Floats

SECTIONS = 44
CLOSED = 0.3  # a pinch whose opening is at most this shuts the mouth
RELEASED = -1.65  # and one below this leaves it alone

_J = np.arange(SECTIONS)
_REST = np.select([_J < 7, _J < 12], [0.6, 1.1], 1.5)
_TONGUE_START, _TONGUE_STOP = 10, 39
_TONGUE_EDGE = np.select([(_J == 10) | (_J == 37), _J == 38], [0.94, 0.8], 1.0)
_TONGUE_TURN = 1.1 * np.pi / 22
_TONGUE_COS = _TONGUE_EDGE * np.cos(_TONGUE_TURN * _J)
_TONGUE_SIN = _TONGUE_EDGE * np.sin(_TONGUE_TURN * _J)
_BULGE_COLUMNS = np.array([COLUMN[name] for name in BULGE_CENTRES])
_BULGES = np.exp(-(((_J - np.array([*BULGE_CENTRES.values()])[:, None]) / 4) ** 2))
_BULGES = _BULGES.round(9).astype(np.float32)  # the far tails would be denormal


def diameters(frames: Floats) -> Floats:
    """Frames of tracks, (k, len(NAMES)), to diameters, (k, SECTIONS)."""
    out = np.empty((len(frames), SECTIONS), np.float32)
    _shape_all(np.array(frames, np.float32, order="C"), out)
    return out


@kernel
def _shape_all(frames: Floats, out: Floats) -> None:
    for i in range(len(frames)):
        shape(frames[i], out[i])


@part
def shape(frame: Floats, out: Floats) -> None:
    """Write one frame's diameters to the start of `out`."""
    for j in range(SECTIONS):
        out[j] = 0
    for k in range(len(_BULGE_COLUMNS)):
        bulge = frame[_BULGE_COLUMNS[k]]
        for j in range(SECTIONS):
            out[j] += bulge * _BULGES[k, j]

    arch = 1.2 - (frame[TONGUE_OPENING] - 2) / 1.5
    cos = arch * math.cos(_TONGUE_TURN * frame[TONGUE])
    sin = arch * math.sin(_TONGUE_TURN * frame[TONGUE])
    for j in range(SECTIONS):
        on_tongue = _TONGUE_START <= j < _TONGUE_STOP
        plain = 1.5 - cos * _TONGUE_COS[j] - sin * _TONGUE_SIN[j] if on_tongue else _REST[j]
        out[j] = plain * math.exp(out[j])

    _pinch(out, frame[TIP], frame[TIP_OPENING])
    _pinch(out, SECTIONS - 1.0, frame[LIPS])


@part
def _pinch(out: Floats, place: float, opening: float) -> None:
    if opening < RELEASED:
        return
    floor = max(0.0, opening - CLOSED)
    width = min(max(10 - 5 * (place - 25) / 7, 5.0), 10.0)
    for j in range(SECTIONS):
        distance = max(0.0, (abs(j - place) - 0.5) / width)
        if distance < 1 and out[j] > floor:
            out[j] = floor + (out[j] - floor) * (1 - math.cos(np.float32(np.pi * distance))) / 2
