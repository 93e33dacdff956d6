"""The main job: sing into the stock REPL's panel, then retune the take from a pattern."""

import re
from urllib.request import urlopen

import numpy as np
import pytest
import soundfile

from looper.tracks import SAMPLE_RATE
from tests.browser import voices
from tests.browser.measures import CLICK, click, levels, pitch, rms

PATTERN = 'note("c3 e3 g3").s("take1").voiceness("<1 0>").lips(sine.slow(4)).room(.3)'
NOTES = [48, 52, 55]


@pytest.fixture(params=["generated", pytest.param("real", marks=pytest.mark.shared)])
def microphone(request, tmp_path):
    if request.param == "real":
        path = request.getfixturevalue("shared") / "voices" / "dev" / "3242_8112-0030.flac"
        audio, sample_rate = soundfile.read(path)
        audio = audio[sample_rate // 2 :][: 2 * sample_rate]  # no pause, so every note is sung
    else:
        audio = voices.sung(2, [50, 53, 46], [1, 0.3, 1, 1, 0, 0.5, 1, 0.2, 0.2, 1, 0, 0.7, 1])
        sample_rate = SAMPLE_RATE
    soundfile.write(tmp_path / "microphone.wav", audio, sample_rate)
    return tmp_path / "microphone.wav"


def record(tab, name, cycles):
    tab.page.get_by_label("Loop name").fill(name)
    tab.page.get_by_label("Cycles").select_option(str(cycles))
    tab.page.get_by_role("button", name="Record", exact=True).click()
    loop = f"samuel.session.room.loops.get('{name}')"
    tab.frame.wait_for_function(f"{loop}?.now && !{loop}.draft", timeout=90_000)
    return tab.frame.evaluate(f"{loop}.now.layers[0].take")


def test_record_and_retune(server, open_tab, microphone, tmp_path):
    (import_line,) = re.findall(r"await import\(.*\)", server.output)
    tab = open_tab("repl", microphone=microphone)
    tab.run(f"{import_line}\nsamples('samuel:take1')")
    take = record(tab, "take1", cycles=1)
    tab.stop()
    tab.page.wait_for_timeout(300)
    tab.run(f"{import_line}\nsamples('samuel:take1')\n{PATTERN}")
    heard = tab.cycles(0.9, 4.1)

    # Even cycles are sung, and odd ones whispered.
    for step, midi in enumerate(NOTES):
        note = tab.cycles((step + 0.1) / 3, (step + 1) / 3)
        assert pitch(note) == pytest.approx(midi, abs=0.1)
    assert np.isnan(pitch(tab.cycles(1.3, 2)))
    assert rms(tab.cycles(1.1, 2).mono) > rms(tab.cycles(0.1, 1).mono) / 3

    # The words go on: the level follows the whole recording, and not its first third three times.
    (tmp_path / "take.wav").write_bytes(urlopen(f"{server.url}takes/{take}/original.wav").read())
    recorded = levels(*soundfile.read(tmp_path / "take.wav"), 0.04)[:48]
    for cycle in (0, 1):
        played = tab.cycles(cycle, cycle + 1)
        envelope = levels(played.mono, played.sample_rate, 0.04)[:48]
        onwards = np.corrcoef(envelope, recorded)[0, 1]
        restarted = np.corrcoef(envelope, recorded[(np.arange(48) % (50 / 3)).astype(int)])[0, 1]
        assert onwards > max(0.6, restarted + 0.15)

    # Every note change, which takes in each cycle boundary and the loop's seam.
    assert max(click(heard, tab.time_of(step / 3)) for step in range(3, 13)) < CLICK
