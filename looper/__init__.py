"""Samuel Looper: a voice in, Pink Trombone out.

The public names load on first use, so that the command line starts without NumPy or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from looper.errors import LooperError

if TYPE_CHECKING:
    from looper.analysis.take import analyse as analyse
    from looper.rendering.live import LiveVoice as LiveVoice
    from looper.rendering.offline import render as render
    from looper.text.prosody import predict_prosody as predict_prosody
    from looper.text.say import say as say
    from looper.tracks import Tracks as Tracks

_HOMES = {
    "LiveVoice": "looper.rendering.live",
    "Tracks": "looper.tracks",
    "analyse": "looper.analysis.take",
    "predict_prosody": "looper.text.prosody",
    "render": "looper.rendering.offline",
    "say": "looper.text.say",
}

__all__ = ["LiveVoice", "LooperError", "Tracks", "analyse", "predict_prosody", "render", "say"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'looper' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
