"""The instrument's timing in Chromium: onsets, drift, edits, the pedal, and a long performance."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import pedal_timing, timing_patterns, timing_soak
from benchmarks.report import Figure, report
from benchmarks.serving import ServerProcess
from tests.browser import voices
from tests.browser.harness import Tab, chromium, upload
from tests.browser.hosts import serve_hosts
from tests.browser.player import Player

PARTS = ("pedal", "onsets", "drift", "edits", "soak")


def measure(options: argparse.Namespace) -> Iterator[Figure]:
    in_the_repl = {
        "onsets": timing_patterns.onset_errors,
        "drift": timing_patterns.drift,
        "edits": timing_patterns.edit_delays,
        "soak": lambda player: timing_soak.eight_voices(player, options.minutes),
    }
    with (
        tempfile.TemporaryDirectory() as data,
        ServerProcess(Path(data)) as server,
        serve_hosts() as origin,
        sync_playwright() as playwright,
    ):
        upload(server.url, "vowel", voices.vowel(), 1)
        upload(server.url, "stairs", voices.stairs(), 2)
        for part in options.only:
            if part == "pedal":
                yield from pedal_timing.figures(playwright, origin, server)
                continue
            with chromium(playwright) as browser:
                yield from in_the_repl[part](Player(Tab.hosting(browser, origin), server.url))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--minutes", type=float, default=5, help="of the soak")
    return report(measure(parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
