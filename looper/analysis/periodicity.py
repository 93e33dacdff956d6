"""The periods at which a stretch of sound repeats, and how well."""

import numpy as np
from numba import njit

from looper.tracks import HOP, SAMPLE_RATE, Floats

LOWEST_HZ = 52.0
HIGHEST_HZ = 1180.0
CANDIDATES = 7

DECIMATION = 4
RATE = SAMPLE_RATE / DECIMATION
AHEAD = HOP // DECIMATION  # the frame stands this many samples before the end of its window
SHORTEST = int(RATE / HIGHEST_HZ)
LONGEST = int(RATE / LOWEST_HZ) + 1
COMPARED = 224  # samples compared with those one period later: 20 ms
VECTOR = 32  # a count that is a multiple of this leaves no slow remainder to the compiled loop

# Anything periodic also repeats at twice its period, so lower pitches must fit better to win.
OCTAVE_COST = 0.3
# Misfit is judged on a log scale down to this floor. In a clean voice, a 2% misfit at half the
# period is then proof of a weak fundamental, while in a rough voice it means nothing.
MISFIT_FLOOR = 0.012
# Noise ringing in a formant looks like a rough, high voice. Real high voices are clean, so above
# middle C, misfit beyond CLEAN_MISFIT costs this much more per octave.
RINGING_COST = 7.0
CLEAN_MISFIT = 0.08


@njit(cache=True, nogil=True, fastmath=True)
def _correlations(window: Floats, out: Floats) -> None:
    """Normalised correlation by lag, centred on the frame as far as the window reaches ahead."""
    energy = np.zeros(len(window) + 1)
    for i in range(len(window)):
        energy[i + 1] = energy[i] + window[i] * window[i]
    for lag in range(SHORTEST - 1, LONGEST + 2):
        count = max(COMPARED, (lag * 4 // 3 + VECTOR - 1) // VECTOR * VECTOR)
        end = min(len(window), len(window) - AHEAD + (count + lag) // 2)
        start = end - count - lag
        early, late = window[start : start + count], window[start + lag : end]
        product = np.float32(0.0)
        for i in range(count):
            product += early[i] * late[i]
        both = (energy[start + count] - energy[start]) * (energy[end] - energy[start + lag])
        out[lag] = product / (np.sqrt(max(both, 0.0)) + 1e-20)


@njit(cache=True, nogil=True)
def candidates(windows: Floats) -> tuple[Floats, Floats]:
    """The best pitches of each window (frames, samples at RATE).

    Returns their log2 in Hz and their costs, both (frames, CANDIDATES). Unused places cost inf.
    """
    octaves = np.zeros((len(windows), CANDIDATES), np.float32)
    costs = np.full((len(windows), CANDIDATES), np.inf, np.float32)
    fit = np.zeros(LONGEST + 2, np.float32)
    for frame in range(len(windows)):
        _correlations(np.ascontiguousarray(windows[frame]), fit)
        for lag in range(SHORTEST, LONGEST + 1):
            before, peak, after = fit[lag - 1], fit[lag], fit[lag + 1]
            if peak < 0.2 or peak <= before or peak < after:
                continue
            bend = 2.0 * peak - before - after
            shift = 0.5 * (after - before) / bend
            # A parabola falls short of a sharp peak between two lags, by up to the last term.
            height = peak + 0.25 * (after - before) * shift + 0.4 * (bend * shift) ** 2
            misfit = max(0.0, 1.0 - height)
            octave = np.log2(RATE / (lag + shift))
            cost = np.log(misfit + MISFIT_FLOOR) + OCTAVE_COST * (8.0 - octave)
            cost += RINGING_COST * max(0.0, misfit - CLEAN_MISFIT) * max(0.0, octave - 8.0)
            worst = np.argmax(costs[frame])
            if cost < costs[frame, worst]:
                octaves[frame, worst], costs[frame, worst] = octave, cost
    return octaves, costs
