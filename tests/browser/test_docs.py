"""Every ```js block of the manual evaluates, logs no error, and makes a sound."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.browser import voices
from tests.browser.harness import upload

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^ *```js\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
IMPORT = re.compile(r"await import\('[^']*samuel\.js'\)")
ROOM_LINK = re.compile(r"https?://[^'\s]*/r/[^/'\s]+/")
COMPLAINT = re.compile(r"\[samuel\] (?!.*(late|loading|play it with))|error", re.IGNORECASE)
EXAMPLES = {
    f"{page.stem}-{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")), 1)
}


def sounds_within(tab, seconds):
    start = tab.now
    return any(
        np.abs(tab.capture(start, start + until).samples).max() > 0.005
        for until in np.arange(0.5, seconds, 0.5)
    )


@pytest.fixture(scope="module", autouse=True)
def takes(room):
    upload(room.url, "take1", voices.syllables(), 1)
    upload(room.url, "take2", voices.syllables()[::-1], 1)
    upload(room.url, "take3", voices.stairs(), 2)


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_example(example, room, stage):
    player = stage()
    code = ROOM_LINK.sub(room.url, example)
    if '"live"' in code:
        player.play("silence")
        player.tab.page.get_by_role("button", name="Live", exact=True).click()
        player.tab.frame.wait_for_function("samuel.session.live.stream.mouth('heard')")
    if IMPORT.search(code) or "strudel.json" in code:
        player.tab.run(code)
    else:
        player.play(code)
    assert sounds_within(player.tab, 10)
    assert not list(filter(COMPLAINT.search, player.tab.log))
