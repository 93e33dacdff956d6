import pytest

from looper.room.directory import Directory
from looper.room.loops import Loops
from looper.room.store import Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        yield store


@pytest.fixture
def loops(store):
    return Loops(store, Directory(store).named("main").id)
