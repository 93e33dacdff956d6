"""The plugin, its panel and the studio in Firefox, at 48 kHz."""

import os
import shutil

import numpy as np
import pytest

from tests.browser.firefox import FIREFOX, FirefoxTab, firefox
from tests.browser.harness import HOSTS
from tests.browser.jam import BLIPS
from tests.browser.measures import CLICK, click, onsets, rms
from tests.browser.player import Player
from tests.browser.voices import STAIRS

pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or (FIREFOX and shutil.which("pulseaudio"))),
    reason="needs Firefox and PulseAudio",
)
PANEL = "document.getElementById('samuel-panel').shadowRoot"
MICROPHONE = 57


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as remote:
        yield remote


@pytest.fixture
def tab(window):
    yield FirefoxTab(window)
    errors = window.evaluate("errors")
    window.goto("about:blank")
    assert not errors


def hosted(tab, url, room):
    tab.page.goto(url)
    tab.frame.wait_for_function("globalThis.host")
    tab.frame.evaluate("tap.attach(getAudioContext()).ready")
    return Player(tab, room.url)


def record(tab):
    """Four cycles into the loop that the panel offers, whose name is returned."""
    name = tab.frame.evaluate(f"{PANEL}.querySelector('input').value")
    loop = f"samuel.session.room.loops.get('{name}')"
    version = tab.frame.evaluate(f"{loop}?.version ?? 0")
    tab.page.click(f"{PANEL}.querySelector('button.record')")
    tab.frame.wait_for_function(f"{loop}?.version > {version} && !{loop}.draft")
    return name


@pytest.mark.parametrize("page", [HOSTS["repl"], HOSTS["sync"], "flok-frame.html"])
def test_patterns(tab, hosts, room, page):
    player = hosted(tab, f"{hosts}/{page}", room)
    player.play('cat(s("stairs"), note("c3 e3 ~ g3").s("vowel").lips(sine.range(.6, 1)))')
    start = 2 * (player.next_cycle() // 2 + 1)
    expected = [*STAIRS[:4], 48, 52, np.nan, 55]
    assert player.melody(start, start + 2, 8) == pytest.approx(expected, abs=0.1, nan_ok=True)
    heard = tab.cycles(start + 1, start + 2)
    assert click(heard, tab.time_of(start + 1.25)) < CLICK

    player.play(BLIPS)
    start = player.next_cycle() + 0.9
    heard = tab.cycles(start, start + 1)
    assert onsets(heard, 1, share=0.02) == pytest.approx(onsets(heard, 0, share=0.02), abs=0.002)


def test_recording_from_the_panel(tab, hosts, room):
    player = hosted(tab, f"{hosts}/{HOSTS['repl']}", room)
    player.play("setcps(2)\nsilence")
    player.play(f's("{record(tab)}").semitones(2)')
    start = player.next_cycle() + 4
    assert player.melody(start, start + 2, 1) == pytest.approx([MICROPHONE + 2], abs=0.2)


def test_the_studio_plays_and_records(tab, room):
    tab.page.goto(room.url)
    run = "[...document.querySelectorAll('button')].find((b) => b.textContent.startsWith('Run'))"
    tab.frame.wait_for_function(f"{run}?.disabled === false")
    tab.page.click(run)
    assert rms(tab.cycles(1, 2).mono) > 0.01
    assert tab.frame.evaluate("samuel.session.heardAt(tap.context.currentTime + .05).length")
    record(tab)


def test_the_live_voice_and_the_vocoder(tab, hosts, room):
    player = hosted(tab, f"{hosts}/{HOSTS['repl']}", room)
    player.play('stack(note("b3 ~").s("live"), note("~ g3").s("sawtooth").vocode("vowel"))')
    tab.page.click(f"{PANEL}.querySelector('.extras button')")
    tab.frame.wait_for_function("samuel.session.live.stream.mouth('heard')")
    # A busy machine drops blocks, so any one cycle will do.
    starts = range(player.next_cycle(), 20)
    assert any(player.melody(x, x + 1, 2) == pytest.approx([59, 55], abs=0.1) for x in starts)
