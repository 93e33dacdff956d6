"""A room that is open: it keeps the room in step with the store, and tells its peers."""

import asyncio
from collections.abc import Callable, Iterable, Mapping

from cachetools import LRUCache, TTLCache

from looper.room.arrangement import Arrangement, Layer
from looper.room.directory import RoomEntry
from looper.room.loops import Loop, Loops
from looper.room.room import DRAFT_LIFE_S, Draft, Room
from looper.room.take import Take, TakeInfo
from looper.server import messages
from looper.server.clock import now
from looper.server.peer import Peer, encode
from looper.tracks import Tracks

NEW_TAKES_BYTES = 32 * 2**20

TracksCache = LRUCache[tuple[int, str], Tracks]


class Venue:
    def __init__(self, entry: RoomEntry, loops: Loops, tracks_cache: TracksCache) -> None:
        self.entry = entry
        self.loops = loops
        self.room = Room()
        self.peers: set[Peer] = set()
        self.busy_s = 0.0  # processor time that its renders took lately
        self.analyses = asyncio.Semaphore(2)
        self.waiting_bytes = 0  # of uploads that are complete, but not yet stored
        self.download_turn = asyncio.Lock()
        self.text_turn = asyncio.Lock()
        self.prosody_turn = asyncio.Lock()
        self.downloads = 0
        self.recorded_by: dict[int, str] = {}  # the client that made each version
        self._infos: dict[str, TakeInfo] = {}
        self._new_takes: TTLCache[str, Take] = TTLCache(
            NEW_TAKES_BYTES, 6 * DRAFT_LIFE_S, getsizeof=lambda take: take.tracks.values.nbytes
        )
        self._tracks = tracks_cache
        self._changing = asyncio.Lock()
        self._told: dict[type, bytes] = {}

    async def change[T](
        self,
        write: Callable[[], T],
        then: Callable[[T], Mapping[str, float] | None] = lambda _: None,
    ) -> T:
        """Run `write` off the event loop, and tell the peers what the store then holds.

        `then` runs in between, and may say at which cycle a loop is due.
        """
        async with self._changing:
            result, stored = await asyncio.to_thread(lambda: (write(), self._read()))
            if self.room.stored.keys() - stored.keys():  # what was erased is not to be heard again
                self._tracks.clear()
                for take in self._new_takes.keys() & _takes(self.room.stored.values()):
                    self._new_takes.pop(take, None)
            self.room.stored = stored
            self.room.update(now(), then(result))
            self.tell_loops()
            return result

    async def refresh(self) -> None:
        await self.change(lambda: None)

    def hold(self, take: Take) -> None:
        """Keep a new take at hand, so that its first cycles do not wait for someone's write."""
        self._infos[take.info.id] = take.info
        self._new_takes[take.info.id] = take

    def add_draft(self, token: str, draft: Draft, due: Mapping[str, float]) -> None:
        self.hold(draft.take)
        self.room.drafts[token] = draft
        self.room.update(now(), due)
        self.tell_loops()

    def drop_draft(self, token: str | None) -> None:
        if token and self.room.drafts.pop(token, None):
            self.room.update(now())
            self.tell_loops()

    def layer(self, layer_id: str) -> Layer:
        return self.room.layers.get(layer_id) or Layer(layer_id)

    async def take(self, take_id: str) -> Take:
        held = self._new_takes.get(take_id)
        return held or await asyncio.to_thread(self.loops.archive.load, take_id)

    async def tracks(self, layer_id: str) -> Tracks:
        key = (self.entry.id, layer_id)
        if (tracks := self._tracks.get(key)) is None:
            layer = self.layer(layer_id)
            take = await self.take(layer.take)
            tracks = self._tracks.setdefault(
                key, await asyncio.to_thread(take.cut_tracks, layer.cuts)
            )
        return tracks

    def join(self, peer: Peer) -> None:
        peer.send(self._loops_message())
        self.peers.add(peer)
        self.tell_peers()
        peer.send(self._clock_message())

    def leave(self, peer: Peer) -> None:
        self.peers.discard(peer)
        self.drop_draft(peer.draft)
        self.stop(peer)
        self.tell_peers()

    def stop(self, peer: Peer) -> None:
        self.room.transport.stop(peer.id)
        self.tell_clock()
        if self.room.cues.settle(now()):
            self.tell_loops()

    def tell_loops(self) -> None:
        self._tell(self._loops_message())

    def tell_clock(self) -> None:
        self._tell(self._clock_message())

    def tell_peers(self) -> None:
        self._tell(messages.Peers([peer.info for peer in sorted(self.peers, key=lambda x: x.id)]))

    def _tell(self, message: messages.Message) -> None:
        data = encode(message)
        if data != self._told.get(type(message)):
            self._told[type(message)] = data
            for peer in self.peers:
                peer.send(data)

    def _read(self) -> dict[str, Loop]:
        loops = self.loops.all()
        for take in _takes(loops.values()) - self._infos.keys():
            self._infos[take] = self.loops.archive.info(take)
        return loops

    def _clock_message(self) -> messages.Clock:
        return messages.Clock(self.room.transport.timeline, sorted(self.room.transport.players))

    def _loops_message(self) -> messages.Loops:
        loops = []
        for name, cue in sorted(self.room.cues.by_name.items()):
            stored = self.room.stored.get(name) or Loop(0, name, 0, None, None, None)
            loops.append(
                messages.LoopInfo(
                    name=name,
                    version=stored.version,
                    now=self._describe(cue.now),
                    before=self._describe(cue.before),
                    from_cycle=cue.from_cycle,
                    can_undo=stored.undo is not None,
                    can_redo=stored.redo is not None,
                    draft=cue.now != stored.arrangement,
                )
            )
        return messages.Loops(loops)

    def _describe(self, arrangement: Arrangement | None) -> messages.ArrangementInfo | None:
        if arrangement is None:
            return None
        infos = {layer.id: self._infos[layer.take] for layer in arrangement.layers}
        layers = [
            messages.LayerInfo(layer, x.duration_s(arrangement.cycles), x.author, x.model, x.text)
            for layer, x in infos.items()
        ]
        return messages.ArrangementInfo(arrangement.cycles, arrangement.offset, layers)


def _takes(loops: Iterable[Loop]) -> set[str]:
    return {take for loop in loops if loop.arrangement for take in loop.arrangement.takes}
