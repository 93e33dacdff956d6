"""python -m models.controller FOLDER: train the controller and its dryer, and export them."""

from pathlib import Path

import click
import torch

from looper.analysis import dryer, network
from models.controller import drying
from models.controller.corpus import Corpus
from models.controller.critic import trained_critic
from models.controller.export import export, export_dryer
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
@click.option("--dryer-steps", default=drying.STEPS)
@click.option(
    "--compile", "compiles", is_flag=True, help="Train the dryer compiled, and in bfloat16."
)
def main(
    recordings: Path,
    run: Path,
    steps: int,
    batch: int,
    head: Head,
    listens: bool,
    dryer_steps: int,
    compiles: bool,
) -> None:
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
    second = drying.DryerTrainer(corpus, trainer.controller, dryer_steps, compiles)
    second.run(run / "dryer.pt")
    export(trainer.controller, run / network.FILE_NAME)
    export_dryer(second.dryer, run / dryer.FILE_NAME)
    for name in network.FILE_NAME, dryer.FILE_NAME:
        quantise(run / name, examples(corpus))
    click.echo(f"Try it with --model {run}. To ship it, copy its .onnx files to models/weights.")


if __name__ == "__main__":
    main()
