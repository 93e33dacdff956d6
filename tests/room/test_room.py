import pytest

from looper.room.arrangement import Arrangement
from looper.room.cues import Cue
from looper.room.loops import Loop, Placement
from looper.room.room import Draft, Room
from looper.room.transport import Timeline, Transport
from tests.recordings import ramp_take

OLD, NEW = Arrangement.of("old", 4), Arrangement.of("new", 4)


@pytest.fixture
def room():
    """It plays a cycle a second, so times are cycles too."""
    room = Room()
    store(room, OLD, 0)
    room.transport.play(1, Timeline(1, 0, 0))
    return room


def store(room, arrangement, time, due=None):
    room.stored = {"a": Loop(1, "a", 1, None, None, arrangement)}
    room.update(time, due and {"a": due})
    return room.cues.by_name["a"]


def test_the_room_follows_a_lone_player_and_a_second_follows_the_room():
    transport = Transport()
    assert transport.play(1, Timeline(0.5, 0, 100))
    assert not transport.play(1, Timeline(0.5, 5.01, 110))
    transport.play(2, Timeline(2, 0, 111))
    transport.play(1, Timeline(0.5, 0, 112))
    assert transport.cycle_at(120) == pytest.approx(10.01)
    transport.stop(1)
    transport.stop(2)
    assert transport.cycle_at(120) is None


def test_a_tempo_change_counts_once_and_keeps_the_cycle(room):
    room.transport.play(2, Timeline())
    room.transport.set_tempo(1, 2, 10)
    room.transport.set_tempo(2, 2, 10.2)
    assert room.transport.cycle_at(11) == 12


def test_a_listener_never_moves_a_performer():
    transport = Transport()
    transport.play(1, Timeline(1, 50, 0), listener=True)
    transport.play(2, own := Timeline(0.5, 0, 0))
    transport.set_tempo(1, 4, 1)
    assert (transport.timeline, transport.players) == (own, {2})


def test_another_take_waits_for_the_loops_next_start(room):
    assert store(room, NEW, 5) == Cue(NEW, OLD, 8)
    assert not room.tick(9)
    assert room.tick(10.5)
    assert store(room, OLD, 11.9) == Cue(OLD, NEW, 16)


@pytest.mark.parametrize("edited", [OLD.resized(2), OLD.overdubbed("dub", 4, None), None])
def test_an_edit_waits_for_the_next_cycle(room, edited):
    assert store(room, edited, 5.2) == Cue(edited, OLD, 6)


def test_a_change_that_is_overtaken_is_never_heard(room):
    store(room, Arrangement.of("unheard", 4), 5)
    assert store(room, NEW, 6) == Cue(NEW, OLD, 8)


def test_a_sung_take_plays_on_its_next_pass_unless_it_comes_late(room):
    sung = Arrangement.of("sung", 4, 5)
    assert store(room, sung, 9.1, due=9) == Cue(sung, OLD, 9)
    late = Arrangement.of("late", 4, 10)
    assert store(room, late, 19, due=14) == Cue(late, sung, 22)


def test_a_draft_holds_the_place_for_its_take(room):
    take = ramp_take()
    room.drafts["t"] = Draft(take, Placement("a", start_cycle=5), 8.5)
    room.update(8.5, {"a": 9})
    assert room.cues.by_name["a"] == Cue(Arrangement.of(take.info.id, 4, 5), OLD, 9)
    del room.drafts["t"]
    assert store(room, NEW, 9.1, due=9) == Cue(NEW, OLD, 9)


def test_a_draft_whose_take_never_comes_gives_way(room):
    room.drafts["t"] = Draft(ramp_take(), Placement("a", start_cycle=5), 8.5)
    room.update(8.5, {"a": 9})
    assert room.tick(19)
    assert room.cues.by_name["a"].now == OLD


def test_while_nobody_plays_changes_are_at_once(room):
    room.transport.stop(1)
    assert store(room, NEW, 5, due=6) == Cue(NEW)
