"""Recording with the panel."""

import math

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import voices
from tests.browser.harness import upload
from tests.browser.measures import levels, strength
from tests.browser.voices import STAIRS


def early_in_a_cycle(tab, parity=None):
    """Waits for one, and gives the boundary that follows it."""
    cycle = math.ceil(tab.cycle)
    cycle += parity is not None and (cycle + 1) % 2 != parity
    tab.wait_until(tab.time_of(cycle + 0.02))
    return cycle + 1


@pytest.mark.parametrize("host", ["repl", "flok"])
def test_a_take_starts_on_the_next_boundary_and_plays_on_its_next_pass(at_pedal, host):
    singer = at_pedal(host, 's("take1")')
    singer.choose(cycles=2)
    singer.arm()
    singer.rehearse(voices.stairs())
    boundary = early_in_a_cycle(singer.tab, parity=1)
    singer.press("Record")
    start = singer.sing()
    assert start == pytest.approx(singer.tab.time_of(boundary), abs=0.002)
    singer.wait_for_state("recording")
    singer.tab.frame.wait_for_function("pedal.microphone.level > 0.1")
    expect(singer.panel.get_by_role("meter")).not_to_have_attribute("aria-valuenow", "0")

    assert singer.hears(start + 4, 8) == pytest.approx(STAIRS, abs=0.3)
    singer.is_told("Saved take1: 2 cycles")


def test_a_draft_covers_the_next_pass_while_the_take_is_on_its_way(at_pedal):
    singer = at_pedal("repl", 's("take1")')
    singer.tab.frame.evaluate("pedal.outbox.post = () => {}")
    singer.choose(cycles=2)
    singer.arm()
    early_in_a_cycle(singer.tab)
    start = singer.record(voices.stairs())
    assert singer.hears(start + 4, 4) == pytest.approx(STAIRS[:4], abs=0.3)


def test_with_no_pattern_the_pedal_counts_in_and_plays_the_loop_itself(at_pedal):
    singer = at_pedal()
    singer.choose(cycles=2)
    start = singer.record(voices.stairs())
    singer.wait_for_state("counting")
    count_in = singer.tab.capture(start - 2, start)
    beats = np.flatnonzero(levels(count_in.mono, count_in.sample_rate, 0.05) > 0.02)
    assert beats.tolist() == [0, 10, 20, 30]
    assert singer.hears(start + 4, 8) == pytest.approx(STAIRS, abs=0.3)

    singer.press("Play")
    later = singer.tab.now + 0.5
    assert not singer.tab.capture(later, later + 0.5).mono.any()


@pytest.mark.parametrize(("pressed_s", "cycles"), [(3.3, 2), (2.3, 1)])
def test_free_recording_picks_the_nearest_whole_number_of_cycles(at_pedal, pressed_s, cycles):
    singer = at_pedal("repl", 's("take1")')
    singer.choose(cycles="free")
    singer.arm()
    early_in_a_cycle(singer.tab)
    start = singer.record(voices.stairs())
    singer.tab.wait_until(start + pressed_s)
    singer.tab.page.keyboard.press("F2")
    singer.is_told(f"Saved take1: {cycles} cycle")
    assert singer.loop()["layers"][0]["duration_s"] == pytest.approx(2 * cycles, abs=0.001)


def test_free_recording_with_nothing_to_keep_time_to_keeps_every_word(at_pedal):
    singer = at_pedal()
    singer.choose(cycles="free")
    start = singer.record(voices.stairs())
    singer.tab.wait_until(start + 2.3)
    singer.tab.page.keyboard.press("F2")
    singer.is_told("Saved take1: 1 cycle")
    assert 2.2 < singer.loop()["layers"][0]["duration_s"] < 3


def test_one_key_keeps_what_was_just_sung(at_pedal):
    singer = at_pedal("repl", 's("take1")')
    singer.choose(cycles=2)
    singer.tab.page.keyboard.press("F4")
    singer.is_told("armed now")
    singer.rehearse(voices.stairs())
    start = singer.sing(singer.tab.time_of(early_in_a_cycle(singer.tab)))
    singer.tab.wait_until(start + 4.3)
    singer.tab.page.keyboard.press("F4")
    singer.is_told("Saved take1: 2 cycles")
    assert singer.hears(start + 8, 8) == pytest.approx(STAIRS, abs=0.3)


def test_one_key_records_overdubs_and_undoes_without_touching_the_code(at_pedal):
    singer = at_pedal("flok", 's("take1")')
    keyboard, pane = singer.tab.page.keyboard, singer.tab.page.get_by_label("Pane")
    singer.choose()
    pane.fill("code")
    for layers, midi in enumerate([48, 55], 1):
        singer.rehearse(voices.sung(2, midi))
        early_in_a_cycle(singer.tab)
        keyboard.press("F2")
        start = singer.sing()
        singer.tab.frame.wait_for_function(f"pedal.loop?.now.layers.length == {layers}")
        singer.wait_for_state("idle")
    both = singer.tab.capture(start + 4.5, start + 5.5)
    assert min(strength(both, 48), strength(both, 55)) > 10 * strength(both, 52)

    keyboard.down("F2")
    singer.is_told("Undone")
    keyboard.up("F2")
    assert len(singer.loop()["layers"]) == 1
    singer.wait_for_state("idle")
    keyboard.press("Shift+F8")
    singer.is_told("Redone")
    assert len(singer.loop()["layers"]) == 2

    singer.press("Halve")
    expect(pane).to_be_focused()
    expect(pane).to_have_value("code")


def test_halve_double_rename_and_undo_of_a_delete(at_pedal, server):
    upload(server.url, "stairs", voices.stairs(), 2)
    upload(server.url, "vowel", voices.vowel(), 1)
    singer = at_pedal()
    singer.choose("stairs")
    for button, said, cycles in [("Halve", "Halved", 1), ("Double", "Doubled", 2)]:
        singer.press(button)
        singer.is_told(said)
        assert singer.loop("stairs")["cycles"] == cycles

    singer.press("Rename")
    for name, said in [("vowel", "already"), ("Steps", "stairs is now steps")]:
        singer.panel.get_by_label("New name").fill(name)
        singer.press("OK")
        singer.is_told(said)
    expect(singer.panel.get_by_label("Loop name")).to_have_value("steps")

    singer.press("Delete")
    singer.is_told("Deleted")
    assert singer.loop("steps") is None
    singer.press("Undo")
    singer.is_told("Undone")
    assert singer.loop("steps")["cycles"] == 2


def test_a_take_can_be_called_off(at_pedal):
    singer = at_pedal()
    singer.choose()
    singer.tab.wait_until(singer.record(voices.vowel()) + 0.5)
    singer.tab.page.keyboard.press("F8")
    singer.is_told("called off")
    singer.tab.wait_until(singer.tab.now + 2)
    assert singer.loop() is None
