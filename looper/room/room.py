"""A room as its peers hear it: the stored loops, the drafts over them, and the transport."""

from collections.abc import Mapping
from typing import NamedTuple

from looper.errors import LooperError
from looper.room.arrangement import Arrangement, Layer
from looper.room.cues import Cues
from looper.room.loops import Loop, Placement
from looper.room.take import Take
from looper.room.transport import Transport

DRAFT_LIFE_S = 10.0


class Draft(NamedTuple):
    """The start of a take that is still being sung. It plays until the whole take is stored."""

    take: Take
    place: Placement
    time: float


class Room:
    """Plain logic: it is told the time, and what the store holds."""

    def __init__(self) -> None:
        self.transport = Transport()
        self.cues = Cues(self.transport)
        self.stored: Mapping[str, Loop] = {}
        self.drafts: dict[str, Draft] = {}  # by the upload's token
        self.layers: dict[str, Layer] = {}  # every layer that peers have been told of, by id

    def update(self, time: float, due: Mapping[str, float] | None = None) -> None:
        """Call after changing `stored` or `drafts`. `due` is as for `Cues.update`."""
        wanted = {name: loop.arrangement for name, loop in self.stored.items()}
        for take, place, _ in self.drafts.values():
            if not place.collides_with(self.stored.get(place.name)):
                wanted[place.name] = _tried(place, take, wanted.get(place.name))
        for arrangement in filter(None, wanted.values()):
            self.layers |= {layer.id: layer for layer in arrangement.layers}
        self.cues.update(wanted, time, due or {})

    def tick(self, time: float) -> bool:
        """Let time pass. Says whether the loops changed."""
        stale = [token for token, x in self.drafts.items() if time - x.time > DRAFT_LIFE_S]
        for token in stale:
            del self.drafts[token]
        if stale:
            self.update(time)
        return self.cues.settle(time) or bool(stale)


def _tried(place: Placement, take: Take, current: Arrangement | None) -> Arrangement | None:
    """A draft that does not fit is left out. Its singer hears why when the take is refused."""
    try:
        return place.arrange(take.info, current)
    except LooperError:
        return current
