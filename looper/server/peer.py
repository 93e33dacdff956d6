"""One connection to a room."""

import asyncio
import contextlib
import os
from collections.abc import Coroutine
from itertools import count
from typing import Any

import msgspec
from aiohttp import web

from looper.errors import LooperError
from looper.room.recording import check_size
from looper.server.gate import Gate
from looper.server.limits import MAX_OPEN_UPLOADS, MAX_UNREAD_BYTES
from looper.server.messages import Codec, Message, PeerInfo

CORES = min(os.cpu_count() or 1, 8)

encode = msgspec.msgpack.Encoder().encode
_numbers = count(1)
_background: set[asyncio.Task] = set()


def spawn(work: Coroutine[Any, Any, Any]) -> asyncio.Task:
    """A task that is kept until it is done."""
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_background.discard)
    return task


class Peer:
    def __init__(
        self,
        socket: web.WebSocketResponse,
        link: asyncio.Transport,
        key: str,
        *,
        listen_only: bool,
        codec: Codec,
    ) -> None:
        self.id = next(_numbers)
        self.socket = socket
        self.key = key
        self.listen_only = listen_only
        self.codec = codec
        self.name = ""
        self.client = f"peer {self.id}"
        self.recording: str | None = None
        self.busy_s = 0.0  # processor time that its renders took lately
        self.renders: dict[asyncio.Task, int] = {}  # with the ids of their requests
        self.lanes = Gate(CORES)
        self.uploads: dict[str, bytearray] = {}
        self.upload_turn = asyncio.Lock()
        self.draft: str | None = None  # the token of the one that it has in the room
        self._link = link

    @property
    def info(self) -> PeerInfo:
        return PeerInfo(self.id, self.name, self.listen_only, self.recording)

    def send(self, message: Message | bytes) -> asyncio.Task:
        """Messages leave in the order of the calls. Await the result to keep to the peer's pace."""
        return spawn(self._write(message if isinstance(message, bytes) else encode(message)))

    def close(self, code: int, reason: str) -> asyncio.Task:
        return spawn(self.socket.close(code=code, message=reason.encode(), drain=False))

    def put_bytes(self, token: str, offset: int, data: bytes) -> bytearray:
        """Everything that has come of an upload. The oldest unfinished one makes way."""
        received = self.uploads.pop(token, bytearray())
        if offset > len(received):
            raise LooperError(
                f"only {len(received)} bytes of this upload have come, not {offset}: send it again"
            )
        check_size(offset + len(data))
        received[offset:] = data
        if len(self.uploads) >= MAX_OPEN_UPLOADS:
            del self.uploads[next(iter(self.uploads))]
        self.uploads[token] = received
        return received

    async def _write(self, data: bytes) -> None:
        if self._link.is_closing():
            return
        if self._link.get_write_buffer_size() > MAX_UNREAD_BYTES:
            self._link.abort()
            return
        with contextlib.suppress(ConnectionError):
            await self.socket.send_bytes(data)
