"""The live websocket's messages. See docs/live.md."""

from typing import Annotated

from msgspec import Meta, Struct

from looper.rendering.request import LiveNote, Strict
from looper.server.messages import Id, Mouth, Sound, Token
from looper.tracks import HOP

MAX_VOICES = 8
MAX_CARRIERS = 4

Pcm = Annotated[bytes, Meta(min_length=2 * HOP, max_length=2 * HOP)]  # int16, little-endian


class Carrier(Strict, frozen=True):
    """A sound for the vocoder. Without a take, the mouth is the microphone's."""

    samples: Pcm
    note: LiveNote = LiveNote()
    take: Token | None = None
    # Where the take is at the end of the block.
    position: Annotated[float, Meta(ge=0, le=1)] = 0.0


class Block(Strict, frozen=True, tag=str.lower):
    """One frame of audio from a page. A place in either list is one voice from block to block."""

    id: Id = 0
    microphone: Pcm | None = None
    notes: Annotated[tuple[LiveNote | None, ...], Meta(max_length=MAX_VOICES)] = ()
    carriers: Annotated[tuple[Carrier | None, ...], Meta(max_length=MAX_CARRIERS)] = ()
    mouth: bool = False


class Spans(Struct, tag=str.lower):
    """Sent first: for each track, the values that its signal maps to 0 and 1."""

    tracks: dict[str, tuple[float, float]]


class Sung(Struct, tag=str.lower, omit_defaults=True):
    """A block's answer, with a sound for each note and carrier. It is empty if it was skipped."""

    id: int
    voices: list[Sound | None] = []
    vocoded: list[Sound | None] = []
    heard: Mouth | None = None  # the singer's own
    played: Mouth | None = None  # that of the first note or carrier
