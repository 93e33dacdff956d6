"""Where each track is in a frame, as constants that compiled code can use."""

from looper.tracks import COLUMN

PITCH_HZ = COLUMN["pitch_hz"]
PULSE = COLUMN["pulse"]
RD = COLUMN["rd"]
BREATH = COLUMN["breath"]
WHISPER = COLUMN["whisper"]
HISS = COLUMN["hiss"]
LIP_HISS = COLUMN["lip_hiss"]
DULLNESS = COLUMN["dullness"]
TURBULENCE = COLUMN["turbulence"]
RIPPLE = COLUMN["ripple"]
TONGUE = COLUMN["tongue"]
TONGUE_OPENING = COLUMN["tongue_opening"]
TIP = COLUMN["tip"]
TIP_OPENING = COLUMN["tip_opening"]
LIPS = COLUMN["lips"]
VELUM = COLUMN["velum"]
TRACT_RATE = COLUMN["tract_rate"]
WALL = COLUMN["wall"]
GLOTTIS = COLUMN["glottis"]
