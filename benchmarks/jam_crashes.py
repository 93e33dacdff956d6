"""Whether every acknowledged take survives kill -9 and a full disk."""

import asyncio
import contextlib
import random
import secrets
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.report import Figure
from benchmarks.serving import ServerProcess
from looper.audio import wav_bytes
from looper.client import Client
from looper.room.directory import DEFAULT_ROOM, Directory
from looper.room.errors import TryLater
from looper.room.loops import Loops
from looper.room.store import FILE_NAME, Store
from looper.tracks import SAMPLE_RATE

SINGERS = 3
FILE_LIMIT_BYTES = 4 * 2**20


class Singer:
    """Records one take after another. One that was not acknowledged is sent again."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.acknowledged: dict[str, bytes] = {}
        self._next()

    async def sing(self, link: str) -> None:
        with contextlib.suppress(ConnectionError):
            async with Client.connect(link) as client:
                while True:
                    saved = await client.upload(self.name, self._recording, self._token, cycles=1)
                    self.acknowledged[saved.take] = self._recording
                    self._next()

    def _next(self) -> None:
        self._token = secrets.token_hex(8)
        times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
        self._recording = wav_bytes(0.3 * (times * random.uniform(100, 300) % 1 - 0.5))


async def kills(count: int) -> list[Figure]:
    singers = [Singer(f"voice{number}") for number in range(SINGERS)]
    mid_write = 0
    with tempfile.TemporaryDirectory() as folder, ServerProcess(Path(folder)) as server:
        journal = server.data / f"{FILE_NAME}-journal"
        for number in range(count):
            before = _total(singers)
            singing = asyncio.gather(*(singer.sing(server.url) for singer in singers))
            while _total(singers) < before + SINGERS and not singing.done():
                await asyncio.sleep(0.001)
            await asyncio.sleep(random.uniform(0, 0.1))
            # A write is over in a moment, so every other kill waits for one.
            while number % 2 and not journal.exists() and not singing.done():
                await asyncio.sleep(0)
            server.kill()
            mid_write += journal.exists()
            await singing
            server.start()
        server.kill()
        return [
            Figure("kill -9: kills, each followed by a start", count),
            Figure("kill -9: of these, in the middle of a write", mid_write),
            *_audit("kill -9", server.data, singers),
        ]


async def full_disk(small_disk: Path | None) -> list[Figure]:
    """Record until the server refuses, kill it, and play from the store as it is."""
    singer = Singer("voice")
    options = {} if small_disk else {"preexec_fn": _limit_file_size}
    with (
        tempfile.TemporaryDirectory(dir=small_disk) as folder,
        ServerProcess(Path(folder), port=0, **options) as server,
    ):
        refusal = ""
        try:
            await singer.sing(server.url)
        except TryLater as error:
            refusal = str(error)
        server.kill()
        if small_disk:
            with contextlib.suppress(OSError), (server.data / "filler").open("wb", 0) as filler:
                for _ in range(FILE_LIMIT_BYTES // 512):
                    filler.write(bytes(512))
        server.start()
        async with Client.connect(server.url) as client:
            plays = bool((await client.render(singer.name, 0)).any())
        server.stop()
        return [
            Figure("full disk: the refusal names the cause", "full" in refusal, at_least=1),
            Figure("full disk: the server starts again and plays", plays, at_least=1),
            *_audit("full disk", server.data, [singer]),
        ]


def _audit(name: str, data: Path, singers: list[Singer]) -> list[Figure]:
    with Store(data) as store:
        archive = Loops(store, Directory(store).named(DEFAULT_ROOM).id).archive
        sound = store.query("PRAGMA integrity_check") == [("ok",)]
        stored = {take for (take,) in store.query("SELECT id FROM takes")}
        history = "".join(text for (text,) in store.query("SELECT arrangement FROM versions"))
        [(twice,)] = store.query("SELECT count(*) - count(DISTINCT audio) FROM recordings")
        kept = sum(
            take in stored and take in history and archive.recording(take) == recording
            for singer in singers
            for take, recording in singer.acknowledged.items()
        )
    return [
        Figure(f"{name}: takes acknowledged", _total(singers), at_least=1),
        Figure(f"{name}: of these, lost", _total(singers) - kept, at_most=0),
        Figure(f"{name}: stored twice", twice, at_most=0),
        Figure(f"{name}: the store passes SQLite's integrity check", sound, at_least=1),
    ]


def _total(singers: list[Singer]) -> int:
    return sum(len(singer.acknowledged) for singer in singers)


def _limit_file_size() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_LIMIT_BYTES, FILE_LIMIT_BYTES))
