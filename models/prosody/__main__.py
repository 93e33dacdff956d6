"""`python -m models.prosody VOICES`: train the baseline and our model, and compare them."""

import shutil
from pathlib import Path

import click
import torch

from looper.errors import LooperError
from models.prosody.baseline import Baseline
from models.prosody.comparison import BASELINE_FILE, DEFAULT_RUN, SHIPPED, compare
from models.prosody.corpus import N_SYNTHETIC, load_corpus
from models.prosody.fit import fit
from models.prosody.network import Predictor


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
@click.option("--epochs", type=click.IntRange(1, 200), default=30, help="For each model.")
@click.option("--ship", is_flag=True, help="Replace the package's model, if the baseline loses.")
def main(voices: Path, run: Path, synthetic: int, epochs: int, ship: bool) -> None:
    """VOICES holds recordings and a transcripts.tsv with `file`, `speaker` and `transcript`."""
    try:
        corpus = load_corpus(voices, run, synthetic)
    except LooperError as error:
        raise click.ClickException(str(error)) from error
    torch.manual_seed(0)
    baseline = Baseline()
    fit(baseline, corpus, epochs)
    torch.save(baseline.state_dict(), run / BASELINE_FILE)
    torch.manual_seed(0)
    predictor = Predictor()
    fit(predictor, corpus, epochs)
    trained = run / SHIPPED.name
    predictor.export(trained)

    ours, theirs = compare(trained, run / BASELINE_FILE, corpus.held_out)
    click.echo(f"{f'{len(corpus.held_out)} held-out lines':<24}{'ours':>10}{'baseline':>10}")
    for name, our_score, their_score in zip(ours._fields, ours, theirs, strict=True):
        click.echo(f"{name:<24}{our_score:>10.3f}{their_score:>10.3f}")
    if ship and not ours.beats(theirs):
        raise click.ClickException(f"{trained} does not beat the baseline, and was not shipped.")
    click.echo(f"Wrote {shutil.copy(trained, SHIPPED) if ship else trained}")


if __name__ == "__main__":
    main()
