"""Strudel's REPL for the studio: through npm into the user's cache, or else from a CDN."""

import asyncio
import contextlib
import shutil
import tarfile
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = "@strudel/repl"
VERSION = "1.3.0"
CDN = f"https://cdn.jsdelivr.net/npm/{PACKAGE}@{VERSION}/dist/"
FOLDER = user_cache_path("samuel-looper", appauthor=False) / f"strudel-repl-{VERSION}"


async def fetch() -> None:
    """Fill FOLDER with the package's dist/, all at once or not at all."""
    npm = shutil.which("npm")
    if FOLDER.exists() or npm is None:
        return
    with contextlib.suppress(OSError, tarfile.TarError):
        FOLDER.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER.parent) as scratch:
            quiet = asyncio.subprocess.DEVNULL
            process = await asyncio.create_subprocess_exec(
                *(npm, "pack", f"{PACKAGE}@{VERSION}", "--ignore-scripts", "--fetch-retries=0"),
                cwd=scratch,
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
            )
            try:
                await process.wait()
            finally:
                if process.returncode is None:
                    process.kill()
                    await process.wait()
            for archive in Path(scratch).glob("*.tgz"):
                await asyncio.to_thread(_unpack, archive)


def _unpack(archive: Path) -> None:
    with tarfile.open(archive) as tar:
        tar.extractall(archive.parent, filter="data")
    (archive.parent / "package" / "dist").rename(FOLDER)
