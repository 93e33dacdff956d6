"""A room's loops as files: WAV, tracks, and a sample pack that needs no plugin."""

import asyncio
from collections.abc import Callable
from urllib.parse import quote

from aiohttp import hdrs, web

from looper.audio import MAX_DURATION_S, wav_bytes
from looper.rendering.request import MAX_CPS, MIN_CPS
from looper.room.limits import MAX_LAYERS
from looper.room.mixdown import mix_layers, mix_originals, tracks_json
from looper.room.names import loop_name
from looper.server.access import SITE, visit
from looper.server.limits import MAX_DOWNLOADS
from looper.server.site import room_link
from looper.tracks import Tracks

# A file for every semitone, since Strudel's sampler would change the pace along with the pitch.
PACK_NOTES = range(24, 85)
_NOTE_NAMES = ("c", "c#", "d", "d#", "e", "f", "f#", "g", "g#", "a", "a#", "b")

routes = web.RouteTableDef()


@routes.get("/r/{key}/strudel.json")
async def sample_pack(request: web.Request) -> web.Response:
    """Under each note are the loop on that note and, as `name:1`, with its own melody."""
    venue, key, _ = visit(request)
    pack: dict[str, object] = {"_base": room_link(request.app[SITE].base, key)}
    for name, loop in venue.room.stored.items():
        if loop.arrangement:
            path = f"takes/{','.join(layer.id for layer in loop.arrangement.layers)}/voice.wav"
            pack[name] = {
                f"{_NOTE_NAMES[note % 12]}{note // 12 - 1}": [f"{path}?note={note}", path]
                for note in PACK_NOTES
            }
    return web.json_response(pack)


@routes.get("/r/{key}/takes/{layers}/voice.wav")
async def voice(request: web.Request) -> web.Response:
    note = _number(request, "note", 0, 127)
    ids = request.match_info["layers"].split(",")
    if len(ids) > MAX_LAYERS:
        raise web.HTTPBadRequest(text=f"a loop has at most {MAX_LAYERS} layers")
    layers = [await visit(request).venue.tracks(layer) for layer in ids]
    return await _made(request, "audio/wav", lambda: wav_bytes(mix_layers(layers, 1, note=note)))


@routes.get("/r/{key}/takes/{layer}/original.wav")
async def original(request: web.Request) -> web.Response:
    venue, _, listen_only = visit(request)
    if listen_only:
        raise web.HTTPForbidden(text="This link is for listening: it has no original recordings.")
    archive, layers = venue.loops.archive, [venue.layer(request.match_info["layer"])]
    return await _made(request, "audio/wav", lambda: wav_bytes(mix_originals(archive, layers)))


@routes.get("/r/{key}/loops/{name}.wav")
async def loop_audio(request: web.Request) -> web.Response:
    transport = visit(request).venue.room.transport
    room_cps = transport.timeline.cps if transport.players else None
    cps = _number(request, "cps", MIN_CPS, MAX_CPS) or room_cps
    layers, cycles = await _loop(request)
    if cps and cycles / cps > MAX_DURATION_S:
        raise web.HTTPBadRequest(text=f"at that tempo it lasts over {MAX_DURATION_S // 60} minutes")
    response = await _made(request, "audio/wav", lambda: wav_bytes(mix_layers(layers, cycles, cps)))
    return _as_attachment(request, response)


@routes.get("/r/{key}/loops/{name}.json")
async def loop_tracks(request: web.Request) -> web.Response:
    layers, cycles = await _loop(request)
    response = await _made(request, "application/json", lambda: tracks_json(layers, cycles))
    return _as_attachment(request, response)


async def _loop(request: web.Request) -> tuple[list[Tracks], float]:
    venue = visit(request).venue
    name = loop_name(request.match_info["name"])
    arrangement = await asyncio.to_thread(venue.loops.arrangement, name)
    return [await venue.tracks(layer.id) for layer in arrangement.layers], arrangement.cycles


async def _made(request: web.Request, content_type: str, make: Callable[[], bytes]) -> web.Response:
    """A room makes one file at a time, off the event loop."""
    venue = visit(request).venue
    if venue.downloads >= MAX_DOWNLOADS:
        raise web.HTTPTooManyRequests(text=f"{MAX_DOWNLOADS} downloads may wait in a room")
    venue.downloads += 1
    try:
        async with venue.download_turn:
            if request.transport is None:
                raise web.HTTPRequestTimeout
            return web.Response(body=await asyncio.to_thread(make), content_type=content_type)
    finally:
        venue.downloads -= 1


def _as_attachment(request: web.Request, response: web.Response) -> web.Response:
    disposition = f"attachment; filename*=UTF-8''{quote(request.url.name, safe='')}"
    response.headers[hdrs.CONTENT_DISPOSITION] = disposition
    return response


def _number(request: web.Request, name: str, low: float, high: float) -> float | None:
    if name not in request.query:
        return None
    try:
        if low <= (value := float(request.query[name])) <= high:
            return value
    except ValueError:
        pass
    raise web.HTTPBadRequest(text=f"`{name}` has to be a number from {low:g} to {high:g}")
