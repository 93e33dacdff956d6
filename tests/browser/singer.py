"""Someone at the pedal, in front of the microphone of pages/acoustics.js."""

import base64
import re
from itertools import pairwise
from typing import Any

import numpy as np
from playwright.sync_api import Locator, expect

from looper.audio import wav_bytes
from looper.tracks import Floats
from tests.browser.harness import Tab
from tests.browser.hosts import PAGES
from tests.browser.measures import pitch

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Singer:
    """Imports the room's plugin, if `tab` has not yet. `acoustics` sets `roundTripS` and `leak`."""

    def __init__(self, tab: Tab, room_url: str, **acoustics: float) -> None:
        self.tab = tab
        self.panel = tab.page.get_by_role("region", name="Samuel pedal")
        self.status = self.panel.get_by_role("status")
        tab.frame.wait_for_function("!!globalThis.registerSound", timeout=PATIENCE_MS)
        tab.frame.evaluate((PAGES / "acoustics.js").read_text(encoding="utf-8"))
        tab.frame.evaluate(
            """async ([url, settings]) => {
                await import(`${url}samuel.js`);
                const { pedal } = (await import(`${url}pedal/panel.js`)).mountPanel();
                await pedal.room.ready;
                await tap.attach(pedal.session.context).ready;
                Object.assign(acoustics, settings, { session: async () => pedal.session });
                globalThis.pedal = pedal;
            }""",
            [room_url, acoustics],
        )

    def button(self, name: str) -> Locator:
        return self.panel.get_by_role("button", name=name, exact=True)

    def press(self, name: str) -> None:
        self.button(name).click()

    def choose(self, name: str = "take1", cycles: int | str = 1) -> None:
        self.panel.get_by_label("Loop name").fill(name)
        self.panel.get_by_label("Cycles").select_option(str(cycles))

    def open_setup(self) -> None:
        if not self.button("Calibrate").is_visible():
            self.panel.get_by_text("Setup").click()

    def calibrate(self) -> float:
        """Gives the round trip that the panel reports, in milliseconds."""
        self.open_setup()
        self.press("Calibrate")
        self.is_told("The round trip is")
        return float(re.findall(r"[\d.]+", self.status.inner_text())[0])

    def arm(self) -> None:
        self.press("Mic")
        expect(self.button("Mic")).to_have_attribute("aria-pressed", "true")

    def rehearse(self, song: Floats) -> None:
        wav = base64.b64encode(wav_bytes(song)).decode()
        self.tab.frame.evaluate("(wav) => acoustics.rehearse(wav)", wav)

    def sing(self, time_s: float | None = None) -> float:
        """What was rehearsed, from a time of the context or else from the coming take's start."""
        time_s = time_s or self.take_start()
        self.tab.frame.evaluate("(time) => acoustics.sing(time)", time_s)
        return time_s

    def take_start(self) -> float:
        start = "pedal.recorder.current?.recording.from"
        return self.tab.frame.wait_for_function(start, polling=10).json_value()

    def record(self, song: Floats, button: str = "Record") -> float:
        """Starts a take and sings into it. Gives the time of its start."""
        self.rehearse(song)
        self.press(button)
        return self.sing()

    def wait_for_state(self, state: str) -> None:
        expect(self.panel.locator("[data-pedal-state]")).to_have_attribute(
            "data-pedal-state", state
        )

    def is_told(self, text: str) -> None:
        expect(self.status).to_contain_text(text)

    def loop(self, name: str = "take1") -> dict[str, Any] | None:
        """The loop's arrangement, as this page knows it."""
        return self.tab.frame.evaluate("(name) => pedal.room.loops.get(name)?.now", name)

    def hears(self, from_s: float, steps: int) -> list[float]:
        """The pitch of each half second from a time of the context."""
        edges = from_s + 0.5 * np.arange(steps + 1)
        heard = self.tab.capture(edges[0], edges[-1])
        return [pitch(heard.between(begin + 0.12, end - 0.1)) for begin, end in pairwise(edges)]
