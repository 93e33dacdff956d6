"""The pedal's logic needs no browser, and is tested by Node's own runner."""

import subprocess
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_in_node(file):
    run = subprocess.run(["node", "--test", file], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
