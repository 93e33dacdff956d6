"""How fast everything is: Python beside WORLD, the command line, and the websocket.

Python's figures are processor time summed over threads, which is the time on one core. The others
are time on the clock, so they need a quiet machine.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyworld

import looper
from benchmarks.quality.words import in_a_room
from benchmarks.report import SHARED, Figure, report
from benchmarks.serving import ServerProcess
from looper.audio import read, wav_bytes
from looper.client import Client
from looper.rendering.request import Note
from looper.tracks import SAMPLE_RATE, Floats

CHORD = "c3,e3,g3,b3,d4,f4,a4,c5"
VOICES = CHORD.count(",") + 1
LOOPS = 100
MB = 1e6


def least(work: Callable[[], object], runs: int = 5, clock: Any = time.process_time) -> float:
    """The seconds of the quickest run."""

    def once() -> float:
        started = clock()
        work()
        return clock() - started

    return min(once() for _ in range(runs))


def beside_world(clips: list[Floats]) -> Iterator[Figure]:
    seconds = sum(map(len, clips)) / SAMPLE_RATE
    takes = [looper.analyse(clip, SAMPLE_RATE) for clip in clips]
    worlds: list[Any] = []
    wav2world = least(
        lambda: worlds.extend(pyworld.wav2world(np.float64(c), SAMPLE_RATE) for c in clips), 1
    )
    synthesize = least(lambda: [pyworld.synthesize(*w, SAMPLE_RATE) for w in worlds], 3)

    def play(**overrides: Any) -> object:
        return [looper.render(take, **overrides) for take in takes]

    analyse = least(lambda: [looper.analyse(clip, SAMPLE_RATE) for clip in clips], 3)
    render, chord = least(play), partial(play, note=CHORD)
    for name, spent in (("pyworld.wav2world", wav2world), ("looper.analyse", analyse)):
        yield Figure(name, seconds / spent, "x real time")
    for name, spent in (("pyworld.synthesize", synthesize), ("looper.render", render)):
        yield Figure(name, seconds / spent, "x real time")
    yield Figure("analyse", wav2world / analyse, "x WORLD", at_least=30)
    roomy = [in_a_room(clip) for clip in clips]
    drying = least(lambda: [looper.analyse(clip, SAMPLE_RATE) for clip in roomy], 3)
    yield Figure("analyse, with a room to take out", wav2world / drying, "x WORLD", at_least=30)
    yield Figure("render", synthesize / render, "x WORLD", at_least=9.5)
    per_voice = least(chord) / VOICES
    yield Figure(f"chord of {VOICES}, per voice", synthesize / per_voice, "x WORLD", at_least=20)
    moving = least(partial(play, note="c3 e3 g3", lips=[0.2, 1, 0.2], voiceness=0.8))
    yield Figure("render with notes and a moving mouth", synthesize / moving, "x WORLD")
    yield Figure("vocoder", synthesize / least(partial(play, carrier=clips[0])), "x WORLD")

    def two_chords(threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: chord(), range(2)))

    one, two = (least(partial(two_chords, n), clock=time.perf_counter) for n in (1, 2))
    yield Figure("two threads against one", one / two, "x", at_least=1.7)


def by_length(speech: Floats, long_s: float) -> Iterator[Figure]:
    for seconds in (0.3, long_s / 10, long_s):
        audio = excerpt(speech, seconds)
        runs = 5 if seconds < long_s else 1
        analyse = partial(looper.analyse, audio, SAMPLE_RATE)
        yield Figure(f"analyse {seconds:g} s", least(analyse, runs) * 1000, "ms")
        render = partial(looper.render, analyse(), note="c3 e3 g3")
        yield Figure(f"render {seconds:g} s with notes", least(render, runs) * 1000, "ms")


def samuel(*arguments: object, **environment: str) -> tuple[float, float]:
    """The seconds that a command takes, and the most MB that it was seen to hold."""
    command = [sys.executable, "-m", "looper.cli", *map(str, arguments)]
    started, most = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            most = max(most, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, most / MB


def command_line(speech: Floats, long_s: float, folder: Path) -> Iterator[Figure]:
    def mimic(seconds: float, **environment: str) -> tuple[float, float]:
        (folder / "in.wav").write_bytes(wav_bytes(excerpt(speech, seconds)))
        return samuel("mimic", folder / "in.wav", "-o", folder / "out.wav", **environment)

    yield Figure("samuel --help", min(samuel("--help")[0] for _ in range(5)), "s", at_most=0.3)
    cold_s, _ = mimic(5, NUMBA_CACHE_DIR=str(folder / "no compiled code"))
    yield Figure("first mimic of 5 s, compiling", cold_s, "s")
    yield Figure("mimic 5 s", min(mimic(5)[0] for _ in range(3)), "s", at_most=2)
    yield Figure("mimic 0.3 s", mimic(0.3)[0], "s")
    for value, unit in zip(mimic(long_s), ("s", "MB"), strict=True):
        yield Figure(f"mimic {long_s:g} s", value, unit)


async def websocket(server: ServerProcess, speech: Floats, long_s: float) -> list[Figure]:
    random = np.random.default_rng(0)

    async def cycle_ms(name: str) -> float:
        """No two are alike, so none comes from the cache."""
        notes = [
            Note(i / 4, (i + 1) / 4, 48 + 2 * i, controls={"lips": random.random(16).tolist()})
            for i in range(-1, 5)
        ]
        started = time.perf_counter()
        await client.render(name, int(random.integers(1000)), 0.5, notes)
        return (time.perf_counter() - started) * 1000

    async def upload_ms(name: str, audio: Floats) -> float:
        data, started = wav_bytes(audio), time.perf_counter()
        await client.upload(name, data)
        return (time.perf_counter() - started) * 1000

    async with Client.connect(server.url) as client:
        figures = [
            Figure(
                "first cycle after the start", await cycle_ms(min(client.loops)), "ms", at_most=100
            ),
            Figure("first upload, 0.3 s", await upload_ms("short", excerpt(speech, 0.3)), "ms"),
        ]
        names = [f"loop{i}" for i in range(LOOPS)]
        uploads = [await upload_ms(name, excerpt(speech, 8, i / 3)) for i, name in enumerate(names)]
        cycles = []
        for name in names * 10:
            cycles.append(await cycle_ms(name))
            await asyncio.sleep(0.005)  # within the server's limit on requests
        resident = psutil.Process(server.process.pid).memory_info().rss / MB
        return [
            *figures,
            Figure("upload 8 s, median", float(np.median(uploads)), "ms"),
            Figure("2 s cycle, median", float(np.median(cycles)), "ms", at_most=15),
            Figure(
                "2 s cycle, 99th percentile", float(np.percentile(cycles, 99)), "ms", at_most=30
            ),
            Figure(f"server with {LOOPS} loops of 8 s, all played", resident, "MB", at_most=400),
            Figure(f"upload {long_s:g} s", await upload_ms("long", excerpt(speech, long_s)), "ms"),
            Figure(f"first cycle of {long_s:g} s", await cycle_ms("long"), "ms"),
        ]


def serving(speech: Floats, long_s: float, folder: Path) -> Iterator[Figure]:
    with ServerProcess(folder / "data") as server:
        server.stop()
        yield Figure("serve is ready", least(server.start, 1, time.perf_counter), "s", at_most=3)
        yield from asyncio.run(websocket(server, speech, long_s))


def excerpt(speech: Floats, seconds: float, skip_s: float = 0) -> Floats:
    """From the middle of the first words on, repeating if need be."""
    start = round((1 + skip_s) * SAMPLE_RATE)
    return np.resize(np.roll(speech, -start), round(seconds * SAMPLE_RATE))


def main() -> int:
    parts = ["world", "lengths", "commands", "server"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voices", type=Path, default=SHARED / "voices/dev", help="FLAC files")
    parser.add_argument("--clips", type=int, default=8, help="how many of them")
    parser.add_argument("--long", type=float, default=600, help="seconds in the long input")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    clips = [read(path) for path in sorted(options.voices.glob("*.flac"))[: options.clips]]
    if not clips:
        parser.error(f"there are no FLAC files in {options.voices}")
    speech = np.concatenate(clips)
    looper.render(looper.analyse(clips[0], SAMPLE_RATE), note="c3")
    with tempfile.TemporaryDirectory() as folder:
        measures = {
            "world": beside_world(clips),
            "lengths": by_length(speech, options.long),
            "commands": command_line(speech, options.long, Path(folder)),
            "server": serving(speech, options.long, Path(folder)),
        }
        return report(figure for part in options.only for figure in measures[part])


if __name__ == "__main__":
    sys.exit(main())
