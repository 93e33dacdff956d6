"""Text to tracks: Piper speaks it, and Samuel listens."""

from dataclasses import replace
from pathlib import Path

from looper.analysis.controllers import Controller
from looper.analysis.take import analyse
from looper.text import DEFAULT_VOICE
from looper.text.speech import Progress, speak
from looper.tracks import Tracks


def say(
    text: str,
    *,
    voice: str | Path = DEFAULT_VOICE,
    model: Controller | str | Path | None = None,
    downloading: Progress | None = None,
) -> Tracks:
    """Tracks that make Pink Trombone say `text`, with its syllables marked.

    `voice` is a folder with a Piper voice, or the name of one on its hub, which is downloaded once.
    `downloading` is then called with the share that is done.
    """
    speech = speak(text, str(voice), downloading)
    tracks = analyse(speech.audio, speech.sample_rate, model=model)
    return replace(tracks, vowels_s=speech.vowels_s)
