"""Work on takes for every room: each piece done once, and the processor shared fairly."""

import asyncio
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import msgspec
from cachetools import LRUCache

from looper.analysis.syllables import find_syllables
from looper.rendering.cycle import cycle_key, render_cycle
from looper.server import codec
from looper.server.gate import Gate
from looper.server.messages import Audio, Codec, Describe, Description, Mouth, Render, Sound
from looper.server.peer import CORES, Peer, spawn
from looper.server.venue import Venue
from looper.synth.shape import diameters
from looper.tracks import Tracks

CACHE_BYTES = 48 * 2**20


class Renders:
    def __init__(self) -> None:
        self._cores = Gate(CORES)
        self._done: LRUCache[Hashable, Any] = LRUCache(CACHE_BYTES, _size)
        self._running: dict[Hashable, asyncio.Task] = {}

    async def audio(self, venue: Venue, peer: Peer, ask: Render) -> Audio:
        takes = {take: await venue.tracks(take) for take in ask.request.take_ids}
        kind = peer.codec
        key = (venue.entry.id, cycle_key(ask.request), kind, ask.mouth)
        return Audio(ask.id, await self._once(key, venue, peer, lambda: _render(ask, takes, kind)))

    async def description(self, venue: Venue, peer: Peer, ask: Describe) -> Description:
        tracks = await venue.tracks(ask.take)
        found = await self._once((venue.entry.id, ask.take), venue, peer, lambda: describe(tracks))
        return msgspec.structs.replace(found, id=ask.id)

    async def _once[Result: (Sound, Description)](
        self, key: Hashable, venue: Venue, peer: Peer, work: Callable[[], Result]
    ) -> Result:
        """The room that has used the least time lately goes first, and in it such a peer."""
        if key not in self._done and key not in self._running:
            async with self._cores.turn(lambda: (venue.busy_s, peer.busy_s)):
                if key not in self._done and key not in self._running:
                    task = self._running[key] = spawn(self._run(key, venue, peer, work))
                    try:
                        return await asyncio.shield(task)
                    finally:  # a thread cannot be cancelled, so its core stays taken
                        await asyncio.wait([task])
        return self._done.get(key) or await asyncio.shield(self._running[key])

    async def _run[Result: (Sound, Description)](
        self, key: Hashable, venue: Venue, peer: Peer, work: Callable[[], Result]
    ) -> Result:
        started = time.perf_counter()
        try:
            self._done[key] = result = await asyncio.to_thread(work)
            return result
        finally:
            del self._running[key]
            spent = time.perf_counter() - started
            venue.busy_s += spent
            peer.busy_s += spent


def describe(tracks: Tracks) -> Description:
    return Description(
        id=0,
        duration_s=tracks.duration_s,
        tracks=codec.encode_tracks(tracks),
        diameters=codec.encode_diameters(diameters(tracks.values)),
        syllables=[tuple(map(float, syllable)) for syllable in find_syllables(tracks)],
    )


def _render(ask: Render, takes: Mapping[str, Tracks], kind: Codec) -> Sound:
    cycle = render_cycle(ask.request, takes)
    mouth = None
    if ask.mouth:
        outline = codec.encode_diameters(diameters(cycle.tracks.values))
        mouth = Mouth(codec.encode_tracks(cycle.tracks), outline)
    return Sound(kind, len(cycle.audio), codec.encode_audio(cycle.audio, kind), mouth)


def _size(result: Sound | Description) -> int:
    return len(msgspec.msgpack.encode(result))
