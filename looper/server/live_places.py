"""How much live work a server takes on, so that its cycles always have time left."""

from collections.abc import Hashable
from typing import NamedTuple

from looper.room.errors import TryLater
from looper.server.live_messages import Block

# A place is about 1% of a core.
PLACES = 48
LISTENERS_PLACES = PLACES // 2
MICROPHONE_PLACES = 4
CARRIER_PLACES = 4
KEPT_S = 2.0


class _Held(NamedTuple):
    places: int
    listener: bool
    until: float


def places_for(block: Block) -> int:
    microphone = MICROPHONE_PLACES if block.microphone else 0
    notes, carriers = (sum(map(bool, each)) for each in (block.notes, block.carriers))
    return max(1, microphone + notes + CARRIER_PLACES * carriers)


class Places:
    """A stream keeps its places through a short rest, so that no newcomer takes them mid-song."""

    def __init__(self) -> None:
        self._held: dict[Hashable, _Held] = {}

    def take(self, stream: Hashable, count: int, listener: bool, time: float) -> None:
        self._held = {key: held for key, held in self._held.items() if held.until > time}
        if stream in self._held and count < self._held[stream].places:
            return
        others = [held for key, held in self._held.items() if key != stream]
        in_all = count + sum(held.places for held in others)
        listening = count + sum(held.places for held in others if held.listener)
        if in_all > PLACES or (listener and listening > LISTENERS_PLACES):
            raise TryLater("the server has no room for more live voices and vocoders just now")
        self._held[stream] = _Held(count, listener, time + KEPT_S)
