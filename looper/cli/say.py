"""`samuel say`: typed text, as a WAV file or as a loop."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from looper.cli.files import FILE, progress_bar, write
from looper.cli.options import (
    data_option,
    given,
    model_option,
    open_loops,
    render_options,
    room_option,
    voice_option,
)
from looper.errors import LooperError

if TYPE_CHECKING:
    from looper.room.loops import Loops

_DOWNLOADING = "downloading the voice"


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="OUT",
    help="Write this WAV file, and make no loop.",
)
@click.option("--name", help="The loop's name.  [default: its words]")
@click.option("--cycles", type=float, help="Its length.  [default: enough cycles of 2 s]")
@voice_option
@model_option
@data_option
@room_option
@render_options
def say(
    words: tuple[str, ...],
    output: Path | None,
    name: str | None,
    cycles: float | None,
    voice: str,
    model: str | None,
    data: Path,
    room: str,
    **overrides: Any,
) -> None:
    """Have Pink Trombone say or sing a text: into a file, or as a loop.

    It needs the tts extra. The voice is downloaded the first time.
    """
    from looper.text.lyrics import tidy

    text = tidy(" ".join(words))
    if output is None:
        if given(overrides):
            raise LooperError("the controls need -o: a loop gets them from its pattern")
        with open_loops(data, room) as loops:
            _store(loops, text, name, cycles, voice, model)
        return
    if name is not None or cycles is not None:
        raise LooperError("--name and --cycles are for a loop, and -o makes none")

    import looper
    from looper.audio import wav_bytes

    with progress_bar(_DOWNLOADING) as progress:
        tracks = looper.say(text, voice=voice, model=model, downloading=progress)
    write(output, wav_bytes(looper.render(tracks, **overrides)))


def _store(
    loops: Loops, text: str, name: str | None, cycles: float | None, voice: str, model: str | None
) -> None:
    from looper.analysis.controllers import load_controller
    from looper.room.saying import already_said, place_for, said_take
    from looper.room.transport import DEFAULT_CPS
    from looper.text.speech import speak

    place = place_for(loops, text, name)
    if already_said(loops, text, place.name, cycles):
        click.echo(f"{place.name}: says that already (`samuel rm {place.name}` to make it anew)")
        return
    with progress_bar(_DOWNLOADING) as progress:
        speech = speak(text, voice, progress)
    take, recording = said_take(speech, cycles, DEFAULT_CPS, load_controller(model))
    name, _, cycles = loops.add(take, recording, place)
    click.echo(f"{name}: {take.tracks.duration_s:.1f} s in {cycles:g} cycle{'s' * (cycles != 1)}")
