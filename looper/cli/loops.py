"""Commands on the stored loops."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from looper.cli.files import for_each, is_folder, write
from looper.cli.options import given, pass_loops, render_options
from looper.errors import LooperError
from looper.room.names import loop_name

if TYPE_CHECKING:
    from looper.room.loops import Loops


@click.command("list")
@click.option("--deleted", is_flag=True, help="List the deleted ones, which undo brings back.")
@pass_loops
def list_(loops: Loops, deleted: bool) -> None:
    """List a room's loops."""
    if deleted:
        for name in sorted(loops.all().keys() - loops.names()):
            click.echo(name)
        return
    rows = []
    for name, loop in loops.all().items():
        if now := loop.arrangement:
            takes = [loops.archive.info(layer.take) for layer in now.layers]
            seconds = takes[0].duration_s(now.cycles)
            models = ", ".join(sorted({take.model for take in takes}))
            rows.append((name, f"{now.cycles:g}", f"{seconds:.2f}", str(len(takes)), models))
    if not rows:
        click.echo("No loops yet.", err=True)
        return
    width = max(4, *(len(row[0]) for row in rows))
    for row in [("name", "cycles", "seconds", "layers", "model"), *rows]:
        click.echo("{:<{width}}  {:>6}  {:>7}  {:>6}  {}".format(*row, width=width))


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "-o", "--output", default="./", metavar="OUT", help="A file, or a folder.  [default: here]"
)
@click.option(
    "--tracks", is_flag=True, help="The tracks as JSON, as for an OUT that ends in .json."
)
@click.option("--original", is_flag=True, help="The recording, as WAV.")
@click.option("--cps", type=float, help="The tempo.  [default: as it was sung]")
@pass_loops
@render_options
def export(
    loops: Loops,
    names: tuple[str, ...],
    output: str,
    tracks: bool,
    original: bool,
    cps: float | None,
    **overrides: Any,
) -> None:
    """Write one pass of loops as WAV, or their tracks. With no names, all of them."""
    from looper.audio import wav_bytes
    from looper.room.mixdown import mix_layers, mix_originals, tracks_json

    as_folder = len(names) != 1 or is_folder(output)
    tracks = tracks or output.lower().endswith(".json")
    if tracks + original + bool(cps is not None or given(overrides)) > 1:
        raise LooperError("--tracks and --original go with no other option but -o")

    def one(name: str) -> None:
        now = loops.arrangement(name)
        layers = [loops.archive.load(x.take).cut_tracks(x.cuts) for x in now.layers]
        if tracks:
            ending, content = ".json", tracks_json(layers, now.cycles)
        elif original:
            ending, content = ".original.wav", wav_bytes(mix_originals(loops.archive, now.layers))
        else:
            ending = ".wav"
            content = wav_bytes(mix_layers(layers, now.cycles, cps, **given(overrides)))
        target = Path(output) / f"{loop_name(name)}{ending}" if as_folder else Path(output)
        # A loop is named after the file that it was imported from, which may well lie here.
        if as_folder and target.exists() and target.read_bytes() != content:
            raise LooperError(f"{target} exists. To overwrite it: samuel export {name} -o {target}")
        write(target, content)

    for_each(names or loops.names(), one)


@click.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--forever", is_flag=True, help="Erase its takes and recordings, with no undo.")
@pass_loops
def rm(loops: Loops, names: tuple[str, ...], forever: bool) -> None:
    """Delete loops. Undo brings them back."""

    def one(name: str) -> None:
        if forever:
            loops.erase(name)
            click.echo(f"{name}: erased")
        else:
            loops.edit(name, "delete")
            click.echo(f"{name}: deleted (`samuel undo {name}` brings it back)")

    for_each(names, one)


@click.command()
@click.argument("name", required=False)
@pass_loops
def undo(loops: Loops, name: str | None) -> None:
    """Take back a loop's last change. With no name, the room's last."""
    undoable = [loop for loop in loops.all().values() if loop.undo]
    if name is None and not undoable:
        raise LooperError("there is nothing to undo")
    name = name or max(undoable, key=lambda loop: loop.version).name
    loops.edit(name, "undo")
    _say_state(loops, name, "undone")


@click.command()
@click.argument("name")
@pass_loops
def redo(loops: Loops, name: str) -> None:
    """Make a change again that was undone."""
    loops.edit(name, "redo")
    _say_state(loops, name, "redone")


@click.command()
@click.argument("name")
@click.argument("to")
@pass_loops
def rename(loops: Loops, name: str, to: str) -> None:
    """Give a loop another name."""
    loops.rename(name, to)


def _say_state(loops: Loops, name: str, done: str) -> None:
    is_empty = loops.get(name).arrangement is None
    click.echo(f"{name}: {done}{', and now it is empty' * is_empty}")
