"""The live websocket. It is apart from the room's, so that no render is ever in a block's way."""

import asyncio
import contextlib
import gc
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from looper.analysis.loudness import PEAK_LEVEL, SCALED
from looper.errors import LooperError
from looper.room.errors import TryLater
from looper.server import limits
from looper.server.access import HUB, SITE, Visit, visit
from looper.server.clock import now
from looper.server.connection import HEARTBEAT_S
from looper.server.hub import KEY_CHANGED
from looper.server.live_messages import Block, Spans, Sung
from looper.server.live_places import Places, places_for
from looper.server.live_stream import Stream
from looper.server.messages import Codec, Error
from looper.server.peer import encode
from looper.tracks import FRAME_RATE, NAMES, RANGES

MAX_BLOCK_BYTES = 2**15
BLOCKS_PER_S = 1.1 * FRAME_RATE
BLOCK_BURST = 16
# After a block that is not sung. It holds back a flood, and still clears a stall's backlog.
SKIP_PAUSE_S = 0.002

# The ranges of pitch and of the gains are far wider than any voice.
SPANS = Spans(
    {name: (low, high) for name, (low, high, _) in RANGES.items()}
    | {NAMES[column]: (0.0, 1.0) for column in SCALED}
    | {"level": (0.0, PEAK_LEVEL), "pitch_hz": (55.0, 1100.0)}
)

_decode = msgspec.msgpack.Decoder(Block).decode


def shorten_pauses() -> None:
    """Call once all is loaded. A block has 20 ms to spare, and Python's own pauses are longer."""
    gc.freeze()  # a full collection would visit all of numba
    sys.setswitchinterval(0.0005)  # a block waits this long for a busy thread, a dozen times


class Live:
    """Every stream of a server. They share one thread, and so never more than one core."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._places = Places()
        self._sockets: dict[web.WebSocketResponse, str] = {}  # with their keys

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        guest = visit(request)
        socket = web.WebSocketResponse(
            timeout=1, heartbeat=HEARTBEAT_S, compress=False, max_msg_size=MAX_BLOCK_BYTES + 1
        )
        await socket.prepare(request)
        most = limits.MAX_LISTENERS if guest.listen_only else limits.MAX_PERFORMERS
        if Counter(self._sockets.values())[guest.key] >= most:
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=b"the room is full")
            return socket
        self._sockets[socket] = guest.key
        try:
            kind: Codec = "f32" if request.app[SITE].is_local(request) else "delta8"
            stream = await asyncio.to_thread(Stream, request.app[HUB].model, kind)
            with contextlib.suppress(ConnectionError):
                await self._serve(socket, guest, stream)
        finally:
            del self._sockets[socket]
        return socket

    async def close(self, _: web.Application) -> None:
        await asyncio.gather(*(x.close(code=WSCloseCode.GOING_AWAY) for x in self._sockets))

    async def _serve(self, socket: web.WebSocketResponse, guest: Visit, stream: Stream) -> None:
        await socket.send_bytes(encode(SPANS))
        allowance = limits.Allowance(now(), BLOCKS_PER_S, BLOCK_BURST)
        async for frame in socket:
            if guest.key not in (guest.venue.entry.key, guest.venue.entry.listen_key):
                await socket.close(code=KEY_CHANGED, message=b"the room has a new link")
                return
            block = Block()
            answer: Sung | Error | None = None
            try:
                block = _read(frame.data if frame.type is WSMsgType.BINARY else b"")
                if allowance.spend(1, now()):
                    answer = await self._sing(block, guest, stream)
            except LooperError as error:
                answer = Error(block.id, str(error), isinstance(error, TryLater))
            await socket.send_bytes(encode(answer or Sung(block.id)))
            if not isinstance(answer, Sung):
                await asyncio.sleep(SKIP_PAUSE_S)

    async def _sing(self, block: Block, guest: Visit, stream: Stream) -> Sung:
        if block.microphone and guest.listen_only:
            raise LooperError("this link is for listening: it cannot sing live")
        self._places.take(stream, places_for(block), guest.listen_only, now())
        takes = {x.take: await guest.venue.tracks(x.take) for x in block.carriers if x and x.take}
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, stream.sing, block, takes)


def _read(data: bytes) -> Block:
    try:
        return _decode(data)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise LooperError(f"cannot read the block: {str(error)[:300]}") from error
