"""From which cycle each change to a loop is heard, the same for every peer. No real time."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from looper.room.arrangement import Arrangement
from looper.room.transport import Transport

# A change reaches every peer, and is rendered for them, within this long.
DELIVERY_S = 0.3
# Peers may still be playing what came before a change this long after it.
LINGER_S = 2.0


class Cue(NamedTuple):
    """`before` plays until `from_cycle`, and `now` from then on."""

    now: Arrangement | None
    before: Arrangement | None = None
    from_cycle: int | None = None


class Cues:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self.by_name: dict[str, Cue] = {}

    def update(
        self, wanted: Mapping[str, Arrangement | None], time: float, due: Mapping[str, float]
    ) -> None:
        """`due` has the cycle at which a take ended, for the loops that were just sung."""
        self.by_name = {
            name: self._cue(self.by_name.get(name, Cue(None)), arrangement, time, due.get(name))
            for name, arrangement in wanted.items()
        }

    def settle(self, time: float | None = None) -> bool:
        """Finish the changes that lie in the past, or all of them. Says whether there were any."""
        cycle = None if time is None else self._transport.cycle_at(time - LINGER_S)
        done = {
            name: Cue(cue.now)
            for name, cue in self.by_name.items()
            if cue.from_cycle is not None and (cycle is None or cue.from_cycle <= cycle)
        }
        self.by_name |= done
        return bool(done)

    def _cue(self, old: Cue, new: Arrangement | None, time: float, due: float | None) -> Cue:
        if new == old.now:
            return old
        if (cycle := self._transport.cycle_at(time)) is None:
            return Cue(new)
        soonest = self._transport.timeline.cycle_at(time + DELIVERY_S)
        if due is not None and due == old.from_cycle:  # a take after its own draft
            return old._replace(now=new)
        sounding = old.before if old.from_cycle is not None and cycle < old.from_cycle else old.now
        if due is not None and cycle - 1 < due < self._transport.timeline.cycle_at(time + LINGER_S):
            return Cue(new, sounding, math.floor(due))
        is_another_take = new and sounding and not new.takes & sounding.takes
        start = new.next_start(soonest) if new and is_another_take else soonest
        return Cue(new, sounding, math.ceil(start))
