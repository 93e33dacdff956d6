import re
from pathlib import Path

import soundfile

import looper
from looper.rendering.controls import CONTROLS
from looper.rendering.demo import demo_tracks

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")


def test_the_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("take.wav", looper.render(demo_tracks()), 44_100)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, names)
    assert soundfile.info("out.wav").duration == 4
    for name in ("whisper", "wah", "tuned", "daisy", "asked", "vocoded", "loop"):
        assert 0.03 < names[name].std() < 0.2, name


def test_every_control_is_listed():
    assert [name for name in CONTROLS if f"`{name}`" not in PAGE] == []
