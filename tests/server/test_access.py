import pytest
from websockets.exceptions import InvalidStatus
from yarl import URL

from looper import LooperError
from looper.rendering.request import CycleRequest, Note, TakeRef
from looper.server import messages as m
from looper.server.site import Site
from tests.recordings import hum_wav

PATHS = ["", "ws", "samuel.js", "strudel.json", "loops/demo.wav", "strudel/index.js"]


async def test_a_wrong_key_gets_nothing(app):
    for key in ("main", "main-", app.room.key[:-1], app.room.key.upper(), "%ff%00", "%25"):
        for path in PATHS:
            response = await app.http.get(URL(f"{app.base}/r/{key}/{path}", encoded=True))
            assert response.status == 404
    assert app.room.key not in await (await app.http.get(app.base)).text()


@pytest.mark.parametrize(
    "host", ["evil.example", "evil.example:{}", "localhost.evil.example:{}", "localhost:1"]
)
async def test_a_foreign_host_gets_nothing(app, host):
    for path in PATHS:
        response = await app.http.get(app.url + path, headers={"Host": host.format(app.base.port)})
        assert response.status == 421


@pytest.mark.parametrize(
    "origin",
    [
        "https://strudel.cc.evil.example",
        "https://evilstrudel.cc",
        "https://x.strudel.cc",
        "http://strudel.cc",
        "https://strudel.cc:444",
        "https://strudel.cc@evil.example",
        "https://evil.example@strudel.cc",
        "http://localhost.evil.example",
        "http://[",
        "null",
    ],
)
async def test_a_lookalike_origin_gets_nothing(app, origin):
    response = await app.http.get(f"{app.url}samuel.js", headers={"Origin": origin})
    assert response.status == 403
    assert "Access-Control-Allow-Origin" not in response.headers
    with pytest.raises(InvalidStatus):
        await app.join(origin=origin)


@pytest.mark.parametrize(
    "origin",
    ["https://strudel.cc", "https://flok.cc", "https://club.example", "http://localhost:3000"],
)
async def test_known_pages_load_the_plugin_and_send_no_referrer(app, origin):
    response = await app.http.get(f"{app.url}samuel.js", headers={"Origin": origin})
    assert response.headers["Access-Control-Allow-Origin"] == origin
    assert response.headers["Referrer-Policy"] == "no-referrer"
    assert response.content_type == "text/javascript"
    assert "demo" in (await app.join(origin=origin)).loops


async def test_only_web_files_are_served(app):
    for path in (
        "__init__.py",
        "../eslint.config.js",
        "..%2Feslint.config.js",
        "..%5Cx.js",
        "x.js",
    ):
        assert (await app.http.get(URL(app.url + path, encoded=True))).status == 404


async def test_a_listener_hears_and_can_do_nothing_else(app):
    singer, listener = await app.join(), await app.join(app.room.listen_key)
    saved = await singer.upload("a", hum_wav())
    await listener.until(lambda: "a" in listener.loops)
    assert (await listener.render("a", 0)).any()
    for request in (
        m.Upload("t", "a", hum_wav()),
        m.Chunk("t", 0, b"x"),
        m.Edit("a", "delete"),
        m.Rename("a", "b"),
        m.Status("a"),
        m.Say("hello"),
    ):
        with pytest.raises(LooperError, match="for listening"):
            await listener.ask(request)
    assert (await app.http.get(f"{app.listen_url}takes/{saved.take}/original.wav")).status == 403
    pack = await (await app.http.get(f"{app.listen_url}strudel.json")).text()
    assert app.room.key not in pack + repr(listener.welcome)


async def test_a_take_of_another_room_is_out_of_reach_even_when_cached(app):
    owner = await app.join()
    take = (await owner.upload("a", hum_wav(), cycles=1)).take
    await owner.render("a", 0)
    key = app.hub.directory.create("other").key
    stranger = await app.join(key)
    for request in (
        m.Render(CycleRequest(TakeRef(take, 1), 0, 0.5, [Note(0, 1)])),
        m.Describe(take),
    ):
        with pytest.raises(LooperError, match="no take"):
            await stranger.ask(request)
    assert (await app.http.get(f"{app.base}/r/{key}/takes/{take}/original.wav")).status == 404


async def test_a_new_key_sends_away_those_with_the_old_one(app):
    singer, listener = await app.join(), await app.join(app.room.listen_key)
    app.hub.directory.rekey("main", listeners_only=True)
    await listener.socket.wait_closed()
    await singer.ask(m.Ping())
    new = app.hub.directory.rekey("main")
    await singer.socket.wait_closed()
    assert singer.socket.close_code == listener.socket.close_code == 4403
    assert (await app.http.get(app.url)).status == 404
    assert "demo" in (await app.join(new.key)).loops


def test_a_public_url_is_known_with_or_without_its_port():
    site = Site("0.0.0.0", 8471, public_url="https://Jam.example/looper/")
    assert str(site.base) == "https://jam.example/looper"
    assert all(map(site.knows_host, ["jam.example", "jam.example:443", "127.0.0.1:8471"]))
    assert site.allows_origin("https://jam.example")
    with pytest.raises(LooperError, match="--public-url"):
        Site("0.0.0.0", 8471)
