import asyncio
import copy
import threading
from functools import partial

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.asyncio.client import connect

from looper import LooperError
from looper.rendering.request import CycleRequest, Note, TakeRef
from looper.room import recording
from looper.room.errors import TryLater
from looper.server import limits, renders
from looper.server import messages as m
from looper.server.peer import CORES
from tests.recordings import hum_wav


def render(client, pitch=48, cps=2.0, **note):
    take = TakeRef(client.loops["demo"].now.layers[0].take, 2)
    return m.Render(CycleRequest(take, 0, cps, [Note(0, 1, pitch, **note)]))


@pytest.fixture
def renders_done(monkeypatch):
    """The pitches rendered so far. Nothing is rendered until `.go` is set."""

    class Pitches(list):
        go = threading.Event()

    def held(request, takes):
        done.go.wait(60)
        done.append(request.notes[0].pitch)
        return real(request, takes)

    done, real = Pitches(), renders.render_cycle
    monkeypatch.setattr(renders, "render_cycle", held)
    yield done
    done.go.set()


async def test_one_render_serves_every_peer(app, renders_done):
    renders_done.go.set()
    peers = [await app.join() for _ in range(4)]
    answers = await asyncio.gather(*(peer.ask(render(peer)) for peer in peers * 2))
    assert len({answer.sound.data for answer in answers}) == len(renders_done) == 1


async def test_a_greedy_peer_is_refused_and_overtaken(app, renders_done, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNANSWERED", 60)
    greedy, modest = await app.join(), await app.join()
    await modest.ask(m.Describe(render(modest).request.take.id))
    flood = [asyncio.create_task(greedy.ask(render(greedy, 30 + x / 2))) for x in range(61)]
    with pytest.raises(TryLater, match="too many voices"):
        await flood.pop()
    wanted = asyncio.create_task(modest.ask(render(modest, 99)))
    await asyncio.sleep(0)
    await modest.ask(m.Ping())
    renders_done.go.set()
    await asyncio.gather(wanted, *flood)
    assert renders_done.index(99) < 30


async def test_a_cancelled_render_is_not_done(app, renders_done):
    client = await app.join()
    busy = asyncio.gather(*(client.ask(render(client, 40 + x)) for x in range(CORES)))
    await asyncio.sleep(0)
    unwanted = msgspec.structs.replace(render(client, 99), id=1000)
    await client.socket.send(msgspec.msgpack.encode(unwanted))
    await client.ask(m.Cancel(1000))
    renders_done.go.set()
    await busy
    await client.ask(render(client, 60))
    assert 99 not in renders_done


async def test_a_peer_who_does_not_read_holds_up_nobody(app, renders_done):
    renders_done.go.set()
    slow, other = await app.join(), await app.join()
    slow.socket.transport.pause_reading()
    for pitch in range(100):
        await slow.socket.send(msgspec.msgpack.encode(render(slow, pitch, cps=1 / 30)))
    await other.upload("a", hum_wav())
    assert (await other.render("a", 0)).any()
    assert len(renders_done) < 50
    slow.socket.transport.abort()


async def test_a_new_take_plays_while_another_write_holds_the_store(app):
    client = await app.join()
    await client.upload("a", hum_wav())
    with app.store.transaction(write=True):
        assert (await asyncio.wait_for(client.render("a", 0), 60)).any()


async def test_too_many_requests_are_refused_for_now(app, monkeypatch):
    monkeypatch.setattr(limits, "Allowance", partial(limits.Allowance, per_s=0, burst=3))
    client = await app.join()
    for _ in range(3):
        await client.ask(m.Ping())
    with pytest.raises(TryLater, match="too many requests"):
        await client.ask(m.Ping())


async def test_oversized_messages_and_uploads(app, monkeypatch):
    monkeypatch.setattr(recording, "MAX_RECORDING_BYTES", 2**20)
    client = await app.join()
    with pytest.raises(LooperError, match="the limit is 1 MB"):
        await client.upload("a", bytes(2**20 + 1))
    with pytest.raises(ConnectionError):
        await client.ask(m.Chunk("t", 0, bytes(limits.MAX_MESSAGE_BYTES)))
    assert client.socket.close_code == 1009


async def test_listeners_cannot_crowd_out_performers(app, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LISTENERS", 1)
    await app.join(app.room.listen_key)
    with pytest.raises(ConnectionError, match="room is full"):
        await app.join(app.room.listen_key)
    assert len((await app.join()).peers) == 2


EXTREMES = [0, -1, 1e-300, 1e9, -1e6, 2**53 - 1, 2**63, "\0", "a" * 200, "demo", b"", [], {}]
VALUES = st.recursive(
    st.sampled_from(EXTREMES) | st.none() | st.booleans() | st.floats() | st.floats(-2, 2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


def places(value):
    """Every (container, key) in a message."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@st.composite
def malformed(draw, examples):
    message = copy.deepcopy(draw(st.sampled_from(examples)))
    for _ in range(draw(st.integers(0, 2))):
        container, key = draw(st.sampled_from(list(places(message))))
        container[key] = copy.deepcopy(draw(VALUES))
    data = msgspec.msgpack.encode(message)
    spliced = st.builds(
        lambda at, junk: data[:at] + junk + data[at + len(junk) :],
        st.integers(0, min(len(data), 200)),
        st.binary(min_size=1, max_size=3),
    )
    odd = st.binary() | st.text() | st.just(b"\x82\xa1x" + b"\x91" * 50_000)
    return draw(st.one_of(st.just(data), st.just(data), spliced, odd))


async def test_malformed_messages_are_answered_and_touch_no_other_room(app):
    bystander = await app.join(app.hub.directory.create("other").key)
    before = bystander.loops, bystander.clock
    client = await app.join()
    note = {"position": 0.5, "rate": 2, "syllable": 1, "sing": True, "scale": (0, 4)}
    examples = [
        msgspec.msgpack.decode(msgspec.msgpack.encode(request))
        for request in (
            m.Hello("name", "client", "delta8"),
            m.Status("a"),
            m.Play(1, 0, 0),
            m.Tempo(1, 0),
            m.Cancel(5),
            render(client, **note),
            render(client, controls={"lips": [0, 1], "vib": 5, "glide": 1}, blend={"lips": 0.5}),
            m.Chunk("t", 0, b"data"),
            m.Upload("t", "a", hum_wav(0.1), cycles=1, cps=2, start_cycle=1, overdub=True),
            m.Upload("t", "a", hum_wav(0.1), cycles=1, cps=2, start_cycle=1, draft=True),
            m.Edit("a", "halve"),
            m.Rename("a", "b"),
            m.Describe("take"),
        )
    ]
    loop = asyncio.get_running_loop()

    async def answer(socket, data):
        await socket.send(data)
        while "id" not in (reply := msgspec.msgpack.decode(await socket.recv())) or "done" in reply:
            pass
        return reply

    async with connect(f"ws{app.url[4:]}ws", max_size=None) as socket:

        @settings(max_examples=500, suppress_health_check=list(HealthCheck))
        @given(malformed(examples))
        def check(data):
            reply = asyncio.run_coroutine_threadsafe(answer(socket, data), loop).result(60)
            assert "the server failed" not in reply.get("message", "")

        await asyncio.to_thread(check)
    assert (await bystander.render("demo", 0)).any()
    assert (bystander.loops, bystander.clock) == before
