"""The one exception that users are meant to read."""


class LooperError(ValueError):
    """Something that the user can put right. The message names the cause in plain words."""
