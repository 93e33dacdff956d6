"""python -m models.controller FOLDER: train the controller, and export it."""

from pathlib import Path

import click
import torch

from looper.analysis.network import FILE_NAME
from models.controller.corpus import Corpus
from models.controller.critic import trained_critic
from models.controller.export import export
from models.controller.labels import label_folder
from models.controller.network import Head
from models.controller.quantise import examples, quantise
from models.controller.recogniser import Recogniser
from models.controller.training import Settings, Trainer


@click.command(context_settings={"show_default": True})
@click.argument("recordings", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--run", default="runs/controller", type=Path, help="Labels, checkpoint and result.")
@click.option("--steps", default=Settings.steps)
@click.option("--batch", default=Settings.batch, help="Excerpts of 1.5 s in each step.")
@click.option("--head", default=Settings.head, type=click.Choice(["direct", "bucketed"]))
@click.option("--recogniser", "listens", is_flag=True, help="Add wav2vec 2.0's loss. Wants a GPU.")
def main(recordings: Path, run: Path, steps: int, batch: int, head: Head, listens: bool) -> None:
    """Train on the 16 kHz files listed in RECORDINGS/transcripts.tsv. Run it again to resume."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    corpus = Corpus(recordings, label_folder(recordings, run), device)
    recogniser = Recogniser().to(device)
    trainer = Trainer(
        corpus,
        trained_critic(corpus, recogniser, run / "critic.pt"),
        recogniser if listens else None,
        Settings(steps=steps, batch=batch, head=head),
    )
    trainer.run(run / "checkpoint.pt")
    export(trainer.controller, run / FILE_NAME)
    quantise(run / FILE_NAME, examples(corpus))
    click.echo(f"Try it with --model {run}. To ship it, copy {run / FILE_NAME} to models/weights.")


if __name__ == "__main__":
    main()
