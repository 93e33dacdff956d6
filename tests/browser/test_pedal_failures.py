"""Whatever goes wrong, the singer is told, and keeps both the old loop and what was sung."""

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.browser import voices
from tests.browser.harness import upload
from tests.browser.singer import Singer


@pytest.fixture
def singer(server, at_pedal):
    upload(server.url, "take1", voices.vowel(), 1)
    singer = at_pedal()
    singer.choose(cycles=2)
    return singer


def test_a_denied_microphone(server, open_tab):
    tab = open_tab(server.url, permissions=[])
    tab.page.get_by_role("button", name="Record").click()
    expect(tab.page.get_by_role("status")).to_contain_text("The microphone was denied")
    expect(tab.page.locator("[data-pedal-state=idle]")).to_be_visible()


def test_a_script_cannot_open_the_microphone(singer):
    singer.button("Record").dispatch_event("click")
    singer.is_told("Only a click, a key or a pedal")
    assert singer.tab.frame.evaluate("acoustics.opened") == []


def test_a_muted_take(singer):
    old = singer.loop()
    singer.press("Record")
    expect(singer.panel.get_by_text("take1 is not saved")).to_contain_text("muted")
    assert singer.loop() == old
    singer.press("Discard")
    expect(singer.panel.get_by_text("is not saved")).to_be_hidden()


def test_a_bad_name_is_refused_before_anything_is_sung(singer):
    singer.choose("my take")
    singer.press("Record")
    singer.is_told("cannot name a loop")
    singer.wait_for_state("idle")


def test_an_unplugged_microphone(singer):
    old = singer.loop()
    singer.tab.wait_until(singer.record(voices.stairs()) + 1.5)
    singer.tab.frame.evaluate("acoustics.unplug()")
    singer.is_told("unplugged")
    with singer.tab.page.expect_download() as download:
        singer.press("Download")
    assert singer.loop() == old
    audio, sample_rate = soundfile.read(download.value.path())
    assert len(audio) == 4 * sample_rate
    assert np.std(audio[:sample_rate]) > 0.05

    singer.choose("rescued")
    singer.press("Save")
    singer.is_told("Saved rescued: 2 cycles")
    assert singer.loop() == old


def test_a_take_is_sent_again_when_the_server_is_back(singer, server):
    singer.tab.wait_until(singer.record(voices.stairs()) + 1.5)
    server.kill()
    singer.is_told("The take is kept")
    expect(singer.panel.get_by_text("offline")).to_be_visible()
    server.start()
    singer.is_told("Saved take1: 2 cycles")
    start = singer.tab.frame.evaluate(
        """() => {
            pedal.audition.stop();
            pedal.audition.play('take1');
            return pedal.transport.startedAt;
        }"""
    )
    assert singer.hears(start + 4, 8) == pytest.approx(voices.STAIRS, abs=0.3)


def test_a_take_that_was_cut_off_outlives_the_page(singer, server):
    singer.tab.wait_until(singer.record(voices.stairs()) + 1.5)
    server.kill()
    singer.is_told("The take is kept")
    tab = singer.tab
    tab.page.reload()
    server.start()
    singer = Singer(tab, server.url)
    singer.is_told("Saved take1: 2 cycles")
    singer.press("Undo")
    singer.is_told("Undone")
    assert singer.loop()["cycles"] == 1
