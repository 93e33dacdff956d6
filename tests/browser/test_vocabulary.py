"""Strudel's own words, and the plugin's, on loops whose pitch tells where they are."""

import numpy as np
import pytest

from tests.browser.measures import CLICK, click, onsets, pitches, rms, strength
from tests.browser.voices import STAIRS

REST = np.nan
A, B, C, D, E, F, G, H = STAIRS

# Each gives the pitches of its first cycle, in equal steps. `stairs` lasts two cycles.
MELODIES = {
    's("stairs").begin(.5).end(.75)': [E, F, REST, REST],
    's("stairs").slice(8, "7 0 3 3")': [H, A, D, D],
    's("stairs").chop(4).cut(1)': [A, C, E, G],
    's("stairs").chop(8).slow(2).rev()': [D, C, B, A],
    's("stairs stairs").striate(2).clip(1)': [A, A, E, E],
    's("stairs").scrub("0.5 0.25")': [E, F, C, D],
    's("stairs").splice(4, "3 0")': [G, H, A, B],
    's("stairs").loopAt(1)': STAIRS,
    's("stairs").loopAt(4).chop(8)': [A, B],
    's("~ stairs@2").fit()': [REST, REST, REST, REST, *STAIRS],
    's("stairs").speed(2)': [midi + 12 for midi in STAIRS],
    's("stairs").speed(-1)': [H, G, F, E],
    's("stairs").speed(-1).begin(.25).end(.5)': [F, E, REST, REST],
    's("stairs").begin(0).loop(1).loopEnd(.25)': [A, B, A, B],
    's("stairs*2").clip(.5)': [A, REST, C, REST],
    's("stairs*2").decay(.3).sustain(0).gain(2)': [A, REST, C, REST],
    's("stairs ~@3").release(.5).gain(2)': [A, B, REST, REST],
    'stack(s("stairs").cut(1), s("~ sine").gain(0).cut(1))': [A, B, REST, REST],
    's("vowel").freq("110 220")': [45, 57],
    'n("0 2").scale("C3:minor").s("vowel")': [48, 51],
    's("stairs").semitones("0 7")': [A, B, C + 7, D + 7],
    's("stairs").slice(8, "1 4 6").clip(.7).snap("C:major:pentatonic")': [48, 52, 57],
    's("vowel").pitchFrom("stairs")': [A, B, C, D],
    's("words").syllable("3 0 0 5")': [D, A, A, B],
}


def wrong_melodies(player, codes):
    def plays(code):
        player.play_from_the_top(code)
        heard = player.melody(0, 1, len(MELODIES[code]))
        return heard == pytest.approx(MELODIES[code], abs=0.4, nan_ok=True)

    # On a busy machine the first render can miss the first note. The second time it is cached.
    return [code for code in codes if not (plays(code) or plays(code))]


def test_melodies(stage):
    assert not wrong_melodies(stage(), MELODIES)


def test_melodies_on_the_older_strudel(stage):
    words = ("scrub", "loopAt(4)", "decay", "cut(1), ", "snap", "syllable")
    codes = [code for code in MELODIES if any(word in code for word in words)]
    assert not wrong_melodies(stage("flok"), codes)


def test_glide_vibrato_and_pitch_envelope_move_the_pitch(stage):
    player = stage()
    player.play(
        'cat(note("c3 c4").glide(.6), note("c3").vib("4:1"), note("c3").penv(12).pattack(1))'
        '.s("vowel")'
    )
    assert 50 < player.melody(0.6, 0.7, 1)[0] < 59
    assert player.melody(0.85, 1, 1) == pytest.approx([60], abs=0.2)
    vibrato = pitches(player.tab.cycles(1.4, 1.9))
    assert np.nanpercentile(vibrato, [3, 97]) == pytest.approx([47, 49], abs=0.25)
    assert player.melody(2.2, 2.3, 1) == pytest.approx([42], abs=0.6)


def test_a_release_rings_under_the_next_note(stage):
    player = stage()
    player.play('note("c3 g3").s("vowel").release(.8)')
    both, later = player.tab.cycles(0.53, 0.68), player.tab.cycles(0.91, 0.99)
    assert strength(both, 48) > strength(both, 55) / 4
    assert strength(later, 48) < strength(later, 55) / 10


def test_effects_apply_and_notes_still_join(stage):
    player = stage()
    player.play('note("c3 e3").s("vowel").lpf(900).gain("<1 .25>").pan(0)')
    loud, quiet = player.tab.cycles(0, 1), player.tab.cycles(1, 2)
    assert rms(loud.samples[0]) == pytest.approx(4 * rms(quiet.samples[0]), rel=0.1)
    assert rms(loud.samples[1]) < 1e-6
    assert click(loud, player.tab.time_of(0.5)) < CLICK


def test_a_loop_cuts_a_stock_sample(stage, room):
    player = stage()
    code = (
        f"samples('{room.url}strudel.json')\nsamples('samuel:vowel')\n"
        'stack(s("stairs/2").pan(0), s("~ vowel").pan(1)).cut(1)'
    )
    player.play(code, "samuel:vowel")
    assert rms(player.tab.cycles(2.1, 2.45).samples[0]) > 0.01
    assert rms(player.tab.cycles(2.55, 3).samples[0]) < 1e-5


@pytest.mark.parametrize(
    "code", ['note("<[c3 e3 g3] c4@2>").s("words")', 's("words").note("<[c3 e3 g3] c4@2>")']
)
def test_each_sung_note_gets_the_next_syllable(stage, code):
    player = stage()
    player.play("silence")
    numbers = """(pattern) => pattern.queryArc(0, 5).filter((hap) => hap.hasOnset())
        .sort((a, b) => a.whole.begin - b.whole.begin).map((hap) => hap.value.syllable)"""

    def syllables(call):
        player.play(f"{code}.{call}")
        return player.tab.frame.evaluate_handle("samuel.host.pattern").evaluate(numbers)

    assert syllables("sing()") == list(range(8))
    assert syllables("sing(3)") == [0, 1, 2, 3, 0, 1, 2, 3]
    assert syllables("sing().early(999)") == list(range(1332, 1340))


def test_a_sung_vowel_lands_on_the_beat_and_is_held(stage):
    player = stage()
    player.play('note("~ c3@2 ~").s("words").sing()')
    held = pitches(player.tab.cycles(1.3, 1.65))
    assert held == pytest.approx(48, abs=0.15)
    (onset,) = onsets(player.tab.cycles(1, 2), 0, gap_s=0.2, share=0.4)
    assert onset == pytest.approx(player.tab.time_of(1.25), abs=0.04)


def test_a_track_drives_a_synth(stage):
    player = stage()
    player.play(
        'cat(s("triangle*4").freq(track("stairs", "pitch_hz").early(.125)),'
        's("triangle*4").note(mouth("stairs", "pitch_hz").early(.125).range(50, 64)))',
        "samuel:stairs",
    )
    assert player.melody(0, 1, 4) == pytest.approx([A, B, C, D], abs=0.3)
    scaled = player.melody(1, 2, 4)
    assert scaled == sorted(scaled) and scaled[0] > 49.9 and scaled[-1] < 64.1
