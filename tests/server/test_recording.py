import asyncio

import numpy as np
import pytest

from looper import LooperError
from looper.audio import wav_bytes
from looper.rendering.request import Note
from looper.room.loops import Loops, Placement
from looper.server import messages as m
from looper.server.clock import now
from tests.listening import cents_off, part
from tests.recordings import encoded, hum, hum_wav, ramp_take

A3 = 57


def pcm(seconds, rate=48_000):
    return (hum(seconds, rate=rate) * 2**15).astype("<i2").tobytes()


def takes(arrangement):
    return [layer.take for layer in arrangement.layers]


async def test_a_new_room_can_make_sound_and_its_demo_stays_deleted(app):
    client = await app.join()
    assert (await client.render("demo", 0)).std() > 0.02
    await client.ask(m.Edit("demo", "delete"))
    app.hub.venues.clear()
    assert (await app.join()).loops["demo"].now is None


async def test_a_file_becomes_a_loop_that_every_peer_can_retune(app):
    singer, other = await app.join(), await app.join()
    webm = encoded(hum(4, rate=48_000), 48_000, "webm", "libopus", piped=True)
    saved = await singer.upload("Take1", webm)
    assert (saved.name, saved.cycles) == ("take1", 2)
    assert takes(singer.loops["take1"].now) == [saved.take]
    await other.until(lambda: "take1" in other.loops)
    own, retuned = [await other.render("take1", 1, notes=[Note(0, 1, x)]) for x in (None, 52)]
    assert abs(cents_off(part(own, 0.3, 1.5), A3)) < 10
    assert abs(cents_off(part(retuned, 0.3, 1.5), 52)) < 10


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
async def test_raw_samples_at_any_rate(app, rate):
    client = await app.join()
    await client.upload("a", pcm(4, rate), sample_rate=rate, cps=1)
    assert client.loops["a"].now.cycles == 4
    assert client.loops["a"].now.layers[0].duration_s == pytest.approx(4, abs=1e-4)
    assert abs(cents_off(await client.render("a", 1, cps=1), A3)) < 10


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"data": wav_bytes(np.zeros(9000))}, "muted"),
        ({"data": wav_bytes(np.random.default_rng(0).normal(0, 1e-3, 88_200))}, "steady noise"),
        ({"data": b"<html>"}, "not audio"),
        ({"data": b""}, "empty"),
        ({"data": pcm(1), "sample_rate": 1}, "sample rate"),
        ({"data": pcm(1)[:-1], "sample_rate": 48_000}, "middle of a 16-bit sample"),
        ({"data": hum_wav(), "offset": 10}, "send it again"),
        ({"data": hum_wav(), "name": "two words"}, "cannot name a loop"),
        ({"data": hum_wav(), "draft": True, "cycles": 4000, "cps": 0.1}, "15 minutes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_take_is_refused_and_the_old_loop_stays(app, fields, cause):
    client = await app.join()
    before = client.loops
    with pytest.raises(LooperError, match=cause):
        await client.ask(m.Upload(**{"token": "t", "name": "demo", **fields}))
    assert (await app.join()).loops == before


async def test_an_upload_that_is_sent_again_is_stored_once(app):
    cut_off, first, second = await app.join(), await app.join(), await app.join()
    await cut_off.ask(m.Chunk("t", 0, hum_wav()[:999]))
    await cut_off.socket.close()
    answers = await asyncio.gather(*(x.upload("a", hum_wav(), "t") for x in (first, second, first)))
    assert len({answer.take for answer in answers}) == 1
    assert app.store.query("SELECT count(*) FROM recordings") == [(1,)]


async def test_two_singers_under_one_name_lose_neither_take(app):
    ann, bob = await app.join(), await app.join()
    answers = await asyncio.gather(*(x.upload("a", hum_wav(), base=0) for x in (ann, bob)))
    assert {answer.name for answer in answers} == {"a", "a_2"}


async def test_a_singer_replaces_a_take_of_their_own_that_was_on_its_way(app):
    client = await app.join()
    answers = await asyncio.gather(*(client.upload("a", hum_wav(), base=0) for _ in range(2)))
    assert [answer.name for answer in answers] == ["a", "a"]


async def test_a_dropped_file_gets_a_free_name(app):
    client = await app.join()
    names = [(await client.upload(None, hum_wav(), filename="My Memo.M4A")).name for _ in range(2)]
    assert names == ["my_memo", "my_memo_2"]


async def test_a_draft_plays_from_the_next_pass_until_its_take_comes(app):
    singer, other = await app.join(), await app.join()
    old, sung = singer.loops["demo"].now, pcm(1)
    fields = {"sample_rate": 48_000, "cycles": 1, "start_cycle": 6}
    await singer.ask(m.Play(1 / 30, 6.99, now()))
    await singer.ask(m.Chunk("t", 0, sung[:40_000]))
    await singer.ask(m.Upload("t", "demo", offset=40_000, cps=1, draft=True, **fields))
    draft = singer.loops["demo"]
    assert (draft.draft, draft.before, draft.from_cycle) == (True, old, 7)
    assert draft.now.layers[0].duration_s == 1
    assert part(await singer.render("demo", 7, cps=1), 0.1, 0.3).std() > 0.02
    assert app.store.query("SELECT count(*) FROM recordings") == [(0,)]

    saved = await singer.ask(m.Upload("t", "demo", sung[40_000:], 40_000, **fields))
    await other.until(lambda: takes(other.loops["demo"].now) == [saved.take])
    assert not other.loops["demo"].draft


@pytest.mark.parametrize("ending", ["discard", "refusal", "disconnection"])
async def test_a_draft_goes_with_its_take(app, ending):
    singer, other = await app.join(), await app.join()
    old = other.loops["demo"]
    await singer.upload("demo", hum_wav(), "t", cycles=1, cps=1, draft=True)
    await other.until(lambda: other.loops["demo"].draft)
    if ending == "discard":
        await singer.ask(m.Discard("t"))
    elif ending == "refusal":
        with pytest.raises(LooperError):
            await singer.upload("demo", b"noise", "t")
    else:
        await singer.socket.close()
    await asyncio.wait_for(other.until(lambda: other.loops["demo"] == old), 8)


async def test_layers_and_edits_are_heard(app):
    client = await app.join()
    await client.upload("a", hum_wav(2), cycles=2)
    await client.upload("a", hum_wav(1, 330), cycles=1, overdub=True)
    await client.ask(m.Edit("a", "double"))
    await client.ask(m.Rename("a", "b"))
    both = part(await client.render("b", 3, cps=1), 0.2, 0.9)
    spectrum = abs(np.fft.rfft(both * np.hanning(len(both)), 44_100))
    assert min(spectrum[215:225].max(), spectrum[325:335].max()) > 20 * spectrum[270:280].max()
    described = await client.ask(m.Describe(client.loops["b"].now.layers[1].take))
    assert described.duration_s == 4
    assert len(described.diameters) / 44 == len(described.tracks.values) / 4 / len(
        described.tracks.names
    )


async def test_peers_see_who_records_and_who_plays(app):
    ann, bob = await app.join(), await app.join()
    await ann.ask(m.Hello("Ann", client="page"))
    await ann.ask(m.Status("Take1"))
    await ann.ask(m.Play(0.5, 3, 100))
    await bob.ask(m.Play(1, 0, 101))
    assert [(x.name, x.recording) for x in bob.peers] == [("Ann", "take1"), ("", None)]
    assert bob.clock.timeline.cycle_at(102) == 4

    await (await app.join()).ask(m.Hello("Ann", client="page"))
    await ann.socket.wait_closed()
    await bob.ask(m.Ping())
    assert bob.clock.players == [bob.welcome.peer]
    assert [(x.name, x.recording) for x in bob.peers] == [("", None), ("Ann", None)]


async def test_changes_that_another_process_makes_reach_the_peers(app):
    client = await app.join()
    Loops(app.store, app.room.id).add(ramp_take(), None, Placement("imported"))
    await client.until(lambda: "imported" in client.loops)
    assert (await client.render("imported", 0)).any()
