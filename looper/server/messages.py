"""The websocket's messages: one msgpack map each, tagged by `type`. See docs/protocol.md."""

from functools import reduce
from operator import or_
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from looper.rendering.request import MAX_CPS, MIN_CPS, CycleRequest
from looper.room.limits import MAX_CYCLES, MIN_CYCLES
from looper.room.loops import Operation
from looper.room.transport import Timeline
from looper.text import DEFAULT_REGISTER_HZ

PROTOCOL = 1

Cps = Annotated[float, Meta(ge=MIN_CPS, le=MAX_CPS)]
Cycle = Annotated[float, Meta(ge=-1e9, le=1e9)]
Time = Annotated[float, Meta(ge=0, le=1e11)]
Name = Annotated[str, Meta(max_length=200)]
Token = Annotated[str, Meta(min_length=1, max_length=128)]
Id = Annotated[int, Meta(ge=0, lt=2**53)]
Codec = Literal["f32", "delta8"]


class Request(Struct, kw_only=True, forbid_unknown_fields=True, tag=str.lower):
    """From a peer. Each gets one answer with its `id`, unless it is a render that is cancelled."""

    id: Id = 0


class Hello(Request):
    """Who this is. `client` stays the same when a page reconnects."""

    name: Name = ""
    client: Token | None = None
    codec: Codec | None = None


class Status(Request):
    """The loop that this peer is recording, or None."""

    recording: Name | None = None


class Ping(Request):
    pass


class Play(Request):
    """This peer is playing, and was at `cycle` at the server's `time`."""

    cps: Cps
    cycle: Cycle
    time: Time


class Tempo(Request):
    """This peer's code changed the tempo at the server's `time`."""

    cps: Cps
    time: Time


class Stop(Request):
    pass


class Render(Request):
    request: CycleRequest
    deadline: Time | None = None
    mouth: bool = False


class Cancel(Request):
    """Forget the render that was asked for under the id `render`."""

    render: Id


class Chunk(Request):
    """Bytes of an upload, at `offset`. Whatever was sent from there on is replaced."""

    token: Token
    offset: Annotated[int, Meta(ge=0)]
    data: bytes


class Upload(Request):
    """Make a take of the first `offset` bytes sent in chunks, followed by `data`."""

    token: Token
    name: Name | None = None
    data: bytes = b""
    offset: Annotated[int, Meta(ge=0)] = 0
    # Without a name, the loop gets a free one that looks like this.
    filename: Annotated[str, Meta(max_length=1000)] = ""
    # With a rate the bytes are mono int16, little-endian. Without, they are an audio file.
    sample_rate: int | None = None
    cycles: Annotated[float, Meta(ge=MIN_CYCLES, le=MAX_CYCLES)] | None = None
    cps: Cps | None = None
    start_cycle: Annotated[int, Meta(ge=-(10**9), le=10**9)] | None = None
    overdub: bool = False
    base: Id | None = None
    draft: bool = False


class Discard(Request):
    """Drop an upload's chunks and its draft."""

    token: Token


class Edit(Request):
    name: Name
    operation: Operation


class Rename(Request):
    name: Name
    to: Name


class Describe(Request):
    """Ask for a layer's tracks and syllables."""

    take: Token


class Say(Request):
    """Make a loop of typed text, unless it is there already."""

    text: str
    name: Name | None = None
    cycles: Annotated[float, Meta(ge=MIN_CYCLES, le=MAX_CYCLES)] | None = None
    cps: Cps | None = None


class Prosody(Request):
    """Ask how a sentence would be spoken."""

    text: str
    seed: int | None = None
    temperature: float | None = None
    register_hz: float = DEFAULT_REGISTER_HZ


class Message(Struct, tag=str.lower):
    """From the server."""


class Welcome(Message):
    protocol: int
    peer: int
    room: str
    listen_only: bool
    listen_key: str
    time: float
    limits: dict[str, float]


class LayerInfo(Struct):
    take: str
    duration_s: float
    author: str
    model: str
    text: str | None


class ArrangementInfo(Struct):
    cycles: float
    offset: float
    layers: list[LayerInfo]


class LoopInfo(Struct):
    name: str
    version: int
    now: ArrangementInfo | None
    before: ArrangementInfo | None
    from_cycle: int | None
    can_undo: bool
    can_redo: bool
    draft: bool


class Loops(Message):
    loops: list[LoopInfo]


class PeerInfo(Struct):
    id: int
    name: str
    listen_only: bool
    recording: str | None


class Peers(Message):
    peers: list[PeerInfo]


class Clock(Message):
    timeline: Timeline
    players: list[int]


class Ok(Message):
    id: int


class Pong(Message):
    id: int
    time: float


class Progress(Message):
    """Comes before the answer to a long request."""

    id: int
    done: float
    doing: str


class Saved(Message):
    """The take is on disk. `name` is not the one asked for if someone else got there first."""

    id: int
    name: str
    take: str
    cycles: float


class Frames(Struct):
    """A table with a row per frame."""

    names: tuple[str, ...]
    frame_rate: float
    values: bytes  # float32, little-endian, row by row


class Mouth(Struct):
    """A render's tracks as played, and the tract's 44 diameters per frame in 1/50ths."""

    tracks: Frames
    diameters: bytes


class Sound(Struct):
    codec: Codec
    n_samples: int
    data: bytes
    mouth: Mouth | None = None


class Audio(Message):
    id: int
    sound: Sound


class Description(Message):
    id: int
    duration_s: float
    tracks: Frames
    diameters: bytes
    syllables: list[tuple[float, ...]]


class Contour(Message):
    """A value for every 100 ms."""

    id: int
    f0_hz: list[float]
    rms: list[float]
    voiced: list[bool]


class Error(Message):
    """`retry` says whether the same request may succeed later."""

    id: int
    message: str
    retry: bool = False


def decoder(base: type[Struct]) -> msgspec.msgpack.Decoder:
    """Reads any message that derives from `base`."""
    return msgspec.msgpack.Decoder(reduce(or_, base.__subclasses__()))
