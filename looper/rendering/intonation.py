"""A take given the pitch and dynamics of a typed sentence."""

from functools import lru_cache

import numpy as np

from looper.rendering.overrides import Numbers
from looper.rendering.pitch import to_midi
from looper.rendering.request import Intonation
from looper.tracks import FRAME_RATE, Tracks

_PHRASE_FRAMES = round(0.4 * FRAME_RATE)  # dynamics slower than this are replaced; syllables stay
_MOST_GAIN = 3.0
_SILENCE = 0.01  # of the loud sounds' level. A pitch can be heard in the faintest hum.
_CONSONANT_FRAMES = round(0.3 * FRAME_RATE)  # that a line may start or end with, unvoiced


@lru_cache(maxsize=32)
def intone(tracks: Tracks, intonation: Intonation) -> tuple[Numbers, Numbers]:
    """A MIDI pitch and a gain for each frame, with the sentence spread over the take's voice."""
    # The predictor brings onnxruntime, which most rendering can do without.
    from looper.text.prosody import FRAME_S, MAX_DURATION_S, predict_prosody

    sounding = tracks["level"] >= _SILENCE * np.percentile(tracks["level"], 99)
    voiced = (tracks["voicing"] > 0.5) & sounding
    if not voiced.any():
        voiced = np.ones_like(voiced)
    frames = np.arange(len(tracks))
    first, last = frames[voiced][[0, -1]]
    near = (first - _CONSONANT_FRAMES <= frames) & (frames <= last + _CONSONANT_FRAMES)
    first, last = frames[near & sounding][[0, -1]]
    prosody = predict_prosody(
        intonation.text,
        seed=intonation.seed,
        temperature=intonation.temperature,
        register_hz=float(np.median(tracks["pitch_hz"][voiced])),
        reader="piper" if tracks.vowels_s else "person",
        duration_s=float(np.clip((last - first) / FRAME_RATE, FRAME_S, MAX_DURATION_S)),
    )
    places = np.linspace(first, last, len(prosody.f0_hz))
    wanted = _phrasing(np.interp(frames, places, prosody.rms), np.ones(len(frames)))
    present = _phrasing(tracks["level"].astype(np.float64), voiced.astype(np.float64))
    gain = wanted / present * np.median(present[voiced]) / np.median(wanted[voiced])
    pitch = np.interp(frames, places, to_midi(prosody.f0_hz))
    return pitch, np.clip(gain, 1 / _MOST_GAIN, _MOST_GAIN)


def _phrasing(level: Numbers, weight: Numbers) -> Numbers:
    window = np.hanning(2 * _PHRASE_FRAMES + 1)
    centre = slice(_PHRASE_FRAMES, _PHRASE_FRAMES + len(level))
    total = np.convolve(level * weight, window)[centre]
    return (total + 1e-3) / (np.convolve(weight, window)[centre] + 1e-2)
