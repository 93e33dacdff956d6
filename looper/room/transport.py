"""A room's shared transport: which cycle it is, and who is playing. No sockets, no real time."""

from msgspec import Struct

DEFAULT_CPS = 0.5


class Timeline(Struct, frozen=True):
    """It was `cycle` at the server's `time`, in seconds."""

    cps: float = DEFAULT_CPS
    cycle: float = 0.0
    time: float = 0.0

    def cycle_at(self, time: float) -> float:
        return self.cycle + (time - self.time) * self.cps


class Transport:
    """The room follows a peer who plays alone. Several who play together follow the room.

    Listeners have a say only while nobody else plays.
    """

    def __init__(self) -> None:
        self.timeline = Timeline()
        self._listeners: set[int] = set()
        self._performers: set[int] = set()

    @property
    def players(self) -> set[int]:
        return self._performers or self._listeners

    def play(self, peer: int, own: Timeline, *, listener: bool = False) -> bool:
        """Says whether the room's cycle jumped."""
        was = self.cycle_at(own.time)
        (self._listeners if listener else self._performers).add(peer)
        if self.players != {peer}:
            return False
        self.timeline = own
        return was is None or abs(own.cycle - was) > 0.5

    def set_tempo(self, peer: int, cps: float, time: float) -> None:
        """Every peer of a jam reports the same change, and only the first report counts."""
        if peer in self.players and cps != self.timeline.cps:
            self.timeline = Timeline(cps, self.timeline.cycle_at(time), time)

    def stop(self, peer: int) -> None:
        self._listeners.discard(peer)
        self._performers.discard(peer)

    def cycle_at(self, time: float) -> float | None:
        """None while nobody plays."""
        return self.timeline.cycle_at(time) if self.players else None
