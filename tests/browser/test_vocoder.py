"""`vocode`, with Strudel's own sounds as carriers."""

import numpy as np
import pytest

from looper.audio import wav_bytes
from tests.browser import voices
from tests.browser.measures import levels, onsets, pitch, rms
from tests.browser.on_air import OnAir
from tests.browser.player import Player


def settled(player, code):
    """The first cycle that is sure to be all of the new code."""
    player.play(code)
    player.tab.frame.wait_for_function("samuel.session.live.stream.mouth('played')")
    return player.next_cycle()


@pytest.mark.parametrize("host", ["repl", "sync", "flok"])
def test_the_carrier_gives_the_notes_and_the_loop_the_rhythm(stage, host):
    player = stage(host)
    first = settled(player, 'note("c3 e3 g3 c4").s("sawtooth").vocode("words")')
    assert player.melody(first, first + 1, 4) == pytest.approx([48, 52, 55, 60], abs=0.1)
    heard = player.tab.cycles(first, first + 1)
    # `words` pauses for the first and the last quarter of each beat.
    beat = np.median(levels(heard.mono, heard.sample_rate, 0.0625)[:32].reshape(4, 8), axis=0)
    assert beat[[3, 4]].min() > 10 * beat[[0, 7]].max()
    assert not [line for line in player.tab.log if "[samuel]" in line]


def test_it_is_on_the_beat(stage):
    player = stage()
    pulse = 'note("a4*8").s("sawtooth").clip(.4)'
    first = settled(player, f'stack({pulse}.pan(0), {pulse}.vocode("vowel").pan(1))')
    heard = player.tab.cycles(first - 1 / 16, first + 2 - 1 / 16)
    plain, vocoded = onsets(heard, 0), onsets(heard, 1)
    assert np.median([np.abs(vocoded - time).min() for time in plain]) < 0.005


def test_effects_and_mouth_controls_apply_to_what_comes_back(stage):
    player = stage()

    def level(code):
        first = settled(player, code)
        heard = player.tab.cycles(first, first + 0.5)
        return np.median(levels(heard.mono, heard.sample_rate, 0.1))

    one = level('note("c3").s("sawtooth").vocode("vowel")')
    chord = 'note("c3,e3,g3").s("sawtooth")'
    assert level(f'{chord}.vocode("vowel")') == pytest.approx(one, rel=0.35)
    assert level(f'{chord}.gain(.2).vocode("vowel")') == pytest.approx(one / 4, rel=0.35)
    first = settled(player, 'note("c3").s("sawtooth").vocode("vowel").voiceness("1 0")')
    assert player.melody(first, first + 1, 2) == pytest.approx([48, np.nan], abs=0.1, nan_ok=True)

    player.tab.stop()
    now = player.tab.now
    assert rms(player.tab.capture(now + 0.3, now + 0.6).mono) < 1e-4


def test_a_sample_is_a_carrier_and_a_listener_hears_it(room, open_tab):
    listener = Player(open_tab(), room.listen_url)
    listener.tab.page.route(
        "**/tone.wav", lambda route: route.fulfill(body=wav_bytes(voices.sung(0.5, 57)))
    )
    code = "await samples({tone: 'tone.wav'}, location.origin + '/')\n"
    first = settled(listener, code + 's("tone*4").speed("1 2").vocode("vowel")')
    assert listener.melody(first, first + 1, 8)[::4] == pytest.approx([57, 69], abs=0.1)


def test_the_live_mouth_filters_a_carrier(room, open_tab, tmp_path):
    microphone = tmp_path / "vowel.wav"
    microphone.write_bytes(wav_bytes(voices.sung(60, 50)))
    singer = OnAir(open_tab("repl", microphone), room.url)
    singer.play('note("a2").s("sawtooth").vocode("live")')
    assert rms(singer.tab.cycles(0, 1).mono) == 0
    assert sum("press Live" in line for line in singer.tab.log) == 1
    singer.go_live()
    first = singer.next_cycle()
    assert pitch(singer.tab.cycles(first, first + 1)) == pytest.approx(45, abs=0.1)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ('s("sawtooth*4").vocode("nobody")', 'no loop "nobody"'),
        ('s("nothing*4").vocode("vowel")', 'no sound "nothing"'),
        ('s("words*4").vocode("vowel")', "cannot be a carrier"),
        ("stack(" + 's("sine").vocode("vowel"),' * 5 + ")", "at most 4 vocoders"),
    ],
)
def test_what_cannot_be_vocoded_is_said_once(stage, code, complaint):
    player = stage()
    player.play(code)
    player.tab.cycles(0, 1.2)
    assert sum(complaint in line for line in player.tab.log) == 1
