"""The panel among other people."""

from playwright.sync_api import expect

from tests.browser import voices
from tests.browser.player import Player


def test_the_panel_shows_who_is_there_and_who_is_recording(at_pedal):
    one, other = at_pedal("flok"), at_pedal()
    one.open_setup()
    one.panel.get_by_label("Your name").fill("<img src=x>")
    one.panel.get_by_label("Your name").blur()
    peers = other.panel.get_by_role("list", name="In the room").get_by_role("listitem")
    expect(peers).to_have_text(["<img src=x>", "Guest 2 (you)"])
    one.choose(cycles="free")
    one.press("Record")
    expect(peers.first).to_have_text("<img src=x>recording take1")
    one.press("Undo")
    expect(peers.first).to_have_text("<img src=x>")


def test_two_people_recording_under_one_name_keep_both_takes(at_pedal):
    one, other = at_pedal(), at_pedal()
    one.choose(cycles=2)
    other.choose(cycles=3)
    for singer in (one, other):
        singer.record(voices.vowel())
    one.is_told("Saved take1: 2 cycles")
    other.is_told("Saved take1_2: 3 cycles. Someone else has just recorded take1")
    assert (one.loop("take1")["cycles"], one.loop("take1_2")["cycles"]) == (2, 3)


def test_the_copied_listen_only_link_cannot_record(server, open_tab):
    page = open_tab(server.url, permissions=["clipboard-read", "clipboard-write"]).page
    page.get_by_text("Setup").click()
    expect(page.get_by_text("1 here")).to_be_visible()
    page.get_by_role("button", name="Copy listen-only link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == server.listen_url

    page.goto(server.listen_url)
    expect(page.get_by_text("listen-only ·")).to_be_visible()
    expect(page.get_by_role("button", name="Record")).to_be_hidden()
    expect(page.get_by_label("Words to speak")).to_be_hidden()
    page.keyboard.press("F2")
    expect(page.get_by_role("status")).to_contain_text("can listen, but not record")


def test_importing_again_doubles_neither_the_panel_nor_its_keys(at_pedal, server):
    singer = at_pedal("flok", "silence")
    Player(singer.tab, server.url).play("silence", pane=1)
    singer.tab.run(f"await import('{server.url}samuel.js?again')\nsilence")
    expect(singer.panel).to_have_count(1)
    singer.choose("demo")
    singer.tab.page.keyboard.press("F2")
    singer.wait_for_state("overdubbing")
    assert len(singer.tab.frame.evaluate("acoustics.opened")) == 1
