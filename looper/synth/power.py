"""How loud each source comes out of a still mouth, worked out without rendering it.

A row holds 80 frequencies, and a complex row is a pair of rows. Looking down a branch of the
tract, a wave comes back multiplied by `echo / direct`; both grow a junction at a time.
"""

import cmath
from functools import cache

import numpy as np

from looper.synth import pulse
from looper.synth.columns import DULLNESS, GLOTTIS, PITCH_HZ, RIPPLE, TIP, TRACT_RATE, WALL
from looper.synth.jit import kernel, part
from looper.synth.lanes import WIDTH, Lanes, load, store, total
from looper.synth.shape import SECTIONS, shape
from looper.synth.source import BREATH_FILTERS, WHISPER_POLE
from looper.synth.waveguide import END_REFLECTION, FORK, NOSE, NOSTRILS, OUTPUT_GAIN, junctions
from looper.tracks import SAMPLE_RATE, Floats

Complex = tuple[Lanes, Lanes]

_HARMONICS = 32  # the first lanes; the others sample the breath's spectrum
_ZEROS = np.zeros(WIDTH, np.float32)

_BREATH_EDGES = 2 * np.pi / SAMPLE_RATE * (np.geomspace(1600, 7000, WIDTH - _HARMONICS + 1) - 1500)
_BREATH_DELAY = np.exp(-0.5j * (_BREATH_EDGES[1:] + _BREATH_EDGES[:-1]))
_BREATH_RESPONSE = sum(
    gain * (1 - _BREATH_DELAY**2) / (1 + a1 * _BREATH_DELAY + a2 * _BREATH_DELAY**2)
    for gain, a1, a2 in BREATH_FILTERS
)
_BREATH_BANDS = abs(_BREATH_RESPONSE) ** 2 * np.diff(_BREATH_EDGES) / np.pi / 3
_WHISPER_BANDS = _BREATH_BANDS * abs((1 - WHISPER_POLE) / (1 - WHISPER_POLE * _BREATH_DELAY)) ** 2
_BREATH_POWER = np.pad(_BREATH_BANDS, (_HARMONICS, 0)).astype(np.float32)
_WHISPER_POWER = np.pad(_WHISPER_BANDS, (_HARMONICS, 0)).astype(np.float32)

# Hiss fills the whole band, so its lanes are far apart, and a little extra loss widens the peaks.
_HISS_TURNS = 2 * np.pi / SAMPLE_RATE * 250 * np.arange(1, WIDTH + 1)
_HISS_COS, _HISS_SIN = np.cos(_HISS_TURNS, dtype="f4"), np.sin(-_HISS_TURNS, dtype="f4")
_HISS_LOSS = 0.999


def source_powers(frames: Floats, *, hisses: bool) -> Floats:
    """The mean square, (5, k), of the pulse, breath, whisper, hiss and lip hiss at a gain of 1.

    `frames` must be `playable`. The last two rows are zero unless `hisses` is set, and are on a
    scale of their own: good for comparing one mouth with another.
    """
    powers = np.zeros((5, len(frames)), np.float32)
    _measure(frames, hisses, _harmonic_powers(), np.zeros((6, WIDTH), np.float32), powers)
    return powers


@cache
def _harmonic_powers() -> Floats:
    return (2 * abs(pulse.harmonics()[:, 1 : _HARMONICS + 1]) ** 2).astype(np.float32)


@kernel
def _measure(frames: Floats, hisses: bool, harmonics: Floats, work: Floats, out: Floats) -> None:
    diameters, outward, backward = work[0], work[1], work[2]
    real, imaginary, tone = work[3], work[4], work[5]
    for k in range(_HARMONICS, WIDTH):
        real[k] = _BREATH_DELAY[k - _HARMONICS].real
        imaginary[k] = _BREATH_DELAY[k - _HARMONICS].imag
    for i in range(len(frames)):
        frame = frames[i]
        shape(frame, diameters)
        shares = junctions(load(diameters), frame)
        store(outward, shares[0])
        store(backward, shares[1])

        turn = 2 * np.pi * frame[PITCH_HZ] / (SAMPLE_RATE * frame[TRACT_RATE])
        spectrum = harmonics[pulse.shape_index(frame)]
        delay = step = cmath.rect(1.0, -turn)
        for k in range(_HARMONICS):
            real[k], imaginary[k] = delay.real, delay.imag
            tone[k] = spectrum[k] if (k + 1) * turn < np.pi / 2 else 0
            delay *= step

        passed = _from_glottis(frame, outward, backward, (load(real), load(imaginary)))
        swell = 1 + 2 / np.pi * frame[RIPPLE] + frame[RIPPLE] ** 2 / 4
        out[0, i] = total(passed * load(tone))
        out[1, i] = total(passed * load(_BREATH_POWER)) * swell
        out[2, i] = total(passed * load(_WHISPER_POWER))
        if hisses:
            out[3, i], out[4, i] = _from_pinches(frame, outward, backward)


@part
def _from_glottis(frame: Floats, outward: Floats, backward: Floats, delay: Complex) -> Lanes:
    """The power that reaches the lips and the nostrils."""
    lossy = _scaled(delay, frame[WALL] * frame[WALL])
    throat = _ladder(_end(frame[GLOTTIS], lossy), backward[1:FORK], 1, lossy)
    mouth = _ladder(_end(END_REFLECTION, lossy), outward[FORK + 1 : SECTIONS], -1, lossy)
    nose = _ladder(_end(END_REFLECTION, delay), outward[NOSE + 1 : NOSTRILS], -1, delay)

    in_throat, in_mouth, in_nose = _both(throat), _both(mouth), _both(nose)
    behind = _sum(in_throat, _scaled(throat[1], -backward[FORK]))
    ahead = _sum(
        _scaled(_product(mouth[1], in_nose), -outward[FORK]),
        _scaled(_product(nose[1], in_mouth), -outward[NOSE]),
    )
    resonance = _sum(_product(behind, _product(in_mouth, in_nose)), _product(in_throat, ahead))

    entering = 2 * OUTPUT_GAIN * _through(outward[1:FORK], frame[WALL])
    lips = entering * _through(outward[FORK:SECTIONS], frame[WALL])
    nostrils = entering * _through(outward[NOSE:NOSTRILS], 1.0)
    return (lips**2 * _norm(in_nose) + nostrils**2 * _norm(in_mouth)) / (_norm(resonance) + 1e-20)


@part
def _from_pinches(frame: Floats, outward: Floats, backward: Floats) -> tuple[float, float]:
    """The power that reaches the lips from each hiss. The nose is left out."""
    lossy = _scaled((load(_HISS_COS), load(_HISS_SIN)), _HISS_LOSS * frame[WALL] ** 2)
    tip = int(frame[TIP]) + 2
    at_tip = _ladder(_end(frame[GLOTTIS], lossy), backward[1:tip], 1, lossy)
    at_lips = _ladder(at_tip, backward[tip:SECTIONS], 1, lossy)
    pole = frame[DULLNESS]
    colour = (1 - pole) ** 2 / (1 + pole**2 - 2 * pole * load(_HISS_COS))
    colour = colour / (_norm(_sum(at_lips[0], _scaled(at_lips[1], -END_REFLECTION))) + 1e-20)
    from_tip = (
        total(colour * _norm(_both(at_tip))) * _through(outward[tip:SECTIONS], frame[WALL]) ** 2
    )
    return from_tip, total(colour * _norm(_both(at_lips)))


@part
def _end(reflection: float, delay: Complex) -> tuple[Complex, Complex]:
    return (load(_ZEROS) + 1, load(_ZEROS)), _scaled(delay, reflection)


@part
def _ladder(
    branch: tuple[Complex, Complex], shares: Floats, direction: int, delay: Complex
) -> tuple[Complex, Complex]:
    """Lengthen a branch by one section for each junction, given its share towards the far end."""
    direct, echo = branch
    for j in range(len(shares)):
        reflection = np.float32(1) - shares[j if direction > 0 else len(shares) - 1 - j]
        direct, echo = (
            _sum(direct, _scaled(echo, reflection)),
            _product(_sum(echo, _scaled(direct, reflection)), delay),
        )
    return direct, echo


@part
def _through(shares: Floats, wall: float) -> float:
    gain = 1.0
    for j in range(len(shares)):
        gain *= shares[j] * wall
    return gain


@part
def _both(branch: tuple[Complex, Complex]) -> Complex:
    return _sum(branch[0], branch[1])


@part
def _sum(a: Complex, b: Complex) -> Complex:
    return a[0] + b[0], a[1] + b[1]


@part
def _product(a: Complex, b: Complex) -> Complex:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@part
def _scaled(a: Complex, factor: float) -> Complex:
    return a[0] * factor, a[1] * factor


@part
def _norm(a: Complex) -> Lanes:
    return a[0] * a[0] + a[1] * a[1]
