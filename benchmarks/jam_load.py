"""Whether cycles come in time from a crowded server, and beside peers who behave badly."""

import asyncio
import contextlib
import random
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import psutil

from benchmarks.report import SHARED, Figure
from benchmarks.serving import ServerProcess
from looper import LooperError, audio
from looper.client import Client
from looper.rendering.request import MIN_CPS, CycleRequest, Note, TakeRef
from looper.room.directory import Directory
from looper.room.store import Store
from looper.server import messages as m
from looper.server.clock import now
from looper.server.site import room_link
from looper.tracks import SAMPLE_RATE

ROOMS = 20
CLIENTS_PER_ROOM = 5
VOICES = 8
CPS = 0.5
TAKE_CYCLES = 4
# A cycle is asked for this long before it is due. The plugin asks earlier.
NOTICE_S = 1.0
RECORD_EVERY_S = 16.0


@dataclass
class Tally:
    waits_s: list[float] = field(default_factory=list)
    kbit_s: list[float] = field(default_factory=list)
    saves_s: list[float] = field(default_factory=list)

    def on_time(self, name: str) -> Figure:
        share = 100 * float(np.mean(np.array(self.waits_s) < NOTICE_S))
        return Figure(f"{name}: renders before their deadline", share, "%", at_least=99.9)

    def wait(self, name: str, percentile: int) -> Figure:
        wait_s = float(np.percentile(self.waits_s, percentile, method="higher"))
        return Figure(f"{name}: wait for a render, percentile {percentile}", 1000 * wait_s, "ms")


async def crowd(seconds: float, *, own_voices: bool) -> list[Figure]:
    """A room's clients play the same code, as in Flok, and one of them keeps recording."""
    tally = Tally()
    async with _rooms(ROOMS, CLIENTS_PER_ROOM) as (server, rooms):
        busy_s = -sum(server.cpu_times()[:2])
        async with asyncio.TaskGroup() as group:
            for number, clients in enumerate(rooms):
                start = now() + 1 + random.Random(number).uniform(0, 1 / CPS)
                for place, client in enumerate(clients):
                    seed = f"{number} {place * own_voices}"
                    group.create_task(_play(client, seed, start, seconds, tally))
                first = start + RECORD_EVERY_S * number / ROOMS
                group.create_task(_record(clients[0], first, start + seconds, tally))
        busy_s += sum(server.cpu_times()[:2])
    return [
        Figure("crowd: renders asked for", len(tally.waits_s)),
        tally.on_time("crowd"),
        tally.wait("crowd", 50),
        tally.wait("crowd", 99),
        Figure("crowd: the server's processor time", busy_s / seconds, "cores"),
        Figure("crowd: takes of 8 s recorded meanwhile", len(tally.saves_s)),
        Figure("crowd: time to save one, median", 1000 * float(np.median(tally.saves_s)), "ms"),
        Figure("crowd: bit rate of a voice", max(tally.kbit_s), "kbit/s", at_most=400),
    ]


async def beside_bad_peers(seconds: float) -> list[Figure]:
    """In one room: a peer who plays, two who ask for all they can, and one who never reads."""
    tally = Tally()
    async with _rooms(1, 4) as (_, [[player, *greedy, slow]]):
        slow.socket.transport.pause_reading()
        pests = [
            asyncio.create_task(_pester(client, f"{place} {lane}"))
            for place, client in enumerate([*greedy, slow])
            for lane in range(200)
        ]
        await _play(player, "player", now() + 1, seconds, tally)
        for pest in pests:
            pest.cancel()
        await asyncio.wait(pests)
        for client in (*greedy, slow):
            client.socket.transport.abort()
    return [tally.on_time("beside greedy peers"), tally.wait("beside greedy peers", 99)]


@contextlib.asynccontextmanager
async def _rooms(
    n_rooms: int, n_clients: int
) -> AsyncIterator[tuple[psutil.Process, list[list[Client]]]]:
    """Connected clients by room, who get compressed audio. Each room has a loop called `voice`."""
    async with contextlib.AsyncExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with Store(data) as store:
            keys = [Directory(store).create(f"room{number}").key for number in range(n_rooms)]
        server = stack.enter_context(ServerProcess(data))
        rooms: list[list[Client]] = []
        for key in keys:
            link = room_link(f"http://localhost:{server.port}", key)
            rooms.append([])
            for _ in range(n_clients):
                rooms[-1].append(await stack.enter_async_context(Client.connect(link)))
                await rooms[-1][-1].ask(m.Hello(codec="delta8"))
            await rooms[-1][-1].upload("voice", _speech(key), cycles=TAKE_CYCLES)
        yield psutil.Process(server.process.pid), rooms


async def _play(client: Client, seed: str, start: float, seconds: float, tally: Tally) -> None:
    async def ask(cycle: int, voice: int, asked: float) -> None:
        request = _request(client, cycle, CPS, f"{seed} {cycle} {voice}")
        try:
            answer = await client.ask(m.Render(request, asked + NOTICE_S))
        except LooperError:
            tally.waits_s.append(np.inf)
        else:
            tally.waits_s.append(now() - asked)
            tally.kbit_s.append(len(msgspec.msgpack.encode(answer)) * 8 * CPS / 1000)

    async with asyncio.TaskGroup() as group:
        for cycle in range(round(seconds * CPS)):
            await asyncio.sleep(start + cycle / CPS - now())
            for voice in range(VOICES):
                group.create_task(ask(cycle, voice, start + cycle / CPS))


async def _record(client: Client, first: float, end: float, tally: Tally) -> None:
    recording = _speech(str(first))
    for at in np.arange(first, end, RECORD_EVERY_S):
        await asyncio.sleep(at - now())
        started = time.perf_counter()
        await client.upload("voice", recording, cycles=TAKE_CYCLES)
        tally.saves_s.append(time.perf_counter() - started)


async def _pester(client: Client, seed: str) -> None:
    """Asks for the longest cycles there are, each overdue, one after another."""
    chance = random.Random(seed)
    while True:
        with contextlib.suppress(LooperError):
            await client.ask(m.Render(_request(client, 0, MIN_CPS, str(chance.random())), 1))


def _request(client: Client, cycle: int, cps: float, seed: str) -> CycleRequest:
    """Four notes with a moving mouth."""
    chance = random.Random(seed)
    loop = client.loops["voice"].now
    assert loop
    notes = [
        Note(
            step / 4,
            (step + 1) / 4,
            pitch=chance.randint(43, 67),
            controls={"lips": [chance.random() for _ in range(8)], "tongue": chance.random()},
        )
        for step in range(4)
    ]
    return CycleRequest(TakeRef(loop.layers[0].take, loop.cycles), cycle, cps, notes)


def _speech(seed: str) -> bytes:
    file = random.Random(seed).choice(sorted((SHARED / "voices" / "dev").glob("*.flac")))
    return audio.wav_bytes(np.resize(audio.read(file), round(TAKE_CYCLES / CPS * SAMPLE_RATE)))
