"""A finished recording to tracks."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from looper.analysis.controllers import Controller, load_controller
from looper.analysis.framing import blocks
from looper.analysis.loudness import levelled
from looper.analysis.network import Network
from looper.analysis.pitch import hindsight
from looper.analysis.stream import Listener
from looper.audio import prepare
from looper.tracks import Tracks, frame_count


def analyse(
    audio: ArrayLike,
    sample_rate: float,
    *,
    model: Controller | str | Path | None = None,
    progress: Callable[[float], object] | None = None,
) -> Tracks:
    """Tracks that make Pink Trombone say what `audio` says, at a standard loudness.

    `audio` is (samples,) or has a second axis of channels. `model` is another controller than the
    shipped one: a folder or hf:OWNER/NAME. `progress` is called with the share that is done.
    """
    samples = prepare(audio, sample_rate)
    controller = model if isinstance(model, Controller) else load_controller(model)
    if not isinstance(controller, Network):
        return controller.tracks(samples, progress)

    listener = Listener(controller)
    parts, lattices, done = [], [], 0
    for block in blocks(samples):
        frames, lattice = listener.push(block)
        parts.append(frames)
        lattices.append(lattice)
        done += len(frames)
        if progress:
            progress(done / frame_count(len(samples)))
    pitch = hindsight(lattices)
    tracks = Tracks(levelled(np.concatenate(parts)), len(samples))
    return _mend_cuts(tracks.replace(pitch_hz=pitch.hz, voicing=pitch.voiced))


def _mend_cuts(tracks: Tracks) -> Tracks:
    """Carry a held note to the recording's ends. The cut there sounds like a plosive, but is none.

    The first frame and the last two hear beyond the recording.
    """
    if len(tracks) > 5:
        voiced, level = tracks["voicing"] > 0.5, tracks["level"]
        if voiced[2] and level[1] / 4 < level[0] < 2 * level[2]:
            tracks.values[0] = tracks.values[1]
        if voiced[-3] and level[-2] < 2 * level[-3]:
            tracks.values[-2:] = tracks.values[-3]
    return tracks
