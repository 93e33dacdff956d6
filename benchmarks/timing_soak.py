"""Eight voices whose controls never repeat, so that every cycle is a new render."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.report import Figure
from looper.tracks import Floats
from tests.browser.harness import Tab
from tests.browser.measures import CLICK, levels
from tests.browser.player import Player

# One voice has the left channel to itself, where nothing can mask a fault.
VOICES = "\n".join(
    f'$: note("0 4 7 <9 12>".add({45 + 2 * voice})).s("vowel").gain(.25).pan({min(voice, 1)})'
    f".lips(sine.range(.5, 1).slow({3.137 + voice})).tongue(perlin.slow({1.71 + voice}))"
    f".voiceness(saw.range(.8, 1).slow({7.93 + voice}))"
    for voice in range(8)
)
# By then the cache of renders is full. What it holds varies by a few renders.
WARM_UP_S = 45
NOISE_MB = 3


def memory_mb(tab: Tab) -> tuple[float, int]:
    """The page's heaps and buffers after a collection, and its audio nodes."""
    tools = tab.page.context.new_cdp_session(tab.page)
    tools.send("Performance.enable")
    tools.send("HeapProfiler.collectGarbage")
    heap = tools.send("Runtime.getHeapUsage")
    size = heap["usedSize"] + heap["embedderHeapUsedSize"] + heap["backingStorageSize"]
    metrics = {row["name"]: row["value"] for row in tools.send("Performance.getMetrics")["metrics"]}
    return size / 1e6, metrics["AudioHandlers"]


def clicks(audio: Floats, sample_rate: int) -> int:
    """How many 10 ms windows are CLICK times sharper than any other within 60 ms."""
    size = sample_rate // 100
    sharpness = np.abs(np.diff(audio, 3))
    peaks = sharpness[: len(sharpness) // size * size].reshape(-1, size).max(axis=1)
    near = sliding_window_view(peaks, 13)
    others = np.delete(near, [5, 6, 7], axis=1).max(axis=1)
    return int(np.sum(near[:, 6] > CLICK * others))


def eight_voices(player: Player, minutes: float) -> Iterator[Figure]:
    tab = player.tab
    player.play(VOICES)
    start = tab.time_of(1)
    end = start + 60 * minutes
    tab.wait_until(start + WARM_UP_S)
    megabytes_before, nodes_before = memory_mb(tab)
    tab.wait_until(end)
    megabytes, nodes = memory_mb(tab)
    heard = tab.capture(start, end)

    name = f"eight voices for {minutes:g} minutes"
    late = sum("came late" in line for line in tab.log)
    gaps = sum(int(np.sum(levels(channel, heard.sample_rate) < 1e-4)) for channel in heard.samples)
    n_clicks = sum(clicks(channel, heard.sample_rate) for channel in heard.samples)
    yield Figure(f"{name}: late cycles", late, at_most=0)
    yield Figure(f"{name}: silent stretches of 20 ms", gaps, at_most=0)
    yield Figure(f"{name}: clicks", n_clicks, at_most=0)
    yield Figure(f"{name}: growth in memory", megabytes - megabytes_before, "MB", at_most=NOISE_MB)
    yield Figure(f"{name}: growth in audio nodes", nodes - nodes_before)
