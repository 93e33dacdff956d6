"""Someone who sings through `s("live")`."""

from playwright.sync_api import expect

from tests.browser.harness import Tab
from tests.browser.measures import levels
from tests.browser.player import Player

PATIENCE_S = 60


class OnAir(Player):
    def __init__(self, tab: Tab, room_url: str, sample_rate: int | None = None) -> None:
        super().__init__(tab, room_url)
        self.panel = tab.page.get_by_role("region", name="Samuel pedal")
        self.switch = self.panel.get_by_role("button", name="Live", exact=True)
        if sample_rate:
            tab.frame.evaluate(
                """async (sampleRate) => {
                    await tap.attach(setAudioContext(new AudioContext({ sampleRate }))).ready;
                }""",
                sample_rate,
            )

    def go_live(self) -> None:
        self.switch.click()
        expect(self.switch).to_have_attribute("aria-pressed", "true", timeout=1000 * PATIENCE_S)
        self.wait_for_sound()

    def wait_for_sound(self) -> None:
        """Until most of half a second is heard."""
        for _ in range(2 * PATIENCE_S):
            now = self.tab.now
            heard = self.tab.capture(now, now + 0.5)
            if (levels(heard.mono, heard.sample_rate) > 0.003).mean() > 0.8:
                return
        raise AssertionError(f"nothing was heard: {self.tab.log}")

    @property
    def delay_s(self) -> float:
        return self.tab.frame.evaluate("samuel.session.live.stream.delayS")
