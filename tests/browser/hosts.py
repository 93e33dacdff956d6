"""Pages that host Strudel, served from an origin other than the looper's."""

import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

PAGES = Path(__file__).parent / "pages"
NODE_MODULES = Path(__file__).parents[2] / "node_modules"
REPL = NODE_MODULES / "@strudel" / "repl" / "dist"


@cache
def flok_bundle() -> Path:
    """The Flok-shaped frame, built on the versions that Flok was tried with."""
    bundle = NODE_MODULES / ".cache" / "flok-frame.js"
    esbuild = shutil.which("esbuild", path=NODE_MODULES / ".bin")
    assert esbuild, "the browser tests need `npm ci`"
    # The alias gives every package the one core, whichever version it asks for.
    options = ["--bundle", "--format=esm", "--alias:@strudel/core=@strudel/core"]
    command = [esbuild, str(PAGES / "flok-frame.js"), *options, f"--outfile={bundle}"]
    subprocess.run([*command, "--log-level=error"], check=True, cwd=NODE_MODULES.parent)
    return bundle


class Handler(SimpleHTTPRequestHandler):
    extensions_map: ClassVar = {".js": "text/javascript; charset=utf-8"}  # type: ignore[misc]

    def translate_path(self, path: str) -> str:
        if path == "/flok-frame.js":
            return str(flok_bundle())
        if path.startswith(("/index.js", "/assets/")):
            return str(REPL / path[1:])
        return super().translate_path(path)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve_hosts() -> Iterator[str]:
    """Gives the origin of repl.html, repl.html?sync (NeoCyclist) and flok.html."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(PAGES))) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
