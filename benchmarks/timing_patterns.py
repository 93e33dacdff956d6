"""When a voice sounds, against a stock synth in the other channel and against an edit."""

from collections.abc import Iterator

import numpy as np

from benchmarks.report import Figure
from looper.tracks import Floats
from tests.browser.harness import Capture
from tests.browser.measures import onsets, strength
from tests.browser.player import Player

STOCK = 'note("c6*4").s("square").decay(.02).sustain(0).pan(0)'
EDITS = 12


def onset_error_s(heard: Capture) -> float:
    stock, voice = (onsets(heard, channel, share=0.02) for channel in (0, 1))
    assert len(stock) == len(voice) > 0
    return float(np.abs(voice - stock).max())


def lag(audio: Floats, excerpt: Floats) -> int:
    """Where in `audio` the excerpt fits best."""
    return int(np.correlate(audio, excerpt).argmax())


def onset_errors(player: Player) -> Iterator[Figure]:
    player.play(f'setcps(.61)\nstack({STOCK}, s("vowel*4").begin(.3).clip(.4).pan(1))')
    error_s = onset_error_s(player.tab.cycles(0.9, 8.9))
    yield Figure("onsets, furthest from Strudel's own", 1000 * error_s, "ms", at_most=2)

    # A gate can open on time on audio that is late, so find the render itself in the output.
    player.play_from_the_top(f'stack({STOCK}, s("stairs").pan(1))')
    heard = player.tab.cycles(1.9, 2.9)
    render = """async () => {
        const [{ buffer }] = await samuel.session.render('stairs', 2, .61);
        return [...buffer.getChannelData(0).subarray(0, buffer.sampleRate)];
    }"""
    found = lag(heard.samples[1], np.array(player.tab.frame.evaluate(render), np.float32))
    error_s = heard.start_s + found / heard.sample_rate - onsets(heard, 0, share=0.02)[0]
    yield Figure("a cycle's audio, from Strudel's downbeat", 1000 * abs(error_s), "ms", at_most=2)


def drift(player: Player) -> Iterator[Figure]:
    """1,000 cycles through the real scheduler and plugin, in simulated time."""
    header = f"{player.import_line}\nsamples('samuel:')"
    code = f'stack({STOCK}, s("stairs").pan(1))'
    script = [(0, f"{header}\nsetcpm(88/4)\n{code}"), (20.3, f"{header}\nsetcpm(105/4)\n{code}")]
    excerpts = player.tab.frame.evaluate(
        "async (args) => (await import('/simulated-time.js')).simulate(...args)",
        [script, 2300, [20, 1000]],
    )
    early, late = (
        Capture(np.array(excerpt["samples"], np.float32), excerpt["sampleRate"], 0, np.empty(0))
        for excerpt in excerpts
    )
    margin = early.sample_rate // 20
    voice_moved_s = (
        lag(late.samples[1], early.samples[1, margin:-margin]) - margin
    ) / early.sample_rate
    stock_moved_s = onsets(late, 0)[0] - onsets(early, 0)[0]
    assert late.samples[1].any()
    # The capture resolves an eighth of a millisecond.
    drift_ms = 1000 * abs(voice_moved_s - stock_moved_s)
    yield Figure("drift by cycle 1,000, after 88 to 105 bpm", drift_ms, "ms", at_most=0.25)


def edit_delays(player: Player) -> Iterator[Figure]:
    """Each edit asks for a render that no cache holds, in the middle of a long note."""
    tab = player.tab
    timed = (
        "async (code) => { const at = tap.context.currentTime; await host.run(code); return at }"
    )
    player.play('note("60/8").s("vowel")')
    delays_s = []
    for edit in range(EDITS):
        midi = (66, 60)[edit % 2] + edit / 100
        # Every other pair of edits changes the rhythm as well as the pitch.
        code = f'note("{midi}/{8 + edit // 2}").s("vowel").lips(sine.range(.7, 1).slow(3))'
        tab.wait_until(tab.now + 0.77)
        at = tab.frame.evaluate(timed, f"{player.import_line}\nsamples('samuel:')\n{code}")
        heard = tab.capture(at - 0.1, at + 0.7)
        offsets = np.arange(0, 0.6, 0.002)
        new = [strength(heard.between(at + s - 0.015, at + s + 0.015), midi) for s in offsets]
        old = 126 - round(midi)
        was = [strength(heard.between(at + s - 0.015, at + s + 0.015), old) for s in offsets]
        taken_over = np.flatnonzero(np.array(new) > 2 * np.array(was) + 1e-4)
        delays_s.append(offsets[taken_over[0]] if taken_over.size else np.inf)
    yield Figure("an edit is heard, median", 1000 * float(np.median(delays_s)), "ms")
    yield Figure(f"an edit is heard, slowest of {EDITS}", 1000 * max(delays_s), "ms", at_most=150)
