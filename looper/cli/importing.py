"""`samuel import` and `samuel reanalyse`: analysis into the store."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from looper.cli.files import FILE, about, for_each, progress_bar
from looper.cli.options import model_option, pass_loops
from looper.room.names import free_name, loop_name, name_from

if TYPE_CHECKING:
    from looper.room.loops import Loops


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--name", help="The loop's name.  [default: the file's]")
@click.option(
    "--cycles", type=float, help="Its length.  [default: the nearest whole number of 2 s cycles]"
)
@model_option
@pass_loops
def import_(
    loops: Loops,
    files: tuple[Path, ...],
    name: str | None,
    cycles: float | None,
    model: str | None,
) -> None:
    """Make loops of audio files. A running server plays them at once."""
    from looper.analysis.controllers import load_controller
    from looper.audio import decode
    from looper.room.arrangement import check_cycles
    from looper.room.loops import Placement
    from looper.room.recording import check_size, make_take, nearest_cycles
    from looper.room.transport import DEFAULT_CPS

    name = None if name is None else loop_name(name)
    if cycles is not None:
        check_cycles(cycles)
    controller = load_controller(model)
    made: set[str] = set()

    def one(file: Path) -> None:
        with about(file), progress_bar(file.name) as progress:
            check_size(file.stat().st_size)
            recording = file.read_bytes()
            audio = decode(recording)
            length = cycles or nearest_cycles(audio, DEFAULT_CPS)
            take = make_take(audio, length, controller, progress=progress)
            loop, stored = name or name_from(file.stem), loops.all()
            if loop in made:
                loop = free_name(loop, stored)
            loops.add(take, recording, Placement(loop))
        made.add(loop)
        replaced = loop in stored and stored[loop].arrangement
        click.echo(
            f"{loop}: {take.tracks.duration_s:.1f} s in {length:g} cycle{'s' * (length != 1)}"
            + (f" (`samuel undo {loop}` brings back the take before)" if replaced else "")
        )

    for_each(files, one)


@click.command()
@click.argument("names", nargs=-1)
@model_option
@pass_loops
def reanalyse(loops: Loops, names: tuple[str, ...], model: str | None) -> None:
    """Analyse loops again from their recordings. With no names, all of them."""
    from looper.analysis.controllers import load_controller
    from looper.room.recording import analyse_again

    controller = load_controller(model)

    def one(name: str) -> None:
        analyses = {}
        for take in loops.arrangement(name).takes:
            if recording := loops.archive.recording(take):
                with progress_bar(name) as progress:
                    old = loops.archive.load(take)
                    analyses[take] = analyse_again(old, recording, controller, progress)
        if analyses:
            loops.swap_takes(name, analyses)
        click.echo(f"{name}: {controller.identity if analyses else 'has no recording'}")

    for_each(names or loops.names(), one)
