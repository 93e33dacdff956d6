"""What excites the tract: the pulse, four noises and Pink Trombone's turbulence."""

import numpy as np

from looper.synth.columns import (
    BREATH,
    HISS,
    LIP_HISS,
    LIPS,
    PULSE,
    RIPPLE,
    TIP,
    TIP_OPENING,
    TURBULENCE,
    WHISPER,
)
from looper.synth.jit import part
from looper.synth.pulse import TABLE_SIZE
from looper.synth.shape import CLOSED
from looper.synth.waveguide import Record
from looper.tracks import SAMPLE_RATE, Floats

NOISE = np.dtype([("seed", "u8"), ("filters", "f4", 9)])

f32, u32, u64 = np.float32, np.uint32, np.uint64


def _band_pass(centre_hz: float, q: float = 0.5) -> tuple[np.float32, ...]:
    """gain, a1 and a2 of y = gain (x - x2) - a1 y1 - a2 y2, which peaks at 0 dB."""
    turn = 2 * np.pi * centre_hz / SAMPLE_RATE
    alpha = np.sin(turn) / (2 * q)
    return tuple(f32(c / (1 + alpha)) for c in (alpha, -2 * np.cos(turn), 1 - alpha))


BREATH_FILTERS = _LOW, _HIGH = _band_pass(500), _band_pass(1000)

# A take's mouth is fitted to the pulse, so a whisper is breath made as dull as that.
WHISPER_POLE = f32(0.96)

_TURN = 2.0**32  # phases wrap by themselves as 32-bit integers
_FRACTION_BITS = 32 - (TABLE_SIZE.bit_length() - 1)
_SWELL = np.maximum(0, np.sin(2 * np.pi * np.arange(TABLE_SIZE) / TABLE_SIZE)).astype(f32)


@part
def pulses(
    one: Floats, other: Floats, mix: float, mix_step: float, phase: float, step: float, out: Floats
) -> None:
    """Play two tables of the pulse at once, fading from `one` to the `other`."""
    start, stride = u64(phase % 1 * _TURN), u64(step * _TURN)
    for i in range(len(out)):
        now = u32(start + u64(i) * stride)
        at = u32(now >> u32(_FRACTION_BITS))
        after = u32(at + u32(1))
        between = f32(np.int32(now & u32(2**_FRACTION_BITS - 1))) * f32(2.0**-_FRACTION_BITS)
        a = one[at] + between * (one[after] - one[at])
        b = other[at] + between * (other[after] - other[at])
        out[i] = a + (f32(mix) + f32(i) * f32(mix_step)) * (b - a)


@part
def noises(noise: Record, dullness: np.float32, out: Floats, count: int) -> None:
    """Write breath, two hisses and the whisper to the rows of `out`."""
    seed, held = noise.seed, noise.filters
    x1, x2, low1, low2 = held[0], held[1], held[2], held[3]
    high1, high2, tip, lips, whisper = held[4], held[5], held[6], held[7], held[8]
    for i in range(count):
        # Knuth's generator. Its low bits are poor, so the three draws share the top 48.
        seed = seed * u64(6364136223846793005) + u64(1442695040888963407)
        x = _uniform(seed >> u64(48))
        low = _LOW[0] * (x - x2) - _LOW[2] * low2 - _LOW[1] * low1
        high = _HIGH[0] * (x - x2) - _HIGH[2] * high2 - _HIGH[1] * high1
        x1, x2, low1, low2, high1, high2 = x, x1, low, low1, high, high1
        tip = (f32(1) - dullness) * _uniform(seed >> u64(32)) + dullness * tip
        lips = (f32(1) - dullness) * _uniform(seed >> u64(16)) + dullness * lips
        whisper = (f32(1) - WHISPER_POLE) * (low + high) + WHISPER_POLE * whisper
        out[0, i], out[1, i], out[2, i], out[3, i] = low + high, tip, lips, whisper
    noise.seed = seed
    held[0], held[1], held[2], held[3] = x1, x2, low1, low2
    held[4], held[5], held[6], held[7], held[8] = high1, high2, tip, lips, whisper


@part
def _uniform(bits: np.uint64) -> np.float32:
    return f32(np.int16(bits)) * f32(2.0**-15)


@part
def swells(phase: float, step: float, out: Floats) -> None:
    """The positive half of a sine, at the phase of the pulse as Liljencrants and Fant count it."""
    for i in range(len(out)):
        out[i] = _SWELL[int((phase + i * step) * TABLE_SIZE) & (TABLE_SIZE - 1)]


@part
def mix(first: Floats, last: Floats, tone: Floats, swell: Floats, sources: Floats) -> None:
    """Turn the rows of `noises` into the four that the waveguide takes."""
    step, past = f32(1 / len(tone)), last[TIP] - f32(int(last[TIP]))
    pulse, breath, ripple = _ramp(first, last, PULSE), _ramp(first, last, BREATH), last[RIPPLE]
    hiss, lip_hiss = _ramp(first, last, HISS), _ramp(first, last, LIP_HISS)
    whisper = _ramp(first, last, WHISPER)
    at_tip = _turbulence(first, TIP_OPENING), _turbulence(last, TIP_OPENING)
    at_lips = _turbulence(first, LIPS), _turbulence(last, LIPS)
    for i in range(len(tone)):
        t = f32(np.int32(i)) * step
        swollen = f32(1) + ripple * swell[i]
        glottal = _at(pulse, t) * tone[i] + _at(breath, t) * swollen * sources[0, i]
        glottal += _at(whisper, t) * sources[3, i]
        sources[0, i] = glottal
        sources[3, i] = _at(lip_hiss, t) * sources[2, i] + _at(at_lips, t) * swollen * glottal
        hissed, stirred = _at(hiss, t) * sources[1, i], _at(at_tip, t) * swollen * glottal
        # Pink Trombone's turbulence moves back as the tip moves on. Our hiss follows the tip.
        sources[1, i] = hissed + past * (stirred - hissed)
        sources[2, i] = stirred + past * (hissed - stirred)


@part
def is_silent(frame: Floats) -> bool:
    return frame[PULSE] + frame[BREATH] + frame[WHISPER] + frame[HISS] + frame[LIP_HISS] == 0


@part
def _ramp(first: Floats, last: Floats, column: int) -> tuple[np.float32, np.float32]:
    return first[column], last[column]


@part
def _at(ends: tuple[np.float32, np.float32], t: np.float32) -> np.float32:
    return ends[0] + t * (ends[1] - ends[0])


@part
def _turbulence(frame: Floats, pinch: int) -> np.float32:
    narrow = min(max(8 * (0.7 - frame[pinch]), 0.0), 1.0)
    ajar = min(max(30 * (frame[pinch] - CLOSED), 0.0), 1.0)
    return f32(0.33 * frame[TURBULENCE] * narrow * ajar)
