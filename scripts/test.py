"""Install all that the tests need into .venv, and run them. Any arguments go to pytest."""

import os
import platform
import sys

from environment import find, install, run


def install_chromium() -> None:
    if any(
        map(find, (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"))
    ):
        return
    if sys.platform == "linux" and platform.freedesktop_os_release()["ID"] == "debian":
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        run(*as_root, "apt-get", "update")
        run(*as_root, "apt-get", "install", "--yes", "--no-install-recommends", "chromium")
    else:
        run("python", "-m", "playwright", "install", "--with-deps", "chromium")


if not find("npm"):
    sys.exit("The tests need Node.js 26 or newer, with npm.")
install("--editable", ".[all,test]")
run("npm", "ci", "--no-audit", "--no-fund")
install_chromium()
run("python", "-m", "pytest", *sys.argv[1:])
