"""What each request does. A handler that returns nothing is answered with `ok`."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import WSCloseCode

from looper.room.names import loop_name
from looper.room.transport import Timeline
from looper.server import messages as m
from looper.server import text, uploads
from looper.server.clock import now
from looper.server.context import Context

MAX_PEER_NAME = 40


async def hello(at: Context, ask: m.Hello) -> None:
    at.peer.name = " ".join(ask.name.split())[:MAX_PEER_NAME]
    at.peer.codec = ask.codec or at.peer.codec
    at.peer.client = ask.client or at.peer.client
    for other in at.venue.peers - {at.peer}:
        if other.client == at.peer.client:  # a connection that has not yet timed out
            at.venue.leave(other)
            other.close(WSCloseCode.OK, "this page has connected again")
    at.venue.tell_peers()


async def status(at: Context, ask: m.Status) -> None:
    at.peer.recording = None if ask.recording is None else loop_name(ask.recording)
    at.venue.tell_peers()


async def ping(at: Context, ask: m.Ping) -> m.Pong:
    return m.Pong(ask.id, now())


async def play(at: Context, ask: m.Play) -> None:
    room, own = at.venue.room, Timeline(ask.cps, ask.cycle, ask.time)
    if room.transport.play(at.peer.id, own, listener=at.peer.listen_only) and room.cues.settle():
        at.venue.tell_loops()
    at.venue.tell_clock()


async def tempo(at: Context, ask: m.Tempo) -> None:
    at.venue.room.transport.set_tempo(at.peer.id, ask.cps, ask.time)
    at.venue.tell_clock()


async def stop(at: Context, ask: m.Stop) -> None:
    at.venue.stop(at.peer)


async def cancel(at: Context, ask: m.Cancel) -> None:
    for task in [task for task, request in at.peer.renders.items() if request == ask.render]:
        del at.peer.renders[task]
        task.cancel()


async def edit(at: Context, ask: m.Edit) -> None:
    await at.venue.change(lambda: at.venue.loops.edit(ask.name, ask.operation))


async def rename(at: Context, ask: m.Rename) -> None:
    await at.venue.change(lambda: at.venue.loops.rename(ask.name, ask.to))


Handler = Callable[[Context, Any], Awaitable[m.Message | None]]

FOR_EVERYONE: dict[type[m.Request], Handler] = {
    m.Hello: hello,
    m.Ping: ping,
    m.Play: play,
    m.Tempo: tempo,
    m.Stop: stop,
    m.Cancel: cancel,
    m.Render: lambda at, ask: at.hub.renders.audio(at.venue, at.peer, ask),
    m.Describe: lambda at, ask: at.hub.renders.description(at.venue, at.peer, ask),
    m.Prosody: text.prosody,
}
FOR_PERFORMERS: dict[type[m.Request], Handler] = FOR_EVERYONE | {
    m.Status: status,
    m.Chunk: uploads.chunk,
    m.Upload: uploads.upload,
    m.Discard: uploads.discard,
    m.Edit: edit,
    m.Rename: rename,
    m.Say: text.say,
}
