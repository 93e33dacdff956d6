"""`python -m models.prosody VOICES`: train the baseline and our model, and compare them."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np
import torch

from looper.errors import LooperError
from looper.text.prosody import PREDICTOR_FILE, UNDERSTUDY_FILE
from models.prosody.baseline import Baseline
from models.prosody.batches import BATCH, endless
from models.prosody.comparison import BASELINE_FILE, DEFAULT_RUN, SHIPPED, Scores, compare
from models.prosody.corpus import N_SYNTHETIC, Corpus, load_corpus
from models.prosody.drills import N_DRILLS, load_drills
from models.prosody.fit import fit
from models.prosody.lines import Timing
from models.prosody.network import Predictor
from models.prosody.rhythm import DRILLING, LISTENING, Rhythm
from models.prosody.schooling import train_understudies
from models.prosody.timer import Timer

N_TIMERS = 2  # Each learns some accidents of the data by heart, and not the same ones.


def train_baseline(corpus: Corpus, drills: Sequence[Timing], epochs: int, path: Path) -> None:
    torch.manual_seed(0)
    baseline, stream = Baseline(), endless(drills, BATCH, np.random.default_rng(0))
    fit(baseline, corpus, epochs, lambda: baseline.drill_loss(next(stream)))
    torch.save(baseline.state_dict(), path)


def train_timer(
    corpus: Corpus, drills: Sequence[Timing], seed: int, run: Path, bfloat16: bool
) -> Timer:
    torch.manual_seed(seed)
    timer, name = Timer(), f"timer-{seed}-{len(drills)}"
    Rhythm(timer, drills, DRILLING._replace(bfloat16=bfloat16)).run(run / f"{name}.pt")
    torch.manual_seed(seed)
    Rhythm(timer, corpus.train, LISTENING).run(run / f"{name}-{len(corpus.train)}.pt")
    return timer


def train_contours(corpus: Corpus, timers: list[Timer], epochs: int, path: Path) -> None:
    torch.manual_seed(0)
    predictor = Predictor(timers)
    fit(predictor, corpus, epochs)
    predictor.export(path)


@click.command(context_settings={"show_default": True})
@click.argument("voices", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--run",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_RUN,
    help="Where the prepared data and both models are kept.",
)
@click.option(
    "--synthetic", type=click.IntRange(0), default=N_SYNTHETIC, help="Lines for Piper to read."
)
@click.option(
    "--drills", type=click.IntRange(1), default=N_DRILLS, help="Lines for Piper only to time."
)
@click.option("--epochs", type=click.IntRange(1, 200), default=30, help="For the contours.")
@click.option("--bfloat16", is_flag=True, help="Drill twice as fast, if the processor has it.")
@click.option("--ship", is_flag=True, help="Replace the package's model, if the baseline loses.")
def main(
    voices: Path, run: Path, synthetic: int, drills: int, epochs: int, bfloat16: bool, ship: bool
) -> None:
    """VOICES holds recordings and a transcripts.tsv with `file`, `speaker` and `transcript`."""
    try:
        corpus, timings = load_corpus(voices, run, synthetic), load_drills(voices, run, drills)
    except LooperError as error:
        raise click.ClickException(str(error)) from error
    baseline = run / BASELINE_FILE
    timers = [train_timer(corpus, timings, seed, run, bfloat16) for seed in range(N_TIMERS)]
    train_contours(corpus, timers, epochs, run / PREDICTOR_FILE)
    train_understudies(corpus.train, timings, run).export(run / UNDERSTUDY_FILE)
    train_baseline(corpus, timings, epochs, baseline)

    scores = compare(run, baseline, corpus.held_out)
    click.echo(f"{len(corpus.held_out)} held-out lines".ljust(24) + _row(scores._fields, ""))
    for name, *row in zip(Scores._fields, *scores, strict=True):
        click.echo(name.ljust(24) + _row(row, ".3f"))
    if ship and not scores.ours.beats(scores.baseline):
        raise click.ClickException(
            f"The model in {run} loses to the baseline, and was not shipped."
        )
    for trained in run / PREDICTOR_FILE, run / UNDERSTUDY_FILE:
        click.echo(f"Wrote {shutil.copy(trained, SHIPPED) if ship else trained}")


def _row(cells: Iterable[object], form: str) -> str:
    return "".join(f"{cell:>11{form}}" for cell in cells)


if __name__ == "__main__":
    main()
