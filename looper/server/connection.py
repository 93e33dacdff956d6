"""The websocket: reads a peer's requests, holds them to the limits, and answers each."""

import asyncio
import contextlib
import logging

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from looper.errors import LooperError
from looper.room.errors import TryLater
from looper.server import limits
from looper.server import messages as m
from looper.server.access import HUB, SITE, visit
from looper.server.clock import now
from looper.server.context import Context
from looper.server.handlers import FOR_EVERYONE, FOR_PERFORMERS
from looper.server.peer import Peer, spawn

HEARTBEAT_S = 15
REFUSAL_PAUSE_S = 1 / limits.REQUESTS_PER_S

log = logging.getLogger(__name__)


class _Envelope(msgspec.Struct):
    id: m.Id = 0


_decode_request = m.decoder(m.Request).decode
_decode_envelope = msgspec.msgpack.Decoder(_Envelope).decode
_MALFORMED = (msgspec.MsgspecError, ValueError, RecursionError)


async def connect(request: web.Request) -> web.WebSocketResponse:
    venue, key, listen_only = visit(request)
    socket = web.WebSocketResponse(
        timeout=1, heartbeat=HEARTBEAT_S, compress=False, max_msg_size=limits.MAX_MESSAGE_BYTES + 1
    )
    await socket.prepare(request)
    most = limits.MAX_LISTENERS if listen_only else limits.MAX_PERFORMERS
    if request.transport is None or sum(x.listen_only == listen_only for x in venue.peers) >= most:
        reason = f"the room is full: it has {most} peers on this link"
        await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=reason.encode())
        return socket
    codec: m.Codec = "f32" if request.app[SITE].is_local(request) else "delta8"
    peer = Peer(socket, request.transport, key, listen_only=listen_only, codec=codec)
    room = venue.entry
    peer.send(
        m.Welcome(
            m.PROTOCOL, peer.id, room.name, listen_only, room.listen_key, now(), limits.STATED
        )
    )
    venue.join(peer)
    try:
        await _read(Context(request.app[HUB], venue, peer))
    finally:
        for task in peer.renders:
            task.cancel()
        venue.leave(peer)
    return socket


async def _read(at: Context) -> None:
    allowance = limits.Allowance(now())
    unanswered: set[asyncio.Task] = set()
    async for frame in at.peer.socket:
        if frame.type is WSMsgType.ERROR:
            return
        data = frame.data if frame.type is WSMsgType.BINARY else b""
        try:
            ask = _decode_request(data)
        except _MALFORMED as error:
            cause = str(error)[:300] if data else "it has to be a binary msgpack map"
            await _refuse(at, _id_in(data), LooperError(f"cannot read the message: {cause}"))
            continue
        cost = 1 if isinstance(ask, m.Chunk | m.Upload) else 1 + len(data) // 8192
        if not allowance.spend(cost, now()):
            most = limits.REQUESTS_PER_S
            await _refuse(at, ask.id, TryLater(f"too many requests: the limit is {most} a second"))
        elif len(unanswered) >= limits.MAX_UNANSWERED and not isinstance(ask, m.Ping | m.Cancel):
            most = limits.MAX_UNANSWERED
            await _refuse(at, ask.id, TryLater(f"too many voices: {most} requests may wait"))
        else:
            task = spawn(_answer(at, ask))
            unanswered.add(task)
            task.add_done_callback(unanswered.discard)
            if isinstance(ask, m.Render):
                at.peer.renders[task] = ask.id
                task.add_done_callback(lambda done: at.peer.renders.pop(done, None))
            # Starts the handler, so that requests take effect in order, and lets other peers in.
            await asyncio.sleep(0)


async def _answer(at: Context, ask: m.Request) -> None:
    """A big answer keeps its lane until it has left, so a slow reader holds up only itself."""
    if not isinstance(ask, m.Render | m.Describe):
        await at.peer.send(await _reply(at, ask))
        return
    deadline = getattr(ask, "deadline", None) or now()
    async with at.peer.lanes.turn(lambda: deadline):
        await asyncio.shield(at.peer.send(await _reply(at, ask)))


async def _reply(at: Context, ask: m.Request) -> m.Message:
    handler = (FOR_EVERYONE if at.peer.listen_only else FOR_PERFORMERS).get(type(ask))
    if handler is None:
        return m.Error(ask.id, "this link is for listening: it cannot record or change loops")
    try:
        return await handler(at, ask) or m.Ok(ask.id)
    except LooperError as error:
        return _error(ask.id, error)
    except Exception:
        log.exception("a %s request failed", type(ask).__name__.lower())
        return m.Error(ask.id, "the server failed on this request; its log says why")


async def _refuse(at: Context, request: int, error: LooperError) -> None:
    """The pause keeps a flood of bad messages from taking the other peers' time."""
    at.peer.send(_error(request, error))
    await asyncio.sleep(REFUSAL_PAUSE_S)


def _error(request: int, error: LooperError) -> m.Error:
    return m.Error(request, str(error), isinstance(error, TryLater))


def _id_in(data: bytes) -> int:
    with contextlib.suppress(*_MALFORMED):
        return _decode_envelope(data).id
    return 0
