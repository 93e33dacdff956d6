"""Typed text, in the stock REPL, in Flok and in the studio."""

import numpy as np
import pytest

import looper
from tests.browser.measures import pitch, pitches, rms
from tests.browser.player import Player

LINE = "The night is young, and the music is loud."
DAISY_BELL = [67, 64, 60, 55, 57, 59, 60, 57, 60, 55]


def logs(tab, words):
    tab.frame.wait_for_function("words => tap.log.some(line => line.includes(words))", arg=words)


def midi(f0_hz):
    return 69 + 12 * np.log2(f0_hz / 440)


@pytest.mark.parametrize("host", ["repl", "flok"])
def test_a_typed_line_sings_daisy_bell(stage, host):
    player = stage(host)
    player.play(
        f'note("{" ".join(map(str, DAISY_BELL))}").slow(2).s("daisy").sing()',
        "samuel:daisy=say/daisy daisy give me your answer do",
    )
    start = 2 * (player.next_cycle() // 2 + 1)
    assert player.melody(start, start + 2, 10) == pytest.approx(DAISY_BELL, abs=0.15)


def test_a_line_with_no_name_is_named_by_its_words(stage):
    player = stage()
    player.play('s("café_no_5")', 'samuel:say/"Café", No 5!')
    logs(player.tab, 's("café_no_5")')
    start = player.next_cycle()
    assert rms(player.tab.cycles(start, start + 1).mono) > 0.01


def test_a_listener_hears_a_line_once_a_performer_has_made_it(stage, room, open_tab):
    code = 'note("c3").s("all_alone")', "samuel:say/all alone"
    listener = Player(open_tab(), room.listen_url)
    listener.play(*code)
    logs(listener.tab, "not recorded yet")
    stage().play(*code)
    start = listener.next_cycle() + 1
    assert pitch(listener.tab.cycles(start, start + 1)) == pytest.approx(48, abs=0.1)


def test_mistakes_are_explained(stage):
    player = stage()
    player.play('s("vowel")', "samuel:say/")
    logs(player.tab, "the text is empty")
    with pytest.raises(RuntimeError, match="single quotes"):
        player.play('s("vowel").intone("are you there")')


def test_intone_gives_a_steady_vowel_the_sentences_melody(stage):
    player = stage()
    player.play(f"""s("vowel").intone('{LINE}', "<5 6>", 1)""")
    for cycle, seed in [(2, 5), (3, 6)]:
        heard = pitches(player.tab.cycles(cycle, cycle + 1))
        wanted = midi(looper.predict_prosody(LINE, seed=seed, temperature=1).f0_hz)
        wanted = np.interp(np.linspace(0, 1, len(heard)), np.linspace(0, 1, len(wanted)), wanted)
        voiced = np.isfinite(heard)
        assert np.corrcoef(heard[voiced], wanted[voiced])[0, 1] > 0.9


@pytest.mark.parametrize("host", ["repl", "flok"])
def test_a_contour_is_a_signal_for_any_synth(stage, host):
    player = stage(host)
    player.play(f"freq(prosody('{LINE}', 2).hz.segment(8)).s('sine')")
    f0_hz = looper.predict_prosody(LINE, seed=2).f0_hz
    wanted = np.interp(np.arange(8) / 8, (np.arange(len(f0_hz)) + 0.5) / len(f0_hz), f0_hz)
    start = player.next_cycle() + 1
    assert player.melody(start, start + 1, 8) == pytest.approx(midi(wanted), abs=0.1)


def test_the_studios_text_box_makes_a_loop(room, open_tab):
    page = open_tab(room.url).page
    page.get_by_label("Words to speak").fill("Sing <b>this</b>")
    page.keyboard.press("Enter")
    page.get_by_text("Made sing_b_this_b.").wait_for()
    assert not page.locator("b", has_text="this").count()
