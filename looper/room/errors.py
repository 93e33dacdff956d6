"""A refusal that is nobody's mistake."""

from looper.errors import LooperError


class TryLater(LooperError):
    """The same request may succeed later: the disk is full, or the server is busy."""
