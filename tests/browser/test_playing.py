"""Loops under patterns, in the stock REPL."""

import numpy as np
import pytest

from tests.browser import voices
from tests.browser.harness import upload
from tests.browser.measures import CLICK, click, levels, pitch, pitches, rms, strength
from tests.browser.voices import STAIRS

C3, E3, G3 = 48, 52, 55


@pytest.mark.parametrize("host", ["repl", "sync", "flok"])
def test_a_loop_plays_its_own_melody_by_the_cycle_count(stage, host):
    player = stage(host)
    player.play('s("stairs")')
    start = player.next_cycle()
    heard = player.melody(start, start + 2, 8)
    assert heard == pytest.approx(np.roll(STAIRS, 4 * start), abs=0.3)


@pytest.mark.parametrize(
    "code", ['note("c3 ~ e3 g3").s("vowel")', 's("vowel").note("c3 ~ e3 g3")'], ids=["note", "s"]
)
def test_notes_and_rests_in_either_order(stage, code):
    player = stage()
    player.play(code)
    assert player.melody(1, 2, 4) == pytest.approx([C3, np.nan, E3, G3], abs=0.1, nan_ok=True)
    assert rms(player.tab.cycles(1.27, 1.49).mono) < 1e-4
    heard = player.tab.cycles(0.5, 2.2)
    assert max(click(heard, player.tab.time_of(at)) for at in (1, 1.25, 1.5, 1.75, 2)) < CLICK


def test_a_rest_at_the_start_of_the_sound_does_not_swallow_it(stage):
    player = stage()
    player.play('s("vowel").note("~ e3 g3")')
    assert player.melody(0, 1, 3) == pytest.approx([np.nan, E3, G3], abs=0.1, nan_ok=True)


def test_the_words_go_on_through_rests_and_retriggers(stage):
    player = stage()
    player.play('s("stairs*3 ~ stairs@2")')
    expected = [np.nan if step % 4 == 1 else midi for step, midi in enumerate(STAIRS)]
    assert player.melody(0, 2, 8) == pytest.approx(expected, abs=0.3, nan_ok=True)


@pytest.mark.parametrize(
    "code", ['note("c3 [c3,e3,g3]").s("vowel")', 's("vowel").note("c3 [c3,e3,g3]")']
)
def test_a_chord_is_several_voices(stage, code):
    player = stage()
    player.play(code)
    alone, chord = player.tab.cycles(1.1, 1.4), player.tab.cycles(1.6, 1.9)
    root = strength(alone, C3)
    assert max(strength(alone, midi) for midi in (E3, G3)) < root / 20
    assert all(root / 3 < strength(chord, midi) < 3 * root for midi in (C3, E3, G3))


def test_a_long_note_crosses_bar_lines_as_one_event(stage):
    player = stage()
    player.play('note("e3/4").s("vowel").attack(2)')
    heard = player.tab.cycles(0, 2.3)
    rising = [rms(player.tab.cycles(at, at + 0.1).mono) for at in (0.2, 0.7, 1.05)]
    assert rising[0] < rising[1] / 2 < rising[2]
    assert max(click(heard, player.tab.time_of(at)) for at in (1, 2)) < CLICK


@pytest.mark.parametrize(
    "code",
    ['s("vowel").note(saw.range(48, 60))', 'note(saw.range(48, 60)).s("vowel")'],
    ids=["s", "note"],
)
def test_a_signal_bends_the_pitch_within_an_event(stage, code):
    player = stage()
    player.play(code)
    heard = pitches(player.tab.cycles(1.1, 1.9))
    assert np.nanmedian(np.abs(heard - np.linspace(49.35, 58.65, len(heard)))) < 0.15


@pytest.mark.parametrize("host", ["repl", "flok"])
def test_a_random_signal_gives_one_value_per_event(stage, host):
    player = stage(host)
    player.play("s(\"vowel*4\").note(choose('c3', 'g3')).lips(rand).tongue(perlin.fast(4))")
    notes = player.request(player.next_cycle())["notes"]
    inside = [note["controls"] for note in notes if 0 <= note["begin"] < 1]
    kinds = [{name: np.ndim(curve) for name, curve in controls.items()} for controls in inside]
    assert kinds == [{"lips": 0, "tongue": 1}] * 4


def test_mouth_controls_take_numbers_patterns_and_signals(stage):
    player = stage()
    player.play('s("vowel*2").lips(saw.slow(2)).tongue("0 1").voiceness(.5, "<1 .25>")')
    first, second = player.request(0)["notes"][:2]
    assert first["controls"]["lips"] == pytest.approx(np.linspace(0, 0.25, 33), abs=0.001)
    assert second["controls"]["lips"] == pytest.approx(np.linspace(0.25, 0.5, 33), abs=0.001)
    assert (first["controls"]["tongue"], second["controls"]["tongue"]) == (0, 1)
    assert (first["controls"]["voiceness"], first["blend"]["voiceness"]) == (0.5, 1)


def test_a_tempo_change_stretches_the_loop_and_keeps_its_pitch(stage):
    player = stage()
    player.play('s("stairs")')
    player.tab.wait_until(player.tab.time_of(0.3))
    changed = player.tab.now
    player.play('setcps(.75)\ns("stairs")')
    player.tab.wait_until(changed + 0.3)
    assert player.melody(0.75, 2, 5) == pytest.approx(STAIRS[3:], abs=0.3)
    heard = player.tab.capture(changed, changed + 1)
    assert levels(heard.mono, heard.sample_rate).min() > rms(heard.mono) / 5


def test_an_edit_takes_over_in_the_middle_of_a_long_note(stage):
    player = stage()
    player.play('note("c3/16").s("vowel")')
    player.tab.wait_until(player.tab.time_of(0.3))
    player.play('note("g3/15").s("vowel")')
    after = player.tab.capture(player.tab.now + 0.7, player.tab.now + 1.2)
    assert pitch(after) == pytest.approx(G3, abs=0.1)
    assert strength(after, C3) < strength(after, G3) / 20


def test_a_late_render_joins_mid_phrase(stage):
    player = stage()
    player.delay_renders(0.9)
    player.play('s("stairs")')
    assert rms(player.tab.cycles(0, 0.3).mono) == 0
    assert player.melody(0.75, 1.5, 3) == pytest.approx(STAIRS[3:6], abs=0.3)


@pytest.mark.parametrize("host", ["repl", "sync"])
def test_stop_fades_out(stage, host):
    player = stage(host)
    player.play('note("c3/8").s("vowel")')
    player.tab.wait_until(player.tab.time_of(0.4))
    before = player.tab.now
    player.tab.stop()
    heard = player.tab.capture(before - 0.2, player.tab.now + 0.6)
    last = np.flatnonzero(heard.mono)[-1]
    assert len(heard.mono) - last > 0.4 * heard.sample_rate
    assert np.abs(heard.mono[last - 40 : last]).max() < np.abs(heard.mono).max() / 10


@pytest.mark.parametrize(("address", "name"), [("samuel:later", "later"), ("samuel:", "soon")])
def test_a_missing_loop_says_so_once_and_plays_when_recorded(stage, room, address, name):
    player = stage()
    player.play(f'note("e3*4").s("{name}")', address)
    assert rms(player.tab.cycles(0, 0.6).mono) == 0
    upload(room.url, name, voices.vowel(), 1)
    start = player.next_cycle() + 1
    assert player.melody(start, start + 0.5, 2) == pytest.approx([E3, E3], abs=0.1)
    assert len([line for line in player.tab.log if name in line]) == 1


def test_a_new_take_waits_for_the_start_of_the_loop(stage, room):
    upload(room.url, "again", voices.stairs(), 2)
    player = stage()
    player.play('s("again")')
    player.tab.wait_until(player.tab.time_of(0.1))
    upload(room.url, "again", voices.sung(4, 62), 2)
    turn = 2 * int(np.ceil(player.tab.cycle / 2))
    heard = player.melody(turn - 0.25, turn + 0.5, 3)
    assert heard == pytest.approx([STAIRS[-1], 62, 62], abs=0.3)


def test_mistakes_are_logged_once_in_plain_words(stage):
    player = stage()
    player.play(
        'stack(s("vowel*4").lips("wide"), s("vowel").snap("C:nonesuch"), note("g3").s("stairs"))'
    )
    assert player.melody(0.5, 1.5, 1) == pytest.approx([G3], abs=0.1)
    assert [line for line in player.tab.log if "[samuel]" in line] == [
        '[samuel] vowel: lips takes a number, and was given "wide"',
        '[samuel] vowel: cannot snap to "C:nonesuch"; give a scale such as "C:minor"',
    ]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('s("vowel*300")', "vowel: a voice sings at most 254 notes in a cycle"),
        ('s("vowel").speed("fast")', 'vowel: speed takes a number, and was given "fast"'),
        ('s("vowel").freq(-1)', "vowel: cannot sing the pitch -1"),
        ('s("vowel").pitchFrom("nobody")', 'there is no loop "nobody" to borrow from yet'),
        ('setcps(0)\ns("vowel")', "loops play from 1/30 to 20 cycles per second"),
    ],
)
def test_what_cannot_be_played_is_named(stage, code, message):
    player = stage()
    player.play(code)
    player.tab.frame.wait_for_function(
        "(line) => tap.log.includes(line)", arg=f"[samuel] {message}"
    )


def test_the_click_measure_hears_a_cut(stage):
    player = stage()
    player.play('s("vowel")')
    heard = player.tab.cycles(0.2, 0.6)
    peak = 8000 + int(np.abs(heard.mono[8000:16000]).argmax())
    heard.samples[:, peak:] *= 0.7
    assert click(heard, heard.start_s + peak / heard.sample_rate) > CLICK
