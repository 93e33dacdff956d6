"""Online jams, all on loopback: two browsers in time, a crowded server, crashes and a full disk."""

import argparse
import asyncio
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import jam_browsers, jam_crashes, jam_load
from benchmarks.report import Figure, report

PARTS = ("browsers", "load", "greed", "kills", "disk")


def measure(options: argparse.Namespace) -> Iterator[Figure]:
    if "browsers" in options.only:
        yield from jam_browsers.two_peers(options.minutes)
    if "load" in options.only:
        yield from asyncio.run(jam_load.crowd(options.seconds, own_voices=options.own_voices))
    if "greed" in options.only:
        yield from asyncio.run(jam_load.beside_bad_peers(options.seconds / 4))
    if "kills" in options.only:
        yield from asyncio.run(jam_crashes.kills(options.kills))
    if "disk" in options.only:
        yield from asyncio.run(jam_crashes.full_disk(options.small_disk))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--minutes", type=float, default=10, help="that the two browsers play")
    parser.add_argument("--seconds", type=float, default=120, help="of the load")
    parser.add_argument(
        "--own-voices", action="store_true", help="each client plays other voices than its room"
    )
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument(
        "--small-disk",
        type=Path,
        metavar="DIR",
        help="a file system of a few MB to fill, in place of a limit on the size of files",
    )
    return report(measure(parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
