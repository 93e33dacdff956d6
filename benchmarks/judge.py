"""Word error rates from the project's judge, tools/wer.py, run as a program of its own."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import SHARED
from looper import audio
from looper.tracks import Floats

DEV = SHARED / "voices" / "dev"


def recordings(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in {".flac", ".mp3", ".wav"})


def word_error_rate(folder: Path, resynthesise: Callable[[Floats], Floats]) -> float:
    """Of every recording in a folder, after `resynthesise` (44.1 kHz in and out)."""
    with TemporaryDirectory() as copies:
        for path in recordings(folder):
            copy = audio.wav_bytes(resynthesise(audio.read(path)))
            Path(copies, f"{path.stem}.wav").write_bytes(copy)
        command = [sys.executable, str(SHARED / "tools" / "wer.py"), str(folder), copies]
        verdict = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(verdict.splitlines()[-1].split()[1])
