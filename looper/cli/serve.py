"""`samuel serve`."""

import contextlib
import threading
from pathlib import Path

import click

from looper.cli.options import data_option, model_option, room_option, voice_option
from looper.room.directory import Directory, RoomEntry
from looper.room.errors import TryLater
from looper.room.limits import DEFAULT_QUOTA_MB
from looper.room.store import Store

DEFAULT_PORT = 8471
ADDRESS_SETTING = "address"
_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=DEFAULT_PORT,
    help=f"0 takes a free one.  [default: {DEFAULT_PORT}]",
)
@data_option
@click.option("--no-open", is_flag=True, help="Do not open the studio in a browser.")
@room_option
@model_option
@voice_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--public-url", metavar="URL", help="How the others reach this server.")
@click.option("--cert", type=_PEM, help="Serve HTTPS with this certificate chain (PEM).")
@click.option("--key", type=_PEM, help="Its private key, if that is a file of its own.")
@click.option(
    "--origin",
    "origins",
    multiple=True,
    metavar="URL",
    help="A site that may load the plugin, besides strudel.cc and flok.cc. May be repeated.",
)
@click.option(
    "--quota",
    type=click.FloatRange(0, min_open=True),
    metavar="MB",
    default=DEFAULT_QUOTA_MB,
    help=f"Disk that peers may fill in each room.  [default: {DEFAULT_QUOTA_MB}]",
)
def serve(
    port: int,
    data: Path,
    no_open: bool,
    room: str,
    model: str | None,
    voice: str,
    host: str,
    public_url: str | None,
    cert: Path | None,
    key: Path | None,
    origins: tuple[str, ...],
    quota: float,
) -> None:
    """Run the looper and open the studio.

    It serves every room in the data folder, and prints the links and the import line of --room.
    """
    from looper.server.listening import listen, tls_context
    from looper.server.site import Site, room_link

    tls = tls_context(cert, key)
    with listen(host, port) as listener, Store(data) as store:
        port = listener.getsockname()[1]
        site = Site(host, port, tls=tls is not None, public_url=public_url, origins=origins)
        entry = Directory(store).named(room)
        with contextlib.suppress(TryLater):  # on a full disk, what is stored still plays
            store.remember(ADDRESS_SETTING, str(site.base))

        patience = threading.Timer(
            4, click.echo, ["Starting. The first time, the voice is compiled..."]
        )
        patience.daemon = True
        patience.start()

        def on_ready() -> None:
            patience.cancel()
            show_links(str(site.base), entry)
            if not site.is_secure:
                click.echo("Browsers allow neither the microphone nor Strudel over plain HTTP to")
                click.echo("another machine. Use --cert, or a proxy that serves HTTPS.")
            click.echo(f"Takes are kept in {store.path}. Ctrl-C stops.")
            if not no_open:
                import webbrowser

                link = room_link(site.base, entry.key)
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

        from looper.server.app import run

        run(store, site, listener, tls, model, voice, quota, on_ready)
    click.echo("Stopped.")


def show_links(base: str, room: RoomEntry) -> None:
    from looper.server.site import room_link

    link = room_link(base, room.key)
    click.echo(
        f"Room {room.name}\n"
        f"  Studio:       {link}\n"
        f"  In Strudel:   await import('{link}samuel.js')\n"
        f"  Listen only:  {room_link(base, room.listen_key)}"
    )
