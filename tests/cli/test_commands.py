import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from looper.audio import wav_bytes
from looper.cli import main
from tests.listening import cents_off, part, periodicity
from tests.recordings import hum, hum_wav


@pytest.fixture
def samuel(tmp_path, monkeypatch):
    """Runs in a folder that holds hum.wav. Gives the output, and checks whether it failed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SAMUEL_DATA", "data")
    Path("hum.wav").write_bytes(hum_wav(2))

    def run(*arguments, fails=False):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result.output

    return run


def listed(samuel):
    return {row.split()[0]: row.split()[1:] for row in samuel("list").splitlines()[1:]}


def test_help_loads_nothing_heavy():
    code = "import sys, looper.cli; print({'numpy', 'aiohttp', 'av'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_mimic_keeps_the_length_and_takes_overrides(samuel):
    samuel("mimic", "hum.wav", "-o", "out/tune.wav", "--note", "c3 g3", "--lips", "1 0.5")
    audio, rate = soundfile.read("out/tune.wav")
    assert (len(audio), rate) == (88_200, 44_100)
    assert abs(cents_off(part(audio, 0.2, 0.9), 48)) < 10
    assert abs(cents_off(part(audio, 1.2, 1.9), 55)) < 10
    samuel("mimic", "hum.wav", "-o", "whisper.wav", "--voiceness", "0")
    assert periodicity(soundfile.read("whisper.wav")[0]) < 0.5


def test_mimic_repeats_a_short_carrier(samuel):
    Path("period.wav").write_bytes(wav_bytes(hum(400 / 44_100, 110.25)))
    samuel("mimic", "hum.wav", "-o", "out.wav", "--carrier", "period.wav")
    audio = part(soundfile.read("out.wav")[0], 0.5, 1.5)
    assert np.corrcoef(audio[400:], audio[:-400])[0, 1] > 0.8
    assert np.corrcoef(audio[200:], audio[:-200])[0, 1] < 0.99


def test_mimic_goes_on_after_a_bad_file(samuel):
    Path("page.wav").write_text("<html>")
    output = samuel("mimic", "page.wav", "gone.wav", "hum.wav", "-o", "out", fails=True)
    assert "page.wav: the file is not audio" in output
    assert "gone.wav: No such file" in output
    assert [path.name for path in Path("out").iterdir()] == ["hum.wav"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mimic hum.wav -o hum.wav", "would be overwritten"),
        ("mimic hum.wav -o .", "would be overwritten"),
        ("mimic hum.wav other/Hum.mp3 -o out", "both be written"),
        ("mimic hum.wav -o out.wav --note h9", "h9"),
        ("mimic hum.wav -o out.wav --lips 2", "from 0 to 1"),
        ("mimic hum.wav -o out.wav --model nowhere", "nowhere"),
        ("import hum.wav --name a:b", "cannot name a loop"),
        ("import hum.wav --cycles 0", "cycles long"),
        ("import hum.wav --cycles nan", "cycles long"),
        ("import hum.wav --room nowhere", "no room called"),
        ("import hum.wav --data hum.wav/data", "cannot write to the data folder"),
        ("export nothing", "no loop called"),
        ("rm nothing", "no loop called"),
        ("undo", "nothing to undo"),
        ("rooms create Two/Words", "cannot name a room"),
        ("serve --port 0 --public-url jam.example", "not a web address"),
        ("serve --port 0 --cert hum.wav", "PEM certificate"),
    ],
)
def test_mistakes_are_named_and_change_nothing(samuel, arguments, cause):
    assert cause in samuel(*arguments.split(), fails=True)
    assert Path("hum.wav").read_bytes() == hum_wav(2)
    assert not listed(samuel)


def test_a_busy_port(samuel):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "is in use" in samuel("serve", "--port", str(other.getsockname()[1]), fails=True)


def test_the_life_of_a_loop(samuel):
    samuel("import", "hum.wav", "--name", "A", "--cycles", "4")
    samuel("import", "hum.wav", "hum.wav")
    assert {name: row[:2] for name, row in listed(samuel).items()} == {
        "a": ["4", "2.00"],
        "hum": ["1", "2.00"],
        "hum_2": ["1", "2.00"],
    }
    samuel("rm", "a")
    assert samuel("list", "--deleted") == "a\n"
    samuel("undo", "a")
    samuel("rename", "a", "b")
    samuel("rm", "--forever", "hum_2")
    samuel("undo", "hum_2", fails=True)
    assert listed(samuel).keys() == {"b", "hum"}
    samuel("redo", "b")
    assert listed(samuel).keys() == {"hum"}


def test_export(samuel):
    samuel("import", "hum.wav")
    assert "exists" in samuel("export", "hum", fails=True)
    assert Path("hum.wav").read_bytes() == hum_wav(2)
    samuel("export", "hum", "-o", "fast.wav", "--cps", "1", "--note", "e3")
    audio = soundfile.read("fast.wav")[0]
    assert len(audio) == 44_100
    assert abs(cents_off(audio, 52)) < 10
    samuel("export", "hum", "-o", "tracks.json")
    [layer] = json.loads(Path("tracks.json").read_text())["layers"]
    assert np.median(layer["tracks"]["pitch_hz"]) == pytest.approx(220, abs=1)
    samuel("export", "--original", "-o", "all")
    assert np.allclose(soundfile.read("all/hum.original.wav")[0], hum(2), atol=1e-3)


@pytest.mark.shared
def test_loops_are_analysed_again_with_another_model(samuel, shared):
    samuel("import", "hum.wav")
    before = listed(samuel)
    samuel("reanalyse", "--model", str(shared / "reference" / "checkpoints" / "hop512"))
    after = listed(samuel)["hum"]
    assert after[:3] == before["hum"][:3]
    assert after[3:] != before["hum"][3:]
    samuel("undo")
    assert listed(samuel) == before


def test_rooms(samuel):
    def links(*arguments):
        return re.findall(r"(https?://\S+/)\n", samuel("rooms", *arguments))

    first = links("create", "friday", "--public-url", "https://jam.example/")
    assert all(link.startswith("https://jam.example/r/friday-") for link in first)
    samuel("import", "hum.wav", "--room", "friday")
    assert not listed(samuel)
    new = links("rekey", "friday", "--public-url", "https://jam.example")
    assert len({*first, *new}) == 4
    assert links("list", "--public-url", "https://jam.example")[:2] == new
