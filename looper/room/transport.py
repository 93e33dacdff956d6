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
    """The room follows a peer who plays alone. Several who play together follow the room."""

    def __init__(self) -> None:
        self.timeline = Timeline()
        self.players: set[int] = set()

    def play(self, peer: int, own: Timeline) -> None:
        self.players.add(peer)
        if len(self.players) == 1:
            self.timeline = own

    def set_tempo(self, cps: float, time: float) -> None:
        """Every peer of a jam reports the same change, and only the first report counts."""
        if cps != self.timeline.cps:
            self.timeline = Timeline(cps, self.timeline.cycle_at(time), time)

    def stop(self, peer: int) -> None:
        self.players.discard(peer)

    def cycle_at(self, time: float) -> float | None:
        """None while nobody plays."""
        return self.timeline.cycle_at(time) if self.players else None
