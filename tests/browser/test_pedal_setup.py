"""Devices, calibration, keys and MIDI."""

import pytest
from playwright.sync_api import expect

from tests.browser import voices
from tests.browser.harness import upload
from tests.browser.measures import onsets
from tests.browser.singer import Singer
from tests.browser.voices import STAIRS

MIDI_INPUT = """
    const input = Object.assign(new EventTarget(), { open() {} });
    const access = Object.assign(new EventTarget(), { inputs: new Map([[1, input]]) });
    navigator.requestMIDIAccess = async () => access;
    globalThis.midi = (data) =>
        input.dispatchEvent(new MIDIMessageEvent('midimessage', { data: Uint8Array.from(data) }));
    undefined;
"""


@pytest.mark.parametrize("sample_rate", [16_000, 44_100, 48_000])
def test_every_rate_gives_the_same_pitch_and_timing(server, open_tab, sample_rate):
    tab = open_tab("repl")
    tab.frame.evaluate(
        "(sampleRate) => setAudioContext(new AudioContext({ sampleRate }))", sample_rate
    )
    singer = Singer(tab, server.url, roundTripS=0.15, leak=0.05)
    assert singer.calibrate() == pytest.approx(175, abs=26)

    singer.choose()
    song = voices.syllables()
    start = singer.record(song)
    singer.is_told("Saved")
    heard = tab.capture(start + 6, start + 8)
    assert heard.sample_rate == sample_rate
    assert singer.hears(start + 6, 4) == pytest.approx(STAIRS[:4], abs=0.3)
    # The fake microphone's own delay slips by a buffer or two on a busy machine.
    expected = [start + 6.125 + 0.5 * i for i in range(4)]
    assert onsets(heard, 0, share=0.3) == pytest.approx(expected, abs=0.04)


def test_latency_and_nudge_are_remembered_for_each_device(at_pedal, server):
    singer = at_pedal(roundTripS=0.2, leak=0.1)
    measured = singer.calibrate()
    singer.panel.get_by_label("Nudge").fill("-12")
    singer.panel.get_by_label("Nudge").blur()

    singer.panel.get_by_label("Input", exact=True).focus()
    singer.tab.page.keyboard.press("End")
    expect(singer.panel.get_by_label("Round trip")).to_contain_text("guessed")
    expect(singer.panel.get_by_label("Nudge")).to_have_value("0")
    opened = singer.tab.frame.evaluate("acoustics.opened.at(-1)")
    assert opened["label"] == "Headset"
    assert not any(opened[x] for x in ("echoCancellation", "noiseSuppression", "autoGainControl"))
    singer.tab.page.keyboard.press("ArrowUp")
    expect(singer.panel.get_by_label("Round trip")).to_contain_text("measured")

    singer.tab.page.reload()
    singer = Singer(singer.tab, server.url)
    singer.arm()
    latency_ms = singer.tab.frame.evaluate("1000 * pedal.latency.seconds")
    assert latency_ms == pytest.approx(measured - 12, abs=0.1)


def test_a_calibration_that_is_not_heard_changes_nothing(at_pedal):
    singer = at_pedal()
    singer.open_setup()
    singer.rehearse(voices.stairs())
    singer.arm()
    singer.sing(singer.tab.now)
    singer.press("Calibrate")
    singer.is_told("did not hear the chirps")
    expect(singer.panel.get_by_label("Round trip")).to_contain_text("guessed")


def test_a_midi_pedal_is_learnt_and_records_and_undoes(at_pedal):
    singer = at_pedal()
    singer.tab.frame.evaluate(MIDI_INPUT)

    def sustain(*values):
        singer.tab.frame.evaluate("(values) => values.forEach((x) => midi([0xb0, 64, x]))", values)

    singer.choose()
    singer.open_setup()
    singer.press("Learn One switch")
    sustain(127, 0)
    expect(singer.panel.get_by_text("F2, MIDI 1 CC 64")).to_be_visible()
    singer.arm()
    singer.rehearse(voices.vowel())
    singer.tab.page.wait_for_timeout(1500)
    sustain(127, 0)
    singer.sing()
    singer.is_told("Saved take1")
    sustain(127)
    singer.is_told("Undone")
    sustain(0)
    assert singer.loop() is None


def test_a_latching_switch_acts_on_every_message(at_pedal, server):
    for _ in range(3):
        upload(server.url, "take1", voices.vowel(), 1)
    singer = at_pedal()
    singer.tab.frame.evaluate(MIDI_INPUT)
    singer.open_setup()
    singer.press("Learn Undo")
    singer.tab.frame.evaluate("midi([0xb2, 80, 127])")
    singer.tab.page.wait_for_timeout(1600)
    for value in (0, 127, 0):
        singer.tab.frame.evaluate(f"midi([0xb2, 80, {value}])")
    singer.tab.frame.wait_for_function("pedal.loop.now === null")


def test_a_learnt_letter_is_left_to_the_editor(at_pedal):
    singer = at_pedal("flok")
    page = singer.tab.page
    singer.open_setup()
    singer.press("Learn Record")
    page.keyboard.press("b")
    page.get_by_label("Pane").press("b")
    expect(page.get_by_label("Pane")).to_have_value("b")
    assert singer.tab.frame.evaluate("acoustics.opened") == []
    page.get_by_label("Pane").blur()
    page.keyboard.press("b")
    singer.take_start()
