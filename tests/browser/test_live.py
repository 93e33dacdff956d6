"""`s("live")`. A busy machine drops blocks, so these look at what most of a note does."""

from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.serving import ServerProcess
from looper.audio import wav_bytes
from tests.browser import voices
from tests.browser.measures import pitch, rms, strength
from tests.browser.network import DelayingProxy
from tests.browser.on_air import OnAir
from tests.browser.player import Player

OWN = 50


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    path = tmp_path_factory.mktemp("microphone") / "vowel.wav"
    path.write_bytes(wav_bytes(voices.sung(60, OWN)))
    return path


@pytest.fixture
def on_air(room, open_tab, microphone):
    def on_air(code, host="repl", url=None, **options):
        singer = OnAir(open_tab(host, microphone), url or room.url, **options)
        singer.play(code)
        singer.go_live()
        return singer

    return on_air


def a_cycle(player):
    first = player.next_cycle()
    return player.tab.cycles(first, first + 1)


@pytest.mark.parametrize(
    ("host", "rate"), [("repl", None), ("flok", None), ("repl", 48_000), ("sync", 16_000)]
)
def test_a_pattern_retunes_the_microphone(on_air, host, rate):
    singer = on_air('note("c3 e3 ~ g3").s("live")', host, sample_rate=rate)
    first = singer.next_cycle()
    assert singer.melody(first, first + 1, 4) == pytest.approx(
        [48, 52, np.nan, 55], abs=0.1, nan_ok=True
    )
    assert singer.tab.cycles(first, first + 1).sample_rate == rate or not rate
    assert not [line for line in singer.tab.log if "error" in line]


def test_it_takes_the_controls_and_effects_of_a_loop(on_air):
    singer = on_air('s("live")')
    assert pitch(a_cycle(singer)) == pytest.approx(OWN, abs=0.1)

    singer.play('s("live").semitones(3).snap("C:major:pentatonic").pan(0)')
    heard = a_cycle(singer)
    assert pitch(heard) == pytest.approx(52, abs=0.1)
    assert rms(heard.samples[1, 4000:]) < 0.01 * rms(heard.samples[0])

    singer.play('s("live").voiceness(0)')
    whisper = a_cycle(singer)
    assert np.isnan(pitch(whisper))
    assert rms(whisper.mono) > 0.01

    singer.play('s("live").note(saw.range(48, 60))')
    first = singer.next_cycle()
    assert singer.melody(first, first + 1, 4) == pytest.approx([49.5, 52.5, 55.5, 58.5], abs=0.8)

    singer.tab.stop()
    now = singer.tab.now
    assert rms(singer.tab.capture(now + 0.3, now + 0.6).mono) < 1e-4


def test_a_chord_harmonises_it_beside_a_loop(on_air):
    singer = on_air('stack(note("c3,e3").s("live").pan(0), note("a3").s("vowel").pan(1))')
    heard = a_cycle(singer)
    edges = heard.start_s + np.arange(0, 2, 0.25)
    parts = [heard.between(*span) for span in pairwise(edges)]
    c, e, a, own = (np.median([strength(part, n) for part in parts]) for n in (48, 52, 57, 42))
    assert min(c, e, a) > 8 * own


def test_its_tracks_are_signals(on_air):
    singer = on_air('s("triangle*8").freq(track("live", "pitch_hz").mul(2).add(1e-3))')
    assert pitch(a_cycle(singer)) == pytest.approx(OWN + 12, abs=0.15)
    level = 'mouth("live", "level").queryArc(0, 1)[0].value'
    singer.tab.frame.wait_for_function(f"{level} > 0.5 && {level} <= 1")
    singer.switch.click()
    singer.tab.frame.wait_for_function(f"{level} === 0")


def test_only_a_person_puts_the_microphone_on_air(room, open_tab, microphone):
    singer = OnAir(open_tab("flok", microphone), room.url)
    singer.play('note("c3*4").s("live")', "samuel:live")
    expect(singer.panel).to_contain_text("speakers will feed back")
    singer.switch.dispatch_event("click")
    expect(singer.panel.get_by_role("status")).to_contain_text("Only a click")
    arm = singer.panel.get_by_role("button", name="Mic", exact=True)
    expect(arm).to_have_attribute("aria-pressed", "false")

    arm.click()
    expect(arm).to_have_attribute("aria-pressed", "true")
    singer.switch.dispatch_event("click")
    assert rms(a_cycle(singer).mono) == 0
    [said] = [line for line in singer.tab.log if "[samuel]" in line]
    assert "press Live" in said

    singer.go_live()
    assert pitch(a_cycle(singer)) == pytest.approx(48, abs=0.1)
    arm.click()
    expect(singer.switch).to_have_attribute("aria-pressed", "false")
    assert rms(a_cycle(singer).mono) < 1e-4


def test_a_listener_is_told_why_it_is_silent(room, open_tab):
    listener = Player(open_tab(), room.listen_url)
    listener.play('s("live*4")')
    assert rms(a_cycle(listener).mono) == 0
    assert sum("listen-only" in line for line in listener.tab.log) == 1
    expect(listener.tab.page.get_by_role("button", name="Live")).to_be_hidden()


def test_it_outlasts_a_long_road_a_stall_and_a_restart(on_air, tmp_path):
    with DelayingProxy() as proxy:
        public = ("--public-url", f"http://localhost:{proxy.port}")
        with ServerProcess(tmp_path, *public) as server:
            proxy.target_port = server.port
            singer = on_air('note("e3").s("live")', url=server.url)
            singer.tab.frame.wait_for_function("samuel.session.live.stream.delayS > 0.15")
            assert pitch(a_cycle(singer)) == pytest.approx(52, abs=0.1)

            proxy.flowing.clear()
            now = singer.tab.now
            assert rms(singer.tab.capture(now + 0.7, now + 2).mono) < 1e-4
            proxy.flowing.set()
            singer.wait_for_sound()
            assert pitch(a_cycle(singer)) == pytest.approx(52, abs=0.1)
            assert singer.delay_s < 0.4

            server.kill()
            server.start()
            singer.wait_for_sound()
            assert pitch(a_cycle(singer)) == pytest.approx(52, abs=0.1)


def test_the_studios_mouth_follows_it(room, open_tab, microphone):
    page = open_tab(room.url, microphone).page
    page.get_by_role("button", name="Live", exact=True).click(timeout=60_000)
    expect(page.locator("#note")).to_have_text("d3", timeout=60_000)
    page.get_by_role("button", name="Harmonise").click()
    expect(page.locator("#note")).to_have_text("c3", timeout=60_000)
