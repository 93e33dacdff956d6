"""`samuel rooms`: rooms and their links."""

from pathlib import Path

import click

from looper.cli.options import data_option
from looper.cli.serve import ADDRESS_SETTING, DEFAULT_PORT, show_links
from looper.room.directory import DEFAULT_ROOM, Directory, RoomEntry
from looper.room.store import Store

address_option = click.option(
    "--public-url", metavar="URL", help="For the links.  [default: where it was last served]"
)


@click.group()
def rooms() -> None:
    """Create and list rooms, and give them new keys."""


@rooms.command("list")
@address_option
@data_option
def list_(data: Path, public_url: str | None) -> None:
    """List the rooms with their links."""
    with Store(data) as store:
        directory = Directory(store)
        _show(store, directory.all() or [directory.named(DEFAULT_ROOM)], public_url)


@rooms.command()
@click.argument("name")
@address_option
@data_option
def create(name: str, data: Path, public_url: str | None) -> None:
    """Make a room. A running server serves it at once."""
    with Store(data) as store:
        _show(store, [Directory(store).create(name)], public_url)


@rooms.command()
@click.argument("name")
@click.option("--listeners", is_flag=True, help="Only the listen-only link.")
@address_option
@data_option
def rekey(name: str, listeners: bool, data: Path, public_url: str | None) -> None:
    """Give a room new links. Whoever is there on an old one is sent away."""
    with Store(data) as store:
        _show(store, [Directory(store).rekey(name, listeners_only=listeners)], public_url)


def _show(store: Store, entries: list[RoomEntry], public_url: str | None) -> None:
    from looper.server.site import web_address

    base = public_url or store.setting(ADDRESS_SETTING) or f"http://localhost:{DEFAULT_PORT}"
    for entry in entries:
        show_links(str(web_address(base)), entry)
