"""Install the looper into .venv and start it. Any arguments go to `samuel serve`."""

import sys
from pathlib import Path

from environment import install, run

install("--editable", ".")
run("samuel", "serve", *sys.argv[1:], cwd=Path.cwd())
