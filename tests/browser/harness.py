"""Real browsers with a fake microphone, and a record of what they play."""

import asyncio
import base64
import io
import os
import re
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray
from playwright.sync_api import Browser, Frame, Page, Playwright

from looper.client import Client
from looper.tracks import SAMPLE_RATE, Floats
from tests.browser.hosts import PAGES

HOSTS = {"repl": "repl.html", "sync": "repl.html?sync", "flok": "flok.html"}
ELSEWHERE = re.compile(r"^https?://(?!localhost[:/]|127\.0\.0\.1[:/])")


@contextmanager
def chromium(playwright: Playwright, microphone: Path | None = None) -> Iterator[Browser]:
    """The one that $CHROMIUM names, else the one on PATH, else Playwright's own.

    `microphone` is a WAV file that plays, over and over, from when a page opens the microphone.
    """
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    arguments = ["--autoplay-policy=no-user-gesture-required", "--use-fake-device-for-media-stream"]
    if microphone:
        arguments.append(f"--use-file-for-fake-audio-capture={microphone}")
    path = next(filter(None, map(shutil.which, names)), None)
    with playwright.chromium.launch(executable_path=path, args=arguments) as browser:
        yield browser


def upload(url: str, name: str, audio: Floats, cycles: float) -> None:
    """Store a 44.1 kHz recording as a loop of the room at `url`."""
    file = io.BytesIO()
    soundfile.write(file, audio, SAMPLE_RATE, format="WAV")

    async def send() -> None:
        async with Client.connect(url) as client:
            await client.upload(name, file.getvalue(), cycles=cycles)

    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, send()).result()


@dataclass(frozen=True)
class Capture:
    """What a page played: `samples` is (2, n), from the context's time `start_s`."""

    samples: Floats
    sample_rate: int
    start_s: float
    # Per sample block: the context's time, and the wall clock's lead over it.
    wall_offsets: NDArray[np.float64]

    @property
    def mono(self) -> Floats:
        return self.samples.mean(axis=0)

    def between(self, from_s: float, to_s: float) -> Capture:
        first, last = (max(0, round((s - self.start_s) * self.sample_rate)) for s in (from_s, to_s))
        start_s = self.start_s + first / self.sample_rate
        return Capture(self.samples[:, first:last], self.sample_rate, start_s, self.wall_offsets)

    def wall_time(self, time_s: float) -> float:
        """When the audio at a time of the context left the speaker."""
        nearest = np.argsort(np.abs(self.wall_offsets[:, 0] - time_s))[:15]
        return time_s + float(np.median(self.wall_offsets[nearest, 1]))


class Tab:
    """A page in a fresh profile. `frame` is where its Strudel runs."""

    def __init__(
        self, browser: Browser, url: str, internet: bool = True, **context_options: Any
    ) -> None:
        context = browser.new_context(**{"permissions": ["microphone"], **context_options})
        # Strudel's default sample packs.
        context.route(
            ELSEWHERE, lambda route: route.fulfill(json={}) if internet else route.abort()
        )
        context.add_init_script(path=PAGES / "tap.js")
        self.page: Page = context.new_page()
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.page.goto(url)
        self.frame: Frame = self.page.frames[-1]
        self._blocks: list[tuple[int, float, Floats]] = []

    @classmethod
    def hosting(cls, browser: Browser, origin: str, host: str = "repl") -> Tab:
        """One of HOSTS, ready to run code."""
        tab = cls(browser, f"{origin}/{HOSTS[host]}")
        tab.frame.wait_for_function("globalThis.host", timeout=60_000)
        tab.frame.evaluate("tap.attach(getAudioContext()).ready")
        return tab

    def run(self, code: str, pane: int = 0) -> None:
        """Evaluate Strudel code, as Ctrl-Enter does."""
        error = self.frame.evaluate("([code, pane]) => host.run(code, pane)", [code, pane])
        if error:
            raise RuntimeError(error)

    def stop(self) -> None:
        self.frame.evaluate("host.repl.stop()")

    @property
    def log(self) -> list[str]:
        """Strudel's log."""
        return self.frame.evaluate("tap.log")

    @property
    def now(self) -> float:
        """The time of the page's audio context."""
        return self.frame.evaluate("tap.context.currentTime")

    def time_of(self, cycle: float) -> float:
        """When the running scheduler puts a cycle, at its present tempo."""
        return self._ask_timeline(f"timeAt({cycle})")

    @property
    def cycle(self) -> float:
        return self._ask_timeline("cycleAt(tap.context.currentTime)")

    def _ask_timeline(self, call: str) -> float:
        self.frame.wait_for_function("samuel.session.playing", polling=20)
        return self.frame.evaluate(f"samuel.session.timeline().{call}")

    def wait_until(self, time_s: float) -> None:
        while (left_s := time_s - self.now) > 0:
            self.page.wait_for_timeout(1000 * min(left_s, 0.5))
            self._drain()

    def _drain(self) -> None:
        for frame, wall_offset, data in self.frame.evaluate("tap.drain()"):
            block = np.frombuffer(base64.b64decode(data), np.float32).reshape(2, -1)
            self._blocks.append((frame, wall_offset, block))

    def capture(self, from_s: float, to_s: float) -> Capture:
        """What was played between two times of the context, once they have passed."""
        sample_rate = self.frame.evaluate("tap.context.sampleRate")
        give_up = time.monotonic() + max(to_s - self.now, 0) + 30
        while not self._blocks or self._blocks[-1][0] < to_s * sample_rate:
            assert time.monotonic() < give_up, "the page's audio has stopped"
            self.page.wait_for_timeout(100)
            self._drain()
        around = ((from_s - 1) * sample_rate, (to_s + 1) * sample_rate)
        blocks = [block for block in self._blocks if around[0] < block[0] < around[1]]
        first = blocks[0][0]
        samples = np.zeros((2, blocks[-1][0] - first + 2048), np.float32)
        for frame, _, block in blocks:
            samples[:, frame - first : frame - first + 2048] = block
        offsets = np.array([(frame / sample_rate, offset) for frame, offset, _ in blocks])
        return Capture(samples, sample_rate, first / sample_rate, offsets).between(from_s, to_s)

    def cycles(self, first: float, last: float) -> Capture:
        return self.capture(self.time_of(first), self.time_of(last))

    def close(self) -> None:
        self.page.context.close()
