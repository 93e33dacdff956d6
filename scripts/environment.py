"""The checkout's own virtual environment, in .venv. Needs nothing but Python."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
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


def create() -> None:
    """Make the environment with the project's Python, whichever one runs this script."""
    settings = VENV / "pyvenv.cfg"
    # venv writes "version = ", and uv "version_info = ".
    if settings.exists() and f" = {VERSION}" in settings.read_text(encoding="utf-8"):
        if not shutil.which("pip", path=PROGRAMS):
            run("python", "-m", "ensurepip", "--default-pip")
    elif sysconfig.get_python_version() == VERSION:
        run(sys.executable, "-m", "venv", "--clear", str(VENV))
    elif python := shutil.which(f"python{VERSION}"):
        run(python, "-m", "venv", "--clear", str(VENV))
    else:
        sys.exit(f"Samuel Looper needs Python {VERSION}. Install it, and run this script with it.")


def install(*requirements: str) -> None:
    """Does nothing, and needs no network, if it was done since pyproject.toml last changed."""
    wanted = f"{ROOT}\n{VERSION}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    stamp = VENV / f"installed-{''.join(filter(str.isalnum, ''.join(requirements)))}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    create()
    run("python", "-m", "pip", "install", "--disable-pip-version-check", *requirements)
    stamp.write_text(wanted, encoding="utf-8")
