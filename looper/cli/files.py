"""Working through files: progress, errors that name the file, and outputs that harm nothing."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from looper.errors import LooperError

FILE = click.Path(path_type=Path, readable=False)


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def for_each[T](items: Sequence[T], work: Callable[[T], None]) -> None:
    """One that fails is reported, and does not keep the others from being done."""
    failed = False
    for item in items:
        try:
            work(item)
        except (LooperError, OSError) as error:
            click.echo(f"Error: {describe(error)}", err=True)
            failed = True
    if failed:
        sys.exit(1)


@contextmanager
def about(path: Path) -> Iterator[None]:
    try:
        yield
    except LooperError as error:
        raise LooperError(f"{path}: {error}") from error


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Takes the fraction that is done. Quick work shows nothing."""
    from tqdm import tqdm

    with tqdm(
        desc=label,
        total=1.0,
        delay=1,
        leave=False,
        mininterval=0.1 if sys.stderr.isatty() else 2,
        bar_format="{desc} {percentage:3.0f}% {bar:20} {remaining} left",
    ) as bar:

        def report(done: float) -> None:
            bar.update(min(done, 1.0) - bar.n)

        yield report


def is_folder(output: str) -> bool:
    return output.endswith(("/", "\\")) or Path(output).is_dir()


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    click.echo(f"Wrote {path}", err=True)
