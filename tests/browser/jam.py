"""Two browsers in one room, and how far apart they sound."""

import numpy as np

from tests.browser.measures import Numbers, onsets
from tests.browser.player import Player

# A synth on the left and the voice on the right, both in short blips on the beat.
BLIPS = (
    'stack(note("c6*4").s("square").decay(.02).sustain(0).pan(0),'
    ' note("c5*4").s("vowel").begin(.3).clip(.15).pan(1))'
)


def wall_onsets(player: Player, from_s: float, to_s: float, channel: int) -> Numbers:
    """When the blips between two times of a player's context left the speaker."""
    heard = player.tab.capture(from_s, to_s)
    return np.array([heard.wall_time(time_s) for time_s in onsets(heard, channel)])


def gap_s(one: Player, other: Player, seconds: float) -> float:
    """The furthest that a blip of one is from the other's, in the next seconds, on either side."""
    starts = one.tab.now, other.tab.now
    gaps = []
    for channel in (0, 1):
        ours = wall_onsets(one, starts[0] + 0.3, starts[0] + seconds - 0.3, channel)
        theirs = wall_onsets(other, starts[1] - 0.3, starts[1] + seconds + 0.3, channel)
        if not (ours.size and theirs.size):
            return np.inf
        gaps.append(np.abs(ours[:, None] - theirs).min(axis=1).max())
    return float(max(gaps))


def cycles_apart(one: Player, other: Player) -> float:
    """The difference of their cycle counts, which the blips would not show."""

    def cycle_and_wall_time(player: Player) -> tuple[float, float]:
        cycle = player.tab.cycle
        time_s = player.tab.time_of(cycle)
        return cycle, player.tab.capture(time_s - 0.1, time_s).wall_time(time_s)

    (ours, our_time), (theirs, their_time) = map(cycle_and_wall_time, (one, other))
    return theirs - ours - (their_time - our_time) * one.tab.frame.evaluate("samuel.host.cps")
