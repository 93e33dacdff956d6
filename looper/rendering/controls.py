"""The controls that a pattern, the command line or Python can set on a voice."""

from typing import NamedTuple


class Control(NamedTuple):
    """Values outside low..high are clamped. One that is not a number counts as not set."""

    low: float
    high: float
    meaning: str


CONTROLS = {
    "voiceness": Control(0, 1, "0 whispers at the same loudness, 1 is the take's own voice"),
    "tenseness": Control(0, 1, "lax and soft to pressed and bright"),
    "breath": Control(0, 1, "no breath to as much breath as tone"),
    "lips": Control(0, 1, "closed, through rounded, to wide open"),
    "tongue": Control(0, 1, "back to front"),
    "tongue_height": Control(0, 1, "low to high"),
    "tip": Control(0, 1, "where the tongue's tip is: soft palate to teeth"),
    "tip_height": Control(0, 1, "lowered to touching the roof of the mouth"),
    "nasal": Control(0, 1, "velum shut to wide open"),
    "formant": Control(0, 1, "a long tract to a short one; 0.5 is the take's own"),
    "transpose": Control(-48, 48, "semitones added to the pitch"),
    "snap": Control(0, 1, "how far the pitch is pulled to the scale; 1 once a scale is given"),
    "glide": Control(0, 10, "seconds that the pitch takes to arrive from the note before"),
    "vib": Control(0, 40, "rate of the vibrato in Hz"),
    "vibmod": Control(0, 24, "depth of the vibrato in semitones; 0.5 once vib is given"),
    "wobble": Control(0, 4, "slow wander of the pitch; 1 is Pink Trombone's own"),
}
