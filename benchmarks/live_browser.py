"""Singing into Chromium's fake microphone, through a server on localhost."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import looper
from benchmarks.live_blocks import lag_s, swaying
from benchmarks.report import Figure
from benchmarks.serving import ServerProcess
from looper.audio import wav_bytes
from looper.tracks import Floats
from tests.browser import voices
from tests.browser.harness import Tab, chromium, upload
from tests.browser.hosts import serve_hosts
from tests.browser.measures import onsets
from tests.browser.on_air import OnAir

SPELL_S = 4
PULSE = 'note("a4*8").s("sawtooth").clip(.4)'
# The voice has the left channel, and the microphone itself the right.
LIVE = 'note("c3 e3 g3 <a3 b3>").s("live").tongue(sine.slow(3.1), .5).pan(0)'
LATE_BLOCKS = "samuel.session.live.stream.lateBlocks"
DRY = """() => {
    const { context, live } = samuel.session;
    live.source.connect(new StereoPannerNode(context, { pan: 1 })).connect(context.destination);
}"""


def dropouts(audio: Floats) -> int:
    """Stretches of 1.5 ms and more with no voice in them: silence, or a fade with nothing left."""
    sharpness = np.abs(np.diff(audio.astype(np.float64), 3))
    empty = sharpness[: len(sharpness) // 64 * 64].reshape(-1, 64).max(axis=1) < 5e-6
    return int(np.sum(np.diff(empty.astype(int), prepend=0) == 1))


def performance(singer: OnAir, minutes: float) -> Iterator[Figure]:
    singer.play(LIVE)
    singer.go_live()
    singer.tab.frame.evaluate(DRY)
    start = singer.tab.time_of(singer.next_cycle() + 1)
    singer.tab.wait_until(start)
    late = -singer.tab.frame.evaluate(LATE_BLOCKS)
    singer.tab.wait_until(start + 60 * minutes)
    late += singer.tab.frame.evaluate(LATE_BLOCKS)
    heard = singer.tab.capture(start, start + 60 * minutes)
    spells = (heard.between(at, at + SPELL_S) for at in start + np.arange(0, 60 * minutes, SPELL_S))
    lags = [1000 * lag_s(x.samples[1] ** 2, x.samples[0] ** 2, x.sample_rate) for x in spells]
    yield Figure("microphone to output in Chromium, median", float(np.median(lags)), "ms")
    yield Figure(f"microphone to output, worst {SPELL_S} s", max(lags), "ms", at_most=60)
    yield Figure(f"dropouts in {minutes:g} minutes", dropouts(heard.samples[0]), at_most=0)
    yield Figure("blocks that came late", late)
    yield Figure("dropouts of the fake microphone itself", dropouts(heard.samples[1]))
    singer.switch.click()


def beat(player: OnAir) -> Iterator[Figure]:
    player.play(f'stack({PULSE}.pan(0), {PULSE}.vocode("vowel").pan(1))')
    first = player.next_cycle() + 1 - 1 / 16
    heard = player.tab.cycles(first, first + 4)
    errors = [np.abs(onsets(heard, 1) - time).min() for time in onsets(heard, 0)]
    yield Figure("vocoded onsets from Strudel's own, median", 1000 * np.median(errors), "ms")


def figures(minutes: float) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        microphone = Path(folder, "microphone.wav")
        microphone.write_bytes(wav_bytes(looper.render(swaying(60 * minutes + 90, 150, level=0.5))))
        with (
            ServerProcess(Path(folder, "data")) as server,
            serve_hosts() as origin,
            sync_playwright() as playwright,
            chromium(playwright, microphone) as browser,
        ):
            upload(server.url, "vowel", voices.vowel(), 1)
            singer = OnAir(Tab.hosting(browser, origin), server.url)
            yield from performance(singer, minutes)
            yield from beat(singer)
