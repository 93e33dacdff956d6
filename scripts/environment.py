"""The checkout's own virtual environment, in .venv. Needs nothing but Python."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Samuel Looper needs Python 3.11 or newer.")

PROGRAMS = sysconfig.get_path("scripts", "venv", {"base": str(VENV)})
PATH = os.pathsep.join([PROGRAMS, os.environ.get("PATH", "")])


def find(program: str) -> str | None:
    return shutil.which(program, path=PATH)


def run(program: str, *arguments: str, cwd: Path = ROOT) -> None:
    """Run a program with the environment first on its path, and exit if it fails."""
    command = [find(program) or program, *arguments]
    with subprocess.Popen(command, cwd=cwd, env={**os.environ, "PATH": PATH}) as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        try:
            process.wait()
        except KeyboardInterrupt:  # from a terminal it got the Ctrl-C too, and is ending
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(3)
            process.terminate()
            sys.exit(process.wait())
    if process.returncode:
        sys.exit(process.returncode)


def install(*requirements: str) -> None:
    """Does nothing, and needs no network, if it was done since pyproject.toml last changed."""
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    stamp = VENV / f"installed-{''.join(filter(str.isalnum, ''.join(requirements)))}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--disable-pip-version-check", *requirements)
    stamp.write_text(wanted, encoding="utf-8")
