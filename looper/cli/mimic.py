"""`samuel mimic`: files through Pink Trombone, with no server and no store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from looper.cli.files import FILE, about, for_each, is_folder, progress_bar, write
from looper.cli.options import model_option, render_options
from looper.errors import LooperError


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "-o", "--output", required=True, metavar="OUT", help="A WAV file, or a folder for several."
)
@model_option
@click.option(
    "--carrier", type=FILE, help="A sound that takes the place of the throat. A short one repeats."
)
@render_options
def mimic(
    files: tuple[Path, ...], output: str, model: str | None, carrier: Path | None, **overrides: Any
) -> None:
    """Say recordings again with Pink Trombone.

    A control takes a number, or several ("0 1 0") that are spread over the length.
    """
    from looper import analyse, audio, render
    from looper.analysis.controllers import load_controller
    from looper.tracks import SAMPLE_RATE

    targets = _targets(files, output, [*files, carrier] if carrier else files)
    controller = load_controller(model)
    if carrier:
        with about(carrier):
            overrides["carrier"] = audio.read(carrier, min_duration_s=0)

    def one(file: Path) -> None:
        with progress_bar(file.name) as progress:
            with about(file):
                tracks = analyse(
                    audio.read(file),
                    SAMPLE_RATE,
                    model=controller,
                    progress=lambda done: progress(0.8 * done),
                )
            sound = render(tracks, progress=lambda done: progress(0.8 + 0.2 * done), **overrides)
        write(targets[file], audio.wav_bytes(sound))

    for_each(list(targets), one)


def _targets(files: Sequence[Path], output: str, inputs: Sequence[Path]) -> dict[Path, Path]:
    if len(files) == 1 and not is_folder(output):
        targets = {files[0]: Path(output)}
    elif Path(output).is_file():
        raise LooperError(f"{output} is a file, and several recordings need a folder")
    else:
        targets = {file: Path(output) / f"{file.stem}.wav" for file in files}
    sources: dict[str, Path] = {}
    for file, target in targets.items():
        if (other := sources.setdefault(target.name.casefold(), file)) != file:
            raise LooperError(f"{other} and {file} would both be written to {target}")
        if target.exists() and any(x.exists() and x.samefile(target) for x in inputs):
            raise LooperError(f"{target} is an input, and would be overwritten")
    return targets
