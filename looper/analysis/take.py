"""A finished recording to tracks."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from looper.analysis import spectra
from looper.analysis.controllers import Controller, load_controller
from looper.analysis.dryer import is_roomy
from looper.analysis.framing import BLOCK, blocks
from looper.analysis.loudness import levelled
from looper.analysis.network import Network
from looper.analysis.pitch import hindsight
from looper.analysis.stream import Listener
from looper.audio import prepare
from looper.tracks import HOP, Tracks, frame_count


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

    count, listener, lattices = frame_count(len(samples)), Listener(), []
    heard = np.empty((count, spectra.WIDTH), np.float32)
    spans = [slice(first, first + BLOCK // HOP) for first in range(0, count, BLOCK // HOP)]
    tell = progress or (lambda _: None)
    for done, (span, block) in enumerate(zip(spans, blocks(samples), strict=True), 1):
        heard[span], lattice = listener.push(block)
        lattices.append(lattice)
        tell(done / len(spans) / 2)
    if controller.dryer and is_roomy(heard):
        heard = controller.dryer.dried(heard)
    parts, state = [], controller.silence()
    for done, span in enumerate(spans, 1):
        frames, state = controller.predict(heard[span], state)
        parts.append(frames)
        tell(0.5 + done / len(spans) / 2)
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
