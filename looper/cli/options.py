"""Options that several commands share."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from looper.rendering.controls import CONTROLS, Control
from looper.room.directory import DEFAULT_ROOM, Directory
from looper.room.store import Store
from looper.text import DEFAULT_VOICE

if TYPE_CHECKING:
    from looper.room.loops import Loops

Command = Callable[..., None]


def _data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("samuel-looper", appauthor=False)


data_option = click.option(
    "--data",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    default=_data_folder,
    envvar="SAMUEL_DATA",
    help="Where rooms and takes are kept.  [default: your data folder]",
)
room_option = click.option("--room", default=DEFAULT_ROOM, show_default=True, metavar="NAME")
model_option = click.option(
    "--model", metavar="DIR|hf:OWNER/NAME", help="Another controller than the shipped one."
)
voice_option = click.option(
    "--voice",
    default=DEFAULT_VOICE,
    show_default=True,
    metavar="DIR|NAME",
    help="The Piper voice that speaks typed text.",
)


@contextmanager
def open_loops(data: Path, room: str) -> Iterator[Loops]:
    from looper.room.loops import Loops

    with Store(data) as store:
        yield Loops(store, Directory(store).named(room).id)


def pass_loops(command: Command) -> Command:
    """Adds --data and --room, and hands the command that room's `loops`."""

    @data_option
    @room_option
    @functools.wraps(command)
    def with_loops(data: Path, room: str, **arguments: Any) -> None:
        with open_loops(data, room) as loops:
            command(loops=loops, **arguments)

    return with_loops


class _Curve(click.ParamType):
    """A number, or several that are spread over the length."""

    name = "number"

    def __init__(self, control: Control) -> None:
        self._low, self._high = control.low, control.high

    def convert(self, value: Any, param: Any, ctx: Any) -> float | list[float]:
        points = [click.FLOAT.convert(word, param, ctx) for word in value.split()]
        if not points or not all(self._low <= point <= self._high for point in points):
            self.fail(f"{value!r} is not from {self._low:g} to {self._high:g}.", param, ctx)
        return points[0] if len(points) == 1 else points


def render_options(command: Command) -> Command:
    """The overrides of `looper.render`, under the same names. Those not given are None."""
    options = [
        click.option(
            "--note", metavar="NOTES", help='Such as "c3 e3 ~ g3". They share the length equally.'
        ),
        click.option("--sing", is_flag=True, default=None, help="One syllable to each note."),
        click.option("--scale", metavar="NOTES", help='Snap the melody to these, as "c d e g a".'),
        *(
            click.option(
                f"--{name.replace('_', '-')}",
                type=_Curve(control),
                metavar=f"{control.low:g}..{control.high:g}",
                help=f"{control.meaning[0].upper()}{control.meaning[1:]}.",
            )
            for name, control in CONTROLS.items()
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def given(overrides: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in overrides.items() if value is not None}
