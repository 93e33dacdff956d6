"""One voice's cycle, rendered by itself so that it joins the cycles on either side."""

import hashlib
import math
import zlib
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from looper.errors import LooperError
from looper.rendering.overrides import Numbers
from looper.rendering.performance import perform
from looper.rendering.pitch import to_hz
from looper.rendering.request import OVERLAP_S, CycleRequest, Note, TakeRef
from looper.synth.shape import diameters
from looper.synth.trombone import Trombone
from looper.tracks import COLUMN, FRAME_RATE, HOP, SAMPLE_RATE, Floats, Tracks, frame_count

_PRE_ROLL = 4  # frames that set the tract ringing as the cycle before left it
_PITCH = COLUMN["pitch_hz"]
_HEARD = COLUMN["pulse"]


class Cycle(NamedTuple):
    """From the start of the cycle to OVERLAP_S past its end: 44.1 kHz audio, and what played it."""

    audio: Floats
    tracks: Tracks


def cycle_key(request: CycleRequest) -> bytes:
    """The same for any two requests that differ only by whole passes of their loops."""
    refs = (request.take, request.pitch_from, request.rhythm_from)
    places = [request.cycle % ref.length_cycles + 0.0 for ref in refs if ref]
    content = msgspec.msgpack.encode((places, msgspec.structs.replace(request, cycle=0)))
    return hashlib.blake2b(content, digest_size=16).digest()


def render_cycle(request: CycleRequest, takes: Mapping[str, Tracks]) -> Cycle:
    """`takes` holds the tracks of `request.take_ids`."""
    if missing := request.take_ids - takes.keys():
        raise LooperError(f"there is no take {min(missing)!r}")
    n_samples = math.ceil((1 / request.cps + OVERLAP_S) * SAMPLE_RATE)
    times = np.arange(-_PRE_ROLL, frame_count(n_samples)) / FRAME_RATE
    frames = perform(request, takes, times)
    first, last = _boundary_phase(request, 0), _boundary_phase(request, 1)
    phase = first - _fit_periods(frames, _PRE_ROLL + FRAME_RATE / request.cps, last - first)
    # Voices of a chord get noise of their own, or their breath would add up in step.
    seed = zlib.crc32(frames.data)
    audio = Trombone(frames[0], phase=phase % 1, seed=seed).play(frames[1:])
    return Cycle(audio[_PRE_ROLL * HOP :][:n_samples], Tracks(frames[_PRE_ROLL:], n_samples))


def warm_up() -> None:
    """Compile or load everything that a cycle needs, so that the first note does not wait."""
    take = Tracks.from_columns({"pulse": 0.1}, HOP)
    request = CycleRequest(TakeRef("take", 1), 0, 10, [Note(0, 1)])
    diameters(render_cycle(request, {"take": take}).tracks.values)


def _boundary_phase(request: CycleRequest, edge: int) -> float:
    """The glottal phase at this cycle's start (0) or end (1), which its neighbour also works out.

    It is where a note held all round the loop would be, so such a note is bent only as far as it
    takes to close the loop, however short the cycles are.
    """
    length = request.take.length_cycles
    held = [n.pitch for n in request.notes if n.begin <= edge + 1e-6 < n.end and n.pitch]
    periods = round(float(to_hz(held[-1])) * length / request.cps) if held else 0
    return 0.5 + periods * ((request.cycle + edge) % length / length)


def _fit_periods(frames: Floats, end: float, advance: float) -> float:
    """Bend the pitch so that the cycle moves the phase by `advance`, plus whole periods.

    The cycle ends at frame `end`. Returns the periods in the pre-roll.
    """
    pitch = frames[:, _PITCH].astype(np.float64)
    last, beyond = int(end), end % 1
    periods = np.concatenate(([0], np.cumsum(pitch[1:] + pitch[:-1]) / 2))
    at_end = periods[last] + beyond * (pitch[last] + beyond / 2 * (pitch[last + 1] - pitch[last]))
    count = (at_end - periods[_PRE_ROLL]) / FRAME_RATE - advance

    free = slice(_PRE_ROLL + 1, last)
    give = _give(pitch, frames[:, _HEARD])[free] * pitch[free]
    frames[free, _PITCH] += (round(count) - count) * FRAME_RATE * give / give.sum()
    return periods[_PRE_ROLL] / FRAME_RATE


def _give(pitch: Numbers, pulse: Floats) -> Numbers:
    """How little each frame minds a change of pitch: least where it is silent or on the move."""
    quiet = 1 / (0.001 + (pulse / (pulse.max() + 1e-9)) ** 2 * 10)
    moving = np.minimum(abs(np.gradient(pitch)) / pitch * 100, 3)
    return quiet + moving
