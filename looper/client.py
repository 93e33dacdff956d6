"""A room's websocket from Python, for scripts, tests and load tools."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Callable
from itertools import count
from typing import Any, Self

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from looper.errors import LooperError
from looper.rendering.request import CycleRequest, Note, TakeRef
from looper.room.errors import TryLater
from looper.server import messages as m
from looper.server.codec import decode_audio
from looper.tracks import Floats

CHUNK_BYTES = 256 * 1024

_decode = m.decoder(m.Message).decode


class Client:
    """`welcome`, `loops`, `peers` and `clock` hold what the server has last said."""

    welcome: m.Welcome
    clock: m.Clock

    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.loops: dict[str, m.LoopInfo] = {}
        self.peers: list[m.PeerInfo] = []
        self.on_progress: Callable[[m.Progress], None] = lambda _: None
        self._ids = count(1)
        self._answers: dict[int, asyncio.Future] = {}
        self._news = asyncio.Event()
        self._reader = asyncio.create_task(self._read())

    @classmethod
    @contextlib.asynccontextmanager
    async def connect(cls, link: str, **options: Any) -> AsyncIterator[Self]:
        """`link` is the room's, as the server prints it. The options go to `websockets`."""
        url = f"ws{link.removeprefix('http').rstrip('/')}/ws"
        async with connect(url, max_size=None, compression=None, **options) as socket:
            client = cls(socket)
            await client.until(lambda: hasattr(client, "clock"))
            yield client
        await client._reader

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait for news from the server that makes `condition` true."""
        while not condition():
            if self._reader.done():
                raise self._closed()
            self._news.clear()
            await self._news.wait()

    async def ask(self, request: m.Request) -> Any:
        """The request's answer. A refusal is raised as LooperError, or TryLater."""
        request = msgspec.structs.replace(request, id=next(self._ids))
        answer = self._answers[request.id] = asyncio.get_running_loop().create_future()
        try:
            await self.socket.send(msgspec.msgpack.encode(request))
            reply = await answer
        except ConnectionClosed:
            reply = None
        finally:
            del self._answers[request.id]
        if reply is None:
            raise self._closed()
        if isinstance(reply, m.Error):
            raise (TryLater if reply.retry else LooperError)(reply.message)
        return reply

    async def upload(self, name: str, data: bytes, token: str | None = None, **fields: Any) -> Any:
        """Make a loop of an audio file. The fields are those of the `upload` message."""
        token = token or secrets.token_hex(16)
        *starts, last = range(0, max(1, len(data)), CHUNK_BYTES)
        for start in starts:
            await self.ask(m.Chunk(token, start, data[start : start + CHUNK_BYTES]))
        return await self.ask(m.Upload(token, name, data[last:], last, **fields))

    async def render(
        self, name: str, cycle: int, cps: float = 0.5, notes: list[Note] | None = None
    ) -> Floats:
        """One cycle of a loop with all its layers. With no notes, its own melody."""
        if name not in self.loops or (now := self.loops[name].now) is None:
            raise LooperError(f"there is no loop called {name!r}")
        requests = (
            CycleRequest(
                TakeRef(x.take, now.cycles), cycle - now.offset, cps, notes or [Note(0, 1)]
            )
            for x in now.layers
        )
        first, *rest = await asyncio.gather(*(self.ask(m.Render(x)) for x in requests))
        return sum((decode_audio(x.sound) for x in rest), decode_audio(first.sound))

    async def _read(self) -> None:
        try:
            with contextlib.suppress(ConnectionClosed):
                while True:
                    self._take_in(_decode(await self.socket.recv(decode=False)))
        finally:
            self._news.set()
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_result(None)

    def _take_in(self, message: Any) -> None:
        match message:
            case m.Welcome():
                self.welcome = message
            case m.Loops():
                self.loops = {loop.name: loop for loop in message.loops}
            case m.Peers():
                self.peers = message.peers
            case m.Clock():
                self.clock = message
            case m.Progress():
                self.on_progress(message)
            case _ if (answer := self._answers.get(message.id)) and not answer.done():
                answer.set_result(message)
        self._news.set()

    def _closed(self) -> ConnectionError:
        code, reason = self.socket.close_code, self.socket.close_reason
        return ConnectionError(f"the connection closed ({code}) {reason or ''}".strip())
