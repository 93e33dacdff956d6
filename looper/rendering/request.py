"""What a pattern asks for: one voice over one cycle. Equal requests give equal audio."""

from typing import Annotated

from msgspec import Meta, Struct

from looper.errors import LooperError
from looper.rendering.controls import CONTROLS

MAX_NOTES = 256
MAX_CURVE_POINTS = 512
MAX_POINTS = 16_384
MIN_CPS = 1 / 30
MAX_CPS = 20.0

# A cycle's audio runs this far past its end, and a note sounds in full this far either side of
# itself, so that the player has something to fade.
OVERLAP_S = 0.01
# In the singing mode, a syllable's first consonants start at most this long before its note.
MAX_LEAD_S = 0.16

Cycles = Annotated[float, Meta(ge=-1e6, le=1e6)]
Midi = Annotated[float, Meta(ge=-128, le=256)]
Scale = Annotated[tuple[Midi, ...], Meta(max_length=48)]
# Points are spread evenly over the part of the note that is inside the cycle, both ends included.
Curve = float | Annotated[list[float], Meta(min_length=1, max_length=MAX_CURVE_POINTS)]


class Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt field is an error."""


class TakeRef(Strict, frozen=True):
    """A take, which never changes, and the number of cycles that it is stretched over."""

    id: Annotated[str, Meta(min_length=1, max_length=128)]
    length_cycles: Annotated[float, Meta(ge=1 / 64, le=4096)]


class Intonation(Strict, frozen=True):
    """A typed sentence, whose predicted pitch and loudness are stretched over the loop."""

    text: Annotated[str, Meta(min_length=1, max_length=500)]
    # None is the most likely contour.
    seed: Annotated[int, Meta(ge=0, lt=2**32)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=4)] | None = None


def _check_names(names: set[str]) -> None:
    if unknown := names - CONTROLS.keys():
        raise LooperError(
            f"there is no control called {min(unknown)[:40]!r}; there are {', '.join(CONTROLS)}"
        )


class LiveNote(Strict, frozen=True):
    """What one voice does to a live microphone until it is told otherwise. Fields are Note's."""

    pitch: Midi | None = None
    scale: Scale = ()
    controls: dict[str, float] = {}
    blend: dict[str, float] = {}

    def __post_init__(self) -> None:
        _check_names(self.controls.keys() | self.blend.keys())


class Note(Strict, frozen=True):
    """A stretch of the voice. It ends early if the next note begins."""

    # In cycles from the start of this cycle, not clipped to it.
    begin: Cycles
    end: Cycles
    # None keeps the take's own melody.
    pitch: Midi | None = None
    # Where the take is at `begin`, from 0 to 1. None is where the clock has brought the loop.
    position: Cycles | None = None
    # How fast the take moves on from there: 1 is the loop's own pace, 0 freezes, -1 reverses.
    # It wraps at the ends, and leaves the pitch alone.
    rate: Annotated[float, Meta(ge=-1024, le=1024)] = 1.0
    # Plays this syllable (modulo their number) in place of `position`, at `rate` times the speed
    # at which it was spoken. With `sing` its vowel lands on `begin` and is held until `end`.
    syllable: Annotated[int, Meta(ge=-(2**31), lt=2**31)] | None = None
    sing: bool = False
    # Pitch classes (0 is C) that the pitch snaps to.
    scale: Scale = ()
    # By their names in CONTROLS.
    controls: dict[str, Curve] = {}
    # For a control, how much of it is heard: 0 is the take's own track, 1 (the default) replaces.
    blend: dict[str, Curve] = {}
    gain: Annotated[float, Meta(ge=0, le=1)] = 1.0

    def __post_init__(self) -> None:
        if self.end <= self.begin:
            raise LooperError("a note has to end after it begins")
        _check_names(self.controls.keys() | self.blend.keys())


class CycleRequest(Strict, frozen=True):
    """One voice's cycle.

    `notes` holds those that touch the cycle and the nearest one on either side, so that joins,
    glides and early consonants agree with the neighbouring cycles.
    """

    take: TakeRef
    # Only its value modulo the length of each take matters.
    cycle: Annotated[float, Meta(ge=-1e9, le=1e9)]
    cps: Annotated[float, Meta(ge=MIN_CPS, le=MAX_CPS)]
    notes: Annotated[list[Note], Meta(max_length=MAX_NOTES)]
    # The melody of another take, for notes with no pitch of their own.
    pitch_from: TakeRef | None = None
    # This take's syllables, moved to where those of another take fall.
    rhythm_from: TakeRef | None = None
    intonation: Intonation | None = None

    def __post_init__(self) -> None:
        curves = (c for n in self.notes for c in (*n.controls.values(), *n.blend.values()))
        if sum(len(curve) for curve in curves if isinstance(curve, list)) > MAX_POINTS:
            raise LooperError(f"a cycle's curves may have {MAX_POINTS} points between them")

    @property
    def take_ids(self) -> set[str]:
        """The takes that rendering will read."""
        return {ref.id for ref in (self.take, self.pitch_from, self.rhythm_from) if ref}
