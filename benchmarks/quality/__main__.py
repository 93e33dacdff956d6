"""python -m benchmarks.quality [PART...] [--model DIR]"""

import sys
from functools import partial

import click

from benchmarks.quality import languages, mouth, song, timbre, words
from benchmarks.report import report
from looper import analyse
from looper.analysis.controllers import load_controller
from looper.tracks import SAMPLE_RATE

PARTS = {part.__name__.split(".")[-1]: part for part in (words, languages, song, timbre, mouth)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--model", help="A controller other than the shipped one.")
def main(parts: tuple[str, ...], model: str | None) -> None:
    """Measure PARTS, or all of them."""
    listen = partial(analyse, sample_rate=SAMPLE_RATE, model=load_controller(model))
    sys.exit(report(figure for name in parts or PARTS for figure in PARTS[name].measure(listen)))


if __name__ == "__main__":
    main()
