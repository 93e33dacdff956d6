import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from looper import LooperError
from looper.room.directory import Directory
from looper.room.errors import TryLater
from looper.room.loops import Placement
from looper.room.store import FILE_NAME, Store
from looper.tracks import RANGES
from tests.recordings import ramp_take


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 2")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(LooperError, match="format 2"):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_what_is_not_a_store_or_not_a_folder(tmp_path):
    (tmp_path / FILE_NAME).write_text("some notes" * 100)
    with pytest.raises(LooperError, match="damaged"):
        Store(tmp_path)
    with pytest.raises(LooperError, match="cannot write to the data folder"):
        Store(tmp_path / FILE_NAME)


def test_a_read_only_store_says_so(store, loops):
    store.query("PRAGMA query_only = ON")
    with pytest.raises(LooperError, match="read-only"):
        loops.add(ramp_take(), b"", Placement("a"))


def test_a_full_disk_loses_nothing(store, loops):
    loops.add(ramp_take(), b"sound", Placement("a"))
    before = loops.all()
    store.query("PRAGMA max_page_count = 1")
    with pytest.raises(TryLater, match="disk is full"):
        loops.add(ramp_take(), bytes(100_000), Placement("a"))
    assert loops.all() == before


def test_several_may_create_the_store_at_once(tmp_path):
    def key(_):
        with Store(tmp_path / "new") as store:
            return Directory(store).named("main").key

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(key, range(4)))) == 1


def test_tracks_are_read_by_name(store, loops):
    take = loops.add(ramp_take(), b"", Placement("a")).take
    frames = len(loops.archive.load(take).tracks)
    blob = np.tile(np.array([7, 1.5], "<f4"), frames).tobytes()
    store.query("UPDATE takes SET names = ?, tracks = ?", json.dumps(["unknown", "lips"]), blob)
    tracks = loops.archive.load(take).tracks
    assert set(tracks["lips"]) == {1.5}
    assert set(tracks["tongue"]) == {RANGES["tongue"].rest}
