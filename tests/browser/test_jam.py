"""Several peers in a room, and a room that goes away."""

import numpy as np
import pytest

from benchmarks.serving import ServerProcess
from tests.browser import voices
from tests.browser.harness import upload
from tests.browser.jam import BLIPS, cycles_apart, gap_s
from tests.browser.measures import levels, onsets, rms
from tests.browser.network import DelayingProxy
from tests.browser.player import Player
from tests.browser.voices import STAIRS

# The benchmark holds peers to 10 ms. A busy machine's audio stalls, and takes a while to catch up.
TOGETHER_S = 0.015


def come_together(one, other, tries=8):
    return any(gap_s(one, other, 1.5) < TOGETHER_S for _ in range(tries))


@pytest.mark.parametrize("hosts_used", [("flok", "flok"), ("repl", "sync")], ids="+".join)
def test_two_peers_share_a_clock_and_a_new_take(stage, room, hosts_used):
    first, second = map(stage, hosts_used)
    first.play(BLIPS)
    first.tab.page.wait_for_timeout(1300)
    second.play(BLIPS)
    assert come_together(first, second)
    assert abs(cycles_apart(first, second)) < 0.05

    for player in (first, second):
        player.play(f"setcps(.8)\n{BLIPS}")
    assert come_together(first, second)

    name = "_".join(hosts_used)
    upload(room.url, name, voices.vowel(), 1)
    for player in (first, second):
        player.play(f's("{name}")')
    start = first.next_cycle() + 1
    first.tab.wait_until(first.tab.time_of(start))
    upload(room.url, name, voices.sung(2, 62), 1)
    end = first.next_cycle() + 1
    steps = 2 * (end - start)
    ours, theirs = (player.melody(start, end, steps) for player in (first, second))
    assert ours == pytest.approx(theirs, abs=0.3)
    assert (ours[0], ours[-1]) == pytest.approx((50, 62), abs=0.3)


def test_a_late_joiner_takes_the_tempo_and_lands_on_the_right_word(stage):
    first, late = stage(), stage()
    first.play('setcps(.4)\ns("stairs/8").late(-1)')
    first.tab.wait_until(first.tab.time_of(1))
    late.play('s("stairs/8").late(-1)')
    start = np.ceil(late.tab.cycle * 4 + 0.6) / 4
    assert start > 1
    assert late.melody(start, start + 1, 4) == pytest.approx(
        np.roll(STAIRS, -int(4 * start))[:4], abs=0.3
    )
    assert late.tab.frame.evaluate("samuel.host.cps") == 0.4


def test_someone_already_playing_slides_into_place(stage):
    first, second = stage(), stage()
    ticks = 'setcps(2)\nnote("c6*2").s("square").decay(.02).sustain(0).pan(0)'
    first.play(ticks)
    first.tab.wait_until(first.tab.time_of(2.2))
    second.tab.run(ticks)
    second.tab.page.wait_for_timeout(500)
    before = second.tab.now
    second.play(ticks)
    heard = second.tab.capture(before, before + 7)
    assert np.diff(onsets(heard, 0)) == pytest.approx(0.25, rel=0.07)
    assert abs(cycles_apart(first, second)) < 0.1


@pytest.mark.parametrize("host", ["repl", "flok"])
def test_a_lone_player_is_never_moved(stage, room, host):
    earlier = stage()
    earlier.play(f"setcps(.9)\n{BLIPS}")
    earlier.tab.wait_until(earlier.tab.time_of(1.3))
    earlier.tab.stop()

    player = stage(host)
    player.tab.run('s("square*4")')
    origin = "({cps, num_cycles_at_cps_change: c, seconds_at_cps_change: s}) => [cps, c, s]"
    player.tab.page.wait_for_timeout(300)
    scheduler = player.tab.frame.evaluate_handle("host.repl.scheduler")
    before = scheduler.evaluate(origin)
    player.play(BLIPS)
    player.tab.page.wait_for_timeout(2500)
    assert scheduler.evaluate(origin) == before


def test_the_header_in_many_panes_doubles_nothing(stage, room):
    player = stage("flok")
    player.play('note("c3").s("vowel")')
    start = player.next_cycle()
    once = rms(player.tab.cycles(start, start + 1).mono)
    for pane in (1, 2):
        player.import_line = f"await import('{room.url}samuel.js?{pane}')"
        player.play("silence", "samuel:vowel", pane)
    player.play('note("c3").s("vowel")')
    start = player.next_cycle()
    assert rms(player.tab.cycles(start, start + 1).mono) == pytest.approx(once, rel=0.05)
    assert player.tab.page.get_by_label("Samuel pedal").count() == 1
    assert player.tab.frame.evaluate("samuel.session.room.peers.length") == 1


def test_another_link_replaces_the_first(stage, room):
    player = stage()
    player.play('note("c3").s("vowel")')
    listener = Player(player.tab, room.listen_url)
    listener.play('s("vowel").note(square.range(55, 57))')
    start = listener.next_cycle()
    assert listener.melody(start, start + 1, 2) == pytest.approx([55, 57], abs=0.1)
    assert player.tab.page.get_by_label("Samuel pedal").count() == 1
    player.tab.frame.wait_for_function("samuel.session.room.peers.length === 1")


def test_an_unknown_host_is_told_so(room, open_tab, hosts):
    player = Player(open_tab(f"{hosts}/"), room.url)
    message = player.tab.frame.evaluate(
        f"async () => {{ try {{ {player.import_line} }} catch (error) {{ return error.message }} }}"
    )
    assert "cannot find a Strudel" in message


def test_a_peer_whose_audio_was_suspended_comes_back_in_time(stage):
    first, second = stage(), stage()
    for player in (first, second):
        player.play(BLIPS)
    second.tab.wait_until(second.tab.now + 1)
    second.tab.frame.evaluate("tap.context.suspend()")
    second.tab.page.wait_for_timeout(2900)
    second.tab.frame.evaluate("tap.context.resume()")
    second.tab.wait_until(second.tab.now + 1)
    # Sliding there would take 18 s.
    assert abs(cycles_apart(first, second)) < 0.1


def test_a_connection_that_dies_in_silence_is_bridged_and_replaced(open_tab, tmp_path):
    with (
        DelayingProxy(0.01, 0) as proxy,
        ServerProcess(tmp_path, "--public-url", f"http://localhost:{proxy.port}") as server,
    ):
        proxy.target_port = server.port
        upload(server.url, "vowel", voices.vowel(), 1)
        player = Player(open_tab(), server.url)
        player.play('setcps(1)\nnote(saw.range(45, 60).slow(100).segment(2)).s("vowel")')
        player.tab.wait_until(player.tab.time_of(1))
        proxy.flowing.clear()
        player.tab.frame.wait_for_function("!samuel.session.room.connected")
        heard = player.tab.cycles(1, player.next_cycle())
        assert levels(heard.mono, heard.sample_rate, 0.1).min() > rms(heard.mono) / 10
        proxy.flowing.set()
        player.tab.frame.wait_for_function("samuel.session.room.connected")
        start = player.next_cycle() + 1
        expected = [45 + 0.15 * start]
        assert player.melody(start, start + 0.5, 1) == pytest.approx(expected, abs=0.1)


def test_a_killed_server_is_bridged_and_found_again(stage, room):
    player = stage()
    # The lips never repeat, so no cycle to come has been rendered before.
    player.play('setcps(1)\nnote("c3 e3").s("vowel").lips(sine.range(.6, 1).slow(101.3))')
    player.tab.wait_until(player.tab.time_of(1))
    room.kill()
    start = player.next_cycle() + 3
    assert player.melody(start, start + 2, 4) == pytest.approx([48, 52] * 2, abs=0.1)
    heard = player.tab.cycles(0.5, start + 2)
    assert levels(heard.mono, heard.sample_rate, 0.1).min() > rms(heard.mono) / 10

    room.start()
    player.tab.frame.wait_for_function("samuel.session.room.connected")
    player.play('note("g3").s("vowel")')
    start = player.next_cycle() + 1
    assert player.melody(start, start + 1, 1) == pytest.approx([55], abs=0.1)
    said = [line for line in player.tab.log if "[samuel]" in line and "late" not in line]
    assert len(said) == 2 and "cannot reach" in said[0] and "connected" in said[1]
