"""The files that browsers load: the studio, the plugin and Strudel."""

import asyncio
from importlib.resources import files
from pathlib import Path

from aiohttp import hdrs, web

from looper.server import strudel
from looper.tracks import RANGES

WEB = Path(str(files("looper.web")))
STRUDEL_FETCH = web.AppKey("strudel fetch", asyncio.Task)
STRUDEL_WAIT_S = 15
# Stated here, since some systems' own tables call JavaScript plain text.
_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}
# No part starts with a dot, and there is no backslash or colon, so it cannot leave its folder.
_PATH = r"{path:(?:[\w-]+/)*[\w-][\w.-]*}"

routes = web.RouteTableDef()


@routes.get("/r/{key}")
async def add_slash(request: web.Request) -> web.StreamResponse:
    raise web.HTTPFound(f"./{request.match_info['key']}/")


@routes.get("/r/{key}/")
async def studio(request: web.Request) -> web.StreamResponse:
    return _file(WEB / "studio" / "index.html")


@routes.get("/r/{key}/ranges.json")
async def ranges(request: web.Request) -> web.StreamResponse:
    return web.json_response(RANGES)


@routes.get(f"/r/{{key}}/strudel/{_PATH}")
async def strudel_file(request: web.Request) -> web.StreamResponse:
    await asyncio.wait([request.app[STRUDEL_FETCH]], timeout=STRUDEL_WAIT_S)
    if not strudel.FOLDER.exists():
        raise web.HTTPFound(strudel.CDN + request.match_info["path"])
    return _file(strudel.FOLDER / request.match_info["path"])


@routes.get(f"/r/{{key}}/{_PATH}")
async def web_file(request: web.Request) -> web.StreamResponse:
    return _file(WEB / request.match_info["path"])


@routes.options("/r/{key}/{path:.*}")
async def preflight(request: web.Request) -> web.StreamResponse:
    """Some browsers ask before a public page may reach this machine."""
    return web.Response(status=204, headers={"Access-Control-Allow-Private-Network": "true"})


def _file(path: Path) -> web.FileResponse:
    if path.suffix not in _TYPES:
        raise web.HTTPNotFound
    return web.FileResponse(path, headers={hdrs.CONTENT_TYPE: _TYPES[path.suffix]})
