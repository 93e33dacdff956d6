"""The `samuel` command. Commands import what they need when they run, so that it starts fast."""

import errno
import os
import signal
from typing import Any

import click

from looper.cli import importing, loops, mimic, prosody, rooms, say, serve
from looper.cli.files import describe
from looper.errors import LooperError


def _stop(*_: object) -> None:
    """The compiler can swallow a KeyboardInterrupt, and the store needs no tidying up."""
    os.write(2, b"\nStopped.\n")
    os._exit(130)


class _Samuel(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        before = signal.signal(signal.SIGINT, _stop)
        try:
            return super().invoke(ctx)
        except (LooperError, OSError) as error:
            if getattr(error, "errno", None) == errno.EPIPE:
                raise
            raise click.ClickException(describe(error)) from error
        finally:
            signal.signal(signal.SIGINT, before)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Samuel,
    commands=[
        serve.serve,
        importing.import_,
        loops.list_,
        loops.export,
        loops.rm,
        loops.undo,
        loops.redo,
        loops.rename,
        importing.reanalyse,
        mimic.mimic,
        say.say,
        prosody.prosody,
        rooms.rooms,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="samuel-looper")
def main() -> None:
    """A vocal looper for Strudel and Flok. Start with `samuel serve`."""
