"""Recordings that come over the websocket, from their chunks to a stored take."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import PurePosixPath

from looper.audio import decode, wav_from_pcm
from looper.errors import LooperError
from looper.room.errors import TryLater
from looper.room.loops import Placement, Receipt
from looper.room.names import loop_name, name_from
from looper.room.recording import make_take, nearest_cycles, padded
from looper.room.room import Draft
from looper.room.take import Take
from looper.server.clock import now
from looper.server.context import Context
from looper.server.limits import MAX_ROOM_UPLOAD_BYTES
from looper.server.messages import Chunk, Discard, Message, Progress, Saved, Upload
from looper.tracks import SAMPLE_RATE

# Longer takes are analysed one at a time, so that those from a pedal never wait for them.
LONG_TAKE_S = 60


async def chunk(at: Context, ask: Chunk) -> None:
    _receive(at, ask)


async def discard(at: Context, ask: Discard) -> None:
    at.peer.uploads.pop(ask.token, None)
    async with at.peer.upload_turn:
        at.venue.drop_draft(ask.token)


async def upload(at: Context, ask: Upload) -> Message | None:
    name = name_from(PurePosixPath(ask.filename).stem) if ask.name is None else loop_name(ask.name)
    place = Placement(name, ask.overdub, ask.start_cycle, ask.base, ask.name is not None)
    data = bytes(_receive(at, ask))
    if not ask.draft:
        del at.peer.uploads[ask.token]
    at.venue.waiting_bytes += len(data)
    try:
        async with at.peer.upload_turn:
            if ask.sample_rate is not None:
                recording = await asyncio.to_thread(wav_from_pcm, data, ask.sample_rate)
            else:
                recording = data
            if receipt := await asyncio.to_thread(at.venue.loops.receipt, ask.token, recording):
                return None if ask.draft else Saved(ask.id, *receipt)
            take = await _analyse(at, ask, recording)
            if not ask.draft:
                return Saved(ask.id, *await save(at, take, recording, place, ask.token))
            _show_draft(at, take, _as_meant(at, place), ask.token)
            return None
    finally:
        at.venue.waiting_bytes -= len(data)
        if not ask.draft:
            at.venue.drop_draft(ask.token)


async def save(at: Context, take: Take, recording: bytes, place: Placement, token: str) -> Receipt:
    """Store a take, put it in place of its draft, and tell the room."""
    venue = at.venue
    venue.hold(take)

    def cue(receipt: Receipt) -> dict[str, float]:
        venue.room.drafts.pop(token, None)
        if not place.overdub:
            venue.recorded_by[venue.room.stored[receipt.name].version] = at.peer.client
        return _due(take, place._replace(name=receipt.name))

    return await venue.change(
        lambda: venue.loops.add(take, recording, _as_meant(at, place), token), cue
    )


def reporter(at: Context, request: int, doing: str) -> Callable[[float], None]:
    """For a thread to report its progress with. It also ends the work when the server stops."""
    loop = asyncio.get_running_loop()
    last = now()

    def report(done: float) -> None:
        nonlocal last
        if at.hub.stopping:
            raise TryLater("the server is stopping")
        if now() - last > 0.25:
            last = now()
            loop.call_soon_threadsafe(at.peer.send, Progress(request, float(done), doing))

    return report


def _receive(at: Context, ask: Chunk | Upload) -> bytearray:
    unfinished = sum(len(x) for peer in at.venue.peers for x in peer.uploads.values())
    if unfinished + at.venue.waiting_bytes + len(ask.data) > MAX_ROOM_UPLOAD_BYTES:
        raise TryLater("too much is being uploaded to this room at once")
    return at.peer.put_bytes(ask.token, ask.offset, ask.data)


async def _analyse(at: Context, ask: Upload, recording: bytes) -> Take:
    cps = ask.cps or at.venue.room.transport.timeline.cps
    async with at.venue.analyses:
        await asyncio.to_thread(at.venue.loops.archive.check_space, len(recording))
        audio = await asyncio.to_thread(decode, recording)
    cycles = ask.cycles or nearest_cycles(audio, cps)
    if ask.draft:
        if ask.cycles is None or ask.cps is None:
            raise LooperError("a draft needs `cycles` and `cps`")
        audio = padded(audio, cycles / cps)
    is_long = len(audio) > LONG_TAKE_S * SAMPLE_RATE
    async with at.hub.long_analysis if is_long else at.venue.analyses:
        progress = reporter(at, ask.id, "analysing")
        return await asyncio.to_thread(
            make_take, audio, cycles, at.hub.model, at.peer.name, progress
        )


def _show_draft(at: Context, take: Take, place: Placement, token: str) -> None:
    if at.peer in at.venue.peers:
        at.venue.room.drafts.pop(at.peer.draft or "", None)
        at.peer.draft = token
        at.venue.add_draft(token, Draft(take, place, now()), _due(take, place))


def _as_meant(at: Context, place: Placement) -> Placement:
    """Nobody collides with a take of their own that was still on its way."""
    with contextlib.suppress(KeyError):
        version = at.venue.room.stored[place.name].version
        if place.base is not None and at.venue.recorded_by[version] == at.peer.client:
            return place._replace(base=version)
    return place


def _due(take: Take, place: Placement) -> dict[str, float]:
    return {} if place.start_cycle is None else {place.name: place.start_cycle + take.info.cycles}
