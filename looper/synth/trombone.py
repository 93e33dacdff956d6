"""Pink Trombone, a frame at a time."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from looper.synth import pulse, source, waveguide
from looper.synth.columns import DULLNESS, PITCH_HZ, RIPPLE, TIP, TRACT_RATE, WALL
from looper.synth.jit import kernel, part
from looper.synth.lanes import WIDTH, load, store
from looper.synth.resample import DELAY, TAPS, filters, resample
from looper.synth.shape import SECTIONS, diameters, shape
from looper.synth.waveguide import Record
from looper.tracks import HIGH, HOP, LOW, NAMES, RANGES, REST, SAMPLE_RATE, Floats

# The resampler's delay, in samples at the tract's rate. A carrier is resampled twice.
LATENCY = DELAY

_BLOCK = 64  # samples between updates of the junctions, which are ramped in between
_BLOCKS = HOP // _BLOCK
_MOST = int(_BLOCK * RANGES["tract_rate"].high) + 1
_TRACKS = len(NAMES)
_KNEE, _CEILING = np.float32(0.7), np.float32(0.99)
_QUIET, _RUNAWAY = 1e-12, 1e12  # of the waves' energy

_STATE = np.dtype(
    [
        ("tract", waveguide.TRACT),
        ("noise", source.NOISE),
        ("phase", "f8"),
        ("lead", "f8"),  # the fraction of a sample by which the tract has run ahead of the output
        ("frame", "f4", _TRACKS),
        ("diameters", "f4", WIDTH),
        ("heard", "f4", TAPS + _MOST + 1),  # the tract's output, after TAPS of its past
        ("carrier", "f4", TAPS + HOP + 1),
        # Working space.
        ("next_diameters", "f4", WIDTH),
        ("first", "f4", _TRACKS),
        ("last", "f4", _TRACKS),
        ("tone", "f4", _MOST),
        ("swell", "f4", _MOST),
        ("sources", "f4", (4, _MOST)),
    ],
    align=True,
)


def playable(frames: ArrayLike) -> Floats:
    """A copy with every track in its range, at rest where it was not a number, and no denormal."""
    values = np.array(frames, np.float32, order="C", ndmin=2)
    if values.shape[1:] != (_TRACKS,):
        raise ValueError(f"frames have the shape (k, {_TRACKS}), not {values.shape}")
    _confine(values)
    return values


def limited(audio: Floats) -> Floats:
    """A copy that is within full scale, and unchanged wherever it was below 0.7."""
    out = np.array(audio, np.float32)
    _limit(out)
    return out


class Trombone:
    """One voice. However its frames are split between calls, the audio is the same."""

    def __init__(self, frame: ArrayLike = REST, *, phase: float = 0.0, seed: int = 0) -> None:
        """Start in silence, in the pose of `frame`, `phase` periods after a glottal closure."""
        self._state = np.zeros(1, _STATE)
        self._state["frame"] = playable(frame)
        self._state["diameters"][:, :SECTIONS] = diameters(self._state["frame"])
        self._state["phase"] = phase
        self._state["noise"]["seed"] = seed

    def play(self, frames: ArrayLike, carrier: Floats | None = None) -> Floats:
        """Move to each of `frames`, (k, len(NAMES)), in turn: HOP samples for each.

        A `carrier` of as many samples takes the place of the glottal pulse.
        """
        frames = playable(frames)
        audio = np.empty((len(frames), HOP), np.float32)
        throat = (
            audio[:0] if carrier is None else np.array(carrier, np.float32).reshape(audio.shape)
        )
        _play(self._state, frames, throat, pulse.tables(), filters(), audio)
        return audio.ravel()


@kernel
def _confine(frames: Floats) -> None:
    for i in range(len(frames)):
        for k in range(_TRACKS):
            value = REST[k] if math.isnan(frames[i, k]) else frames[i, k]
            frames[i, k] = min(max(value if abs(value) > 1e-9 else 0, LOW[k]), HIGH[k])


@kernel
def _play(
    states: NDArray[np.void],
    frames: Floats,
    carrier: Floats,
    tables: Floats,
    bank: Floats,
    audio: Floats,
) -> None:
    state: Record = states[0]
    for i in range(len(frames)):
        frame = frames[i]
        shape(frame, state.next_diameters)
        if len(carrier):
            _keep_tail(state.carrier, HOP)
            for n in range(HOP):
                state.carrier[TAPS + n] = carrier[i, n]

        # A mouth that flaps can pump its waves up, so there is a bound on them.
        energy = waveguide.energy(state.tract)
        idle = energy < _QUIET and source.is_silent(state.frame) and source.is_silent(frame)
        if idle or not energy < _RUNAWAY:
            waveguide.hush(state.tract)
            for n in range(TAPS):
                state.heard[n] = 0
        if idle:
            state.phase += HOP / SAMPLE_RATE * (float(state.frame[PITCH_HZ]) + frame[PITCH_HZ]) / 2
            for n in range(HOP):
                audio[i, n] = 0
        else:
            _play_frame(state, frame, len(carrier) > 0, tables, bank, audio[i])
            _limit(audio[i])

        state.phase %= 1
        store(state.diameters, load(state.next_diameters))
        for k in range(_TRACKS):
            state.frame[k] = frame[k]


@part
def _play_frame(
    state: Record, frame: Floats, carried: bool, tables: Floats, bank: Floats, audio: Floats
) -> None:
    old_table = tables[pulse.band_index(state.frame), pulse.shape_index(state.frame)]
    new_table = tables[pulse.band_index(frame), pulse.shape_index(frame)]
    first, last = state.first, state.last
    mouth = load(state.diameters)
    movement = load(state.next_diameters) - mouth
    junctions = waveguide.junctions(mouth, state.frame)

    for block in range(_BLOCKS):
        begin, end = block / _BLOCKS, (block + 1) / _BLOCKS
        for k in range(_TRACKS):
            first[k] = state.frame[k] + begin * (frame[k] - state.frame[k])
            last[k] = state.frame[k] + end * (frame[k] - state.frame[k])

        # The tract makes `count` samples at its own rate, the first of them `late` output samples
        # into the block. Phase is kept on the output's clock, so that pitch is exact.
        rate = (first[TRACT_RATE] + last[TRACT_RATE]) / 2
        turn = (first[PITCH_HZ] + last[PITCH_HZ]) / (2 * SAMPLE_RATE)
        count = math.ceil(_BLOCK * rate - state.lead)
        late = state.lead / rate
        phase, tone = state.phase + late * turn, state.tone[:count]
        if carried:
            resample(state.carrier, bank, block * _BLOCK + 1 + late, 1 / rate, tone)
        else:
            source.pulses(
                old_table, new_table, begin, (end - begin) / count, phase, turn / rate, tone
            )
        if last[RIPPLE] > 0:
            closure = pulse.CLOSURES[pulse.shape_index(frame)]
            source.swells(phase + closure, turn / rate, state.swell[:count])
        source.noises(state.noise, last[DULLNESS], state.sources, count)
        source.mix(first, last, tone, state.swell, state.sources)

        before, junctions = junctions, waveguide.junctions(mouth + movement * end, last)
        heard = state.heard[TAPS : TAPS + count]
        waveguide.run(state.tract, before, junctions, last[WALL], last[TIP], state.sources, heard)
        resample(state.heard, bank, 1 - state.lead, rate, audio[block * _BLOCK :][:_BLOCK])
        _keep_tail(state.heard, count)
        state.lead = count - (_BLOCK * rate - state.lead)
        state.phase += _BLOCK * turn


@part
def _keep_tail(buffer: Floats, count: int) -> None:
    for n in range(TAPS):
        buffer[n] = buffer[count + n]


@kernel
def _limit(audio: Floats) -> None:
    """Bend what is above the knee smoothly towards the ceiling."""
    room = _CEILING - _KNEE
    for n in range(len(audio)):
        size = abs(audio[n])
        over = max(size - _KNEE, np.float32(0))
        audio[n] = math.copysign(min(size, _KNEE) + room * over / (room + over), audio[n])
