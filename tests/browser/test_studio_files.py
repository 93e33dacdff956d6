"""Files brought to the studio."""

import base64
import json
import subprocess
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np
import pytest
from playwright.sync_api import expect

from looper.audio import wav_bytes
from tests.browser import voices

CAUSES = {
    "empty.wav": "empty",
    "web-page.wav": "audio",
    "muted-microphone.wav": "silent",
    "four-milliseconds.wav": "short",
    "two-hours.flac": "minutes",
}


def test_a_file_dropped_on_the_editor_becomes_a_loop(server, open_tab):
    page = open_tab(server.url).page
    expect(page.get_by_role("button", name="Run")).to_be_enabled()
    files = page.evaluate_handle(
        """(wav) => {
            const files = new DataTransfer();
            files.items.add(new File([Uint8Array.fromBase64(wav)], 'My Song.wav'));
            return files;
        }""",
        base64.b64encode(wav_bytes(voices.stairs())).decode(),
    )
    page.get_by_label("Strudel code").dispatch_event("drop", {"dataTransfer": files})
    expect(page.get_by_role("status")).to_have_text("Saved my_song: 2 cycles.")
    expect(page.get_by_role("heading", name="my_song")).to_be_visible()
    expect(page.get_by_label("Strudel code")).not_to_contain_text("RIFF")


@pytest.mark.shared
def test_every_odd_take_is_the_same_loop_or_is_refused(server, open_tab, shared, program, tmp_path):
    program("ffmpeg")
    recording = shared / "voices" / "dev" / "1970_28415-0007.flac"
    subprocess.run(["bash", shared / "tools" / "odd_takes.sh", recording, tmp_path], check=True)
    same, refused = (sorted((tmp_path / folder).iterdir()) for folder in ("same", "refuse"))
    page = open_tab(server.url).page
    expect(page.get_by_text("1 here")).to_be_visible()
    page.locator("#files").set_input_files([*refused, *same])

    for file in refused:
        expect(page.get_by_text(f"{file.name} is not saved")).to_contain_text(CAUSES[file.name])
    names = page.locator("#loops bdi").filter(has_not_text="demo")
    expect(names).to_have_count(len(same))

    def tracks(name):
        with urlopen(f"{server.url}loops/{quote(name)}.json") as response:
            return {k: np.array(v) for k, v in json.load(response)["layers"][0]["tracks"].items()}

    clean = tracks("clean")
    for name in names.all_inner_texts():
        other = tracks(name)
        assert len(other["level"]) == pytest.approx(len(clean["level"]), abs=4), name
        both = slice(min(len(other["level"]), len(clean["level"])))
        voiced = clean["voicing"][both] > 0.5
        cents = 1200 * np.log2(other["pitch_hz"][both] / clean["pitch_hz"][both])
        assert np.median(np.abs(cents[voiced])) < 15, name
        assert np.corrcoef(other["level"][both], clean["level"][both])[0, 1] > 0.95, name
