import socket
from contextlib import AsyncExitStack
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web

from looper.analysis.controllers import load_controller
from looper.client import Client
from looper.room.store import Store
from looper.server import strudel
from looper.server.app import make_app
from looper.server.hub import Hub
from looper.server.site import Site, room_link
from looper.text import DEFAULT_VOICE


@pytest.fixture
async def app(tmp_path, monkeypatch, caplog):
    """A server in this process. `await app.join()` is a client. Logging an error fails the test."""
    monkeypatch.setattr(strudel, "FOLDER", tmp_path)
    async with AsyncExitStack() as stack:
        store = stack.enter_context(Store(tmp_path / "data"))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        site = Site("127.0.0.1", listener.getsockname()[1], origins=["https://club.example"])
        hub = Hub(store, load_controller(), 100, DEFAULT_VOICE)
        runner = web.AppRunner(make_app(hub, site), access_log=None, shutdown_timeout=1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener).start()
        room = hub.directory.named("main")

        async def join(key=room.key, **options):
            link = room_link(site.base, key)
            return await stack.enter_async_context(Client.connect(link, **options))

        yield SimpleNamespace(
            store=store,
            hub=hub,
            room=room,
            base=site.base,
            url=room_link(site.base, room.key),
            listen_url=room_link(site.base, room.listen_key),
            join=join,
            http=await stack.enter_async_context(aiohttp.ClientSession()),
        )
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]
