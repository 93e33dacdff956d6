"""The pedal's part of benchmarks.timing: takes land on the grid, and are ready in time."""

from contextlib import closing

import numpy as np
from playwright.sync_api import Playwright

from benchmarks.report import SHARED, Figure
from benchmarks.serving import ServerProcess
from looper.audio import decode
from looper.tracks import SAMPLE_RATE, Floats
from tests.browser.harness import Tab, chromium
from tests.browser.player import Player
from tests.browser.singer import Singer
from tests.browser.voices import sung

ROUND_TRIP_S = 0.137
BEAT_S = 0.5
TAKES = 5
SPEECH = SHARED / "voices" / "dev" / "1688_142285-0007.flac"

# Seconds from the take's last boundary until its draft, and then the stored take, can be played.
READY = """() => {
    const { room, session, recorder } = pedal;
    const { name, recording } = recorder.current;
    const playable = async (hasCome) => {
        await new Promise((resolve) => room.addEventListener('change', () => {
            if (room.loops.get(name)?.now && hasCome(room.loops.get(name))) resolve();
        }));
        await session.render(name, recording.startCycle + recording.cycles, session.cps);
        return session.context.currentTime - recording.to;
    };
    return Promise.all([playable(() => true), playable((loop) => !loop.draft)]);
}"""


def figures(playwright: Playwright, origin: str, server: ServerProcess) -> list[Figure]:
    with chromium(playwright) as browser:
        with closing(Tab.hosting(browser, origin)) as tab:
            singer = Singer(tab, server.url, roundTripS=ROUND_TRIP_S, leak=0.1)
            errors = {
                kind: _grid_error_ms(singer, server, kind, x) for kind, x in _clicks().items()
            }
        with closing(Tab.hosting(browser, origin)) as tab:
            draft_ms, ready_ms = _ready_ms(Singer(tab, server.url), server)
    return [
        *(
            Figure(f"calibrated {kind} track, furthest from the grid", error, "ms", at_most=10)
            for kind, error in errors.items()
        ),
        Figure(
            f"4-cycle take playable after its end, worst of {TAKES}", ready_ms, "ms", at_most=200
        ),
        Figure("... and its draft, which starts the next pass", draft_ms, "ms", at_most=0),
    ]


def _clicks() -> dict[str, Floats]:
    """A metronome's tick, and a sung "ta" with as sharp a start."""
    t = np.arange(round(0.08 * SAMPLE_RATE)) / SAMPLE_RATE
    tick = 0.5 * np.exp(-t / 0.008) * np.sin(2 * np.pi * 1000 * t)
    return {"click": tick.astype(np.float32), "syllable": sung(1, 52)[-len(t) :]}


def _onset_s(audio: Floats, sample_rate: int) -> float:
    return float(np.argmax(np.abs(audio) > 0.5 * np.abs(audio).max())) / sample_rate


def _grid_error_ms(singer: Singer, server: ServerProcess, name: str, click: Floats) -> float:
    tab = singer.tab
    Player(tab, server.url).play(f's("{name}")')
    singer.calibrate()
    singer.choose(name, cycles=4)
    beat = np.pad(click, (0, round(BEAT_S * SAMPLE_RATE) - len(click)))
    start = singer.record(np.tile(beat, 16))
    singer.is_told(f"Saved {name}")
    beats = start + 16 + BEAT_S * np.arange(16)
    heard = tab.capture(beats[0] - 0.2, beats[-1] + 0.2)
    onsets = [_onset_s(heard.between(at - 0.2, at + 0.2).mono, heard.sample_rate) for at in beats]
    return 1000 * float(np.abs(np.array(onsets) - 0.2 - _onset_s(click, SAMPLE_RATE)).max())


def _ready_ms(singer: Singer, server: ServerProcess) -> list[float]:
    speech = np.resize(decode(SPEECH.read_bytes()), 8 * SAMPLE_RATE)
    delays = []
    for take in range(TAKES):
        Player(singer.tab, server.url).play(f's("spoken{take}")')
        singer.choose(f"spoken{take}", cycles=4)
        singer.record(speech)
        delays.append(singer.tab.frame.evaluate(READY))
    return (1000 * np.max(delays, axis=0)).tolist()
