import numpy as np
import pytest

from looper import LooperError
from looper.room import loops as loops_module
from looper.room.directory import Directory
from looper.room.errors import TryLater
from looper.room.loops import Loops, Placement
from tests.recordings import ramp_take


def record(loops, name="a", recording=b"sound", token=None, **place):
    return loops.add(ramp_take(), recording, Placement(name, **place), token)


def playing(loops, name="a"):
    now = loops.get(name).arrangement
    return [layer.take for layer in now.layers] if now else None


def test_a_take_comes_back_as_it_was(loops):
    take = ramp_take(vowels_s=(0.5, 1.25))
    loops.add(take, b"sound", Placement("A"))
    again = loops.archive.load(*playing(loops))
    assert again.info == take.info
    assert np.array_equal(again.tracks.values, take.tracks.values)
    assert again.tracks.vowels_s == (0.5, 1.25)
    assert loops.archive.recording(take.info.id) == b"sound"


def test_undo_and_redo_go_through_takes_layers_and_a_delete(loops):
    first, second, dub = record(loops).take, record(loops).take, record(loops, overdub=True).take
    loops.edit("a", "delete")
    history = [None, [first], [second], [second, dub], None]
    for expected in history[-2::-1]:
        loops.edit("a", "undo")
        assert playing(loops) == expected
    with pytest.raises(LooperError, match="nothing to undo"):
        loops.edit("a", "undo")
    for expected in history[1:]:
        loops.edit("a", "redo")
        assert playing(loops) == expected
    with pytest.raises(LooperError, match="nothing to redo"):
        loops.edit("a", "redo")


def test_undo_skips_an_overdub_that_was_rejected(loops):
    first = record(loops).take
    record(loops, overdub=True)
    loops.edit("a", "undo")
    better = record(loops, overdub=True).take
    loops.edit("a", "undo")
    assert playing(loops) == [first]
    loops.edit("a", "redo")
    assert playing(loops) == [first, better]


def test_two_singers_under_one_name_both_stay(loops):
    ours, theirs = record(loops, base=0), record(loops, base=0)
    assert (playing(loops, "a"), playing(loops, "a_2")) == ([ours.take], [theirs.take])
    assert record(loops, base=loops.get("a").version).name == "a"


def test_a_token_stores_a_recording_once_but_never_swallows_another(loops):
    first = record(loops, token="t")
    assert record(loops, token="t") == first
    assert record(loops, recording=b"other", token="t") != first


def test_renaming_keeps_every_history(loops):
    kept, deleted = record(loops, "a").take, record(loops, "b").take
    with pytest.raises(LooperError, match="already"):
        loops.rename("a", "b")
    loops.edit("b", "delete")
    loops.rename("a", "b")
    loops.edit("b_2", "undo")
    assert (playing(loops, "b"), playing(loops, "b_2")) == ([kept], [deleted])


def test_erasing_takes_the_voice_off_the_disk(loops, store):
    record(loops, "secret", b"private words" * 9000)
    other = record(loops, "other")
    loops.erase("secret")
    assert list(loops.all()) == ["other"]
    assert loops.archive.recording(other.take) == b"sound"
    assert b"private words" not in store.path.read_bytes()


def test_a_refused_take_changes_nothing(store, loops, monkeypatch):
    small = Loops(store, Directory(store).named("main").id, quota_mb=0.1)
    record(small)
    before = loops.all()
    with pytest.raises(TryLater, match="MB of disk"):
        record(small, "b", bytes(100_000))
    monkeypatch.setattr(loops_module, "MAX_LOOPS", 1)
    with pytest.raises(TryLater, match="may have 1 loops"):
        record(loops, "b")
    assert loops.all() == before
    assert store.query("SELECT count(*) FROM recordings") == [(1,)]


def test_doubling_stops_at_the_longest_loop(loops):
    record(loops)
    with pytest.raises(LooperError, match="15 minutes"):
        for _ in range(8):
            loops.edit("a", "double")
    assert loops.arrangement("a").cycles == 512


def test_rooms_do_not_see_each_other(store, loops):
    take = record(loops).take
    other = Loops(store, Directory(store).create("other").id)
    assert not other.all()
    with pytest.raises(LooperError, match="no take"):
        other.archive.recording(take)
