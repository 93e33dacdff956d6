import os
import shutil

import pytest
from hypothesis import settings

from benchmarks.report import SHARED
from benchmarks.serving import ServerProcess

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


@pytest.fixture(scope="session")
def program():
    """Finds a program that CI installs and other machines may lack."""
    return lambda name: shutil.which(name) or _missing(name)


@pytest.fixture(scope="session")
def shared():
    """The folder of recordings and references beside the checkout."""
    if not SHARED.is_dir():
        _missing(SHARED)
    return SHARED


@pytest.fixture
def server(tmp_path):
    """A running `samuel serve` with an empty data folder."""
    with ServerProcess(tmp_path / "data") as process:
        yield process
