"""Someone at a Strudel page who has a room's import line."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from tests.browser.harness import Tab
from tests.browser.measures import pitch


class Player:
    def __init__(self, tab: Tab, room_url: str) -> None:
        self.tab = tab
        self.import_line = f"await import('{room_url}samuel.js')"

    def play(self, code: str, address: str = "samuel:", pane: int = 0) -> None:
        self.tab.run(f"{self.import_line}\nsamples('{address}')\n{code}", pane)

    def play_from_the_top(self, code: str) -> None:
        self.tab.stop()
        self.tab.wait_until(self.tab.now + 0.1)
        self.play(code)

    def next_cycle(self) -> int:
        """The first cycle that the scheduler has not begun."""
        return math.ceil(self.tab.cycle + 0.2)

    def melody(self, first: float, last: float, steps: int) -> list[float]:
        """The pitch in the middle of each of the equal steps between two cycles."""
        heard = self.tab.cycles(first, last)
        edges = np.linspace(self.tab.time_of(first), self.tab.time_of(last), steps + 1)
        return [
            pitch(heard.between(0.8 * begin + 0.2 * end, 0.15 * begin + 0.85 * end))
            for begin, end in pairwise(edges)
        ]

    def request(self, cycle: int) -> dict[str, Any]:
        """What the first voice asks the server for, in a cycle that is playing or about to."""
        parts = f"[...samuel.session.player.score.parts({cycle}).values()]"
        return self.tab.frame.evaluate(f"JSON.parse({parts}[0].orders[0].key)")

    def delay_renders(self, seconds: float) -> None:
        self.tab.frame.evaluate(
            """(ms) => {
                const { send } = WebSocket.prototype;
                WebSocket.prototype.send = function (data) {
                    const isRender = new TextDecoder().decode(data).includes('render');
                    setTimeout(() => send.call(this, data), isRender ? ms : 0);
                };
            }""",
            1000 * seconds,
        )
