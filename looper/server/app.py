"""The aiohttp application, and running it until it is told to stop."""

import asyncio
import logging
import signal
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from aiohttp import WSCloseCode, web

from looper.analysis.controllers import Controller, load_controller
from looper.analysis.take import analyse
from looper.audio import decode, wav_bytes
from looper.rendering import cycle
from looper.room.store import Store
from looper.server import connection, downloads, live_stream, pages, strudel
from looper.server.access import HUB, SITE, KeylessFormatter, add_headers, guard
from looper.server.hub import Hub
from looper.server.live import Live, shorten_pauses
from looper.server.renders import describe
from looper.server.site import Site
from looper.tracks import SAMPLE_RATE

# Gates bound the work that takes a processor. The other threads mostly wait for the store.
THREADS = 64


def make_app(hub: Hub, site: Site) -> web.Application:
    app = web.Application(middlewares=[guard])
    app[HUB], app[SITE] = hub, site
    live = Live()
    app.add_routes([web.get("/r/{key}/ws/live", live.connect)])
    app.on_shutdown.append(live.close)
    app.add_routes([web.get("/r/{key}/ws", connection.connect), *downloads.routes, *pages.routes])
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(_send_peers_away)
    app.cleanup_ctx.append(_background_work)
    return app


def _warm_up(model: Controller) -> None:
    """Load or compile all that a first take and a first note need."""
    cycle.warm_up()
    live_stream.warm_up(model)
    tone = 0.1 * np.sin(2 * np.pi * 220 * np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE)
    describe(analyse(decode(wav_bytes(tone)), SAMPLE_RATE, model=model))


def run(
    store: Store,
    site: Site,
    listener: socket.socket,
    tls: ssl.SSLContext | None,
    model: str | None,
    voice: str,
    quota_mb: float,
    on_ready: Callable[[], None],
) -> None:
    """Serve until Ctrl-C or SIGTERM. `on_ready` is called when no note has to wait."""
    handler = logging.StreamHandler()
    handler.setFormatter(KeylessFormatter("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    controller = load_controller(model)
    _warm_up(controller)
    shorten_pauses()
    hub = Hub(store, controller, quota_mb, voice)
    asyncio.run(_serve(make_app(hub, site), listener, tls, on_ready))


async def _serve(
    app: web.Application,
    listener: socket.socket,
    tls: ssl.SSLContext | None,
    on_ready: Callable[[], None],
) -> None:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, ssl_context=tls, backlog=1024).start()
        on_ready()
        await stop.wait()
    finally:
        await runner.cleanup()


async def _background_work(app: web.Application) -> AsyncIterator[None]:
    app[pages.STRUDEL_FETCH] = asyncio.create_task(strudel.fetch())
    tasks = [app[pages.STRUDEL_FETCH], asyncio.create_task(app[HUB].watch())]
    yield
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def _send_peers_away(app: web.Application) -> None:
    app[HUB].stopping = True
    peers = [peer for venue in app[HUB].venues.values() for peer in venue.peers]
    await asyncio.gather(*(x.close(WSCloseCode.GOING_AWAY, "the server stopped") for x in peers))
