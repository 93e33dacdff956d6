"""Two Chromium peers on Flok-shaped pages, 80 +/- 30 ms from the server each way."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.report import Figure
from benchmarks.serving import ServerProcess
from tests.browser import voices
from tests.browser.harness import Tab, chromium, upload
from tests.browser.hosts import serve_hosts
from tests.browser.jam import BLIPS, cycles_apart, gap_s
from tests.browser.network import DelayingProxy
from tests.browser.player import Player

JOINS_AFTER_S = 13.8
SETTLE_S = 4
LISTEN_S = 8


def two_peers(minutes: float) -> Iterator[Figure]:
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        proxy = stack.enter_context(DelayingProxy())
        public_url = f"http://localhost:{proxy.port}"
        server = stack.enter_context(ServerProcess(data, "--public-url", public_url))
        proxy.target_port = server.port
        upload(server.url, "vowel", voices.vowel(), 1)
        origin = stack.enter_context(serve_hosts())
        playwright = stack.enter_context(sync_playwright())
        browsers = [stack.enter_context(chromium(playwright)) for _ in range(2)]
        first, second = (Player(Tab.hosting(b, origin, "flok"), server.url) for b in browsers)

        def wait(seconds: float) -> None:
            end = time.monotonic() + seconds
            while (left_s := end - time.monotonic()) > 0:
                for player in (first, second):
                    player.tab.wait_until(player.tab.now + min(left_s / 2, 0.5))

        def gap(when: str) -> Figure:
            gap_ms = 1000 * gap_s(first, second, LISTEN_S)
            return Figure(f"two peers, furthest apart {when}", gap_ms, "ms", at_most=10)

        first.play(BLIPS)
        first.tab.wait_until(first.tab.now + JOINS_AFTER_S)
        second.play(BLIPS)
        wait(SETTLE_S)
        yield gap("after joining")

        # Flok passes an evaluation on to the other peer a moment later.
        first.play(f"setcps(.7)\n{BLIPS}")
        first.tab.page.wait_for_timeout(160)
        second.play(f"setcps(.7)\n{BLIPS}")
        wait(SETTLE_S)
        yield gap("after a tempo change")

        wait(60 * minutes)
        yield gap(f"after {minutes:g} minutes")
        counts_apart = abs(round(cycles_apart(first, second)))
        yield Figure("two peers, difference in cycle count", counts_apart, at_most=0)

        second.tab.close()
        first.play('s("vowel").lips(sine.range(.5, 1).slow(101.3))')
        first.tab.wait_until(first.tab.time_of(first.next_cycle() + 1))
        start, bytes_before = first.tab.cycle, proxy.bytes_down
        first.tab.wait_until(first.tab.time_of(start + 14))
        kbit_per_s = (proxy.bytes_down - bytes_before) * 8 / 1000 / (14 / 0.7)
        yield Figure("a remote voice, every cycle different", kbit_per_s, "kbit/s", at_most=400)
