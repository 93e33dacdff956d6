"""Cycles for every room: each rendered once, and the processor shared fairly."""

import asyncio
import time
from collections.abc import Hashable, Mapping

from cachetools import LRUCache

from looper.rendering.cycle import cycle_key, render_cycle
from looper.server import codec
from looper.server.gate import Gate
from looper.server.messages import Audio, Codec, Mouth, Render, Sound
from looper.server.peer import CORES, Peer, spawn
from looper.server.venue import Venue
from looper.synth.shape import diameters
from looper.tracks import Tracks

CACHE_BYTES = 48 * 2**20


class Renders:
    def __init__(self) -> None:
        self._cores = Gate(CORES)
        self._done: LRUCache[Hashable, Sound] = LRUCache(CACHE_BYTES, lambda x: len(x.data))
        self._running: dict[Hashable, asyncio.Task[Sound]] = {}

    async def sound(self, venue: Venue, peer: Peer, ask: Render) -> Audio:
        takes = {take: await venue.tracks(take) for take in ask.request.take_ids}
        key = (venue.entry.id, cycle_key(ask.request), peer.codec, ask.mouth)
        if key not in self._done and key not in self._running:
            async with self._cores.turn(lambda: (venue.busy_s, peer.busy_s)):
                if key not in self._done and key not in self._running:
                    work = spawn(self._run(key, venue, peer, ask, takes))
                    self._running[key] = work
                    try:
                        return Audio(ask.id, await asyncio.shield(work))
                    finally:  # a thread cannot be cancelled, so the core stays taken
                        await asyncio.wait([work])
        return Audio(ask.id, self._done.get(key) or await asyncio.shield(self._running[key]))

    async def _run(
        self, key: Hashable, venue: Venue, peer: Peer, ask: Render, takes: Mapping[str, Tracks]
    ) -> Sound:
        started = time.perf_counter()
        try:
            self._done[key] = sound = await asyncio.to_thread(_render, ask, takes, peer.codec)
            return sound
        finally:
            del self._running[key]
            spent = time.perf_counter() - started
            venue.busy_s += spent
            peer.busy_s += spent


def _render(ask: Render, takes: Mapping[str, Tracks], kind: Codec) -> Sound:
    cycle = render_cycle(ask.request, takes)
    mouth = None
    if ask.mouth:
        outline = codec.encode_diameters(diameters(cycle.tracks.values))
        mouth = Mouth(codec.encode_tracks(cycle.tracks), outline)
    return Sound(kind, len(cycle.audio), codec.encode_audio(cycle.audio, kind), mouth)
