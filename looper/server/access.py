"""Who gets in: the Host, the Origin and the key are checked before any route runs."""

import asyncio
import logging
import re
from typing import NamedTuple

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from looper.errors import LooperError
from looper.room.errors import TryLater
from looper.server.hub import Hub
from looper.server.site import Site
from looper.server.venue import Venue

HUB = web.AppKey("hub", Hub)
SITE = web.AppKey("site", Site)


class Visit(NamedTuple):
    venue: Venue
    key: str
    listen_only: bool


_VISIT = web.RequestKey("visit", Visit)


def visit(request: web.Request) -> Visit:
    return request[_VISIT]


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    site, hub = request.app[SITE], request.app[HUB]
    if not site.knows_host(request.headers.get(hdrs.HOST, "")):
        raise web.HTTPMisdirectedRequest(text="Unknown host: see `samuel serve --public-url`.")
    origin = request.headers.get(hdrs.ORIGIN)
    if origin is not None and not site.allows_origin(origin):
        raise web.HTTPForbidden(text="This page may not use the server: see `--origin`.")
    key = request.match_info.get("key")
    try:
        entry = await asyncio.to_thread(hub.directory.with_key, key) if key else None
        if not key or not entry:
            raise web.HTTPNotFound(text="Nothing here. Open the link that `samuel serve` printed.")
        request[_VISIT] = Visit(await hub.venue(entry), key, listen_only=key != entry.key)
        return await handler(request)
    except TryLater as error:
        raise web.HTTPServiceUnavailable(text=str(error)) from error
    except LooperError as error:
        raise web.HTTPNotFound(text=str(error)) from error


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Robots-Tag"] = "noindex"
    response.headers[hdrs.VARY] = hdrs.ORIGIN
    response.headers.setdefault(hdrs.CACHE_CONTROL, "private, no-cache")
    if _VISIT in request and (origin := request.headers.get(hdrs.ORIGIN)):
        response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = origin


class KeylessFormatter(logging.Formatter):
    """An error about a malformed request quotes its path."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub("-[0-9a-f]{32}", "-KEY", super().format(record))
