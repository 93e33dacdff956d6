"""Under which names a server is reached, and from which pages."""

from collections.abc import Iterable
from ipaddress import ip_address
from typing import TYPE_CHECKING

from yarl import URL

from looper.errors import LooperError

if TYPE_CHECKING:
    from aiohttp.web import Request

HOST_PAGES = ("https://strudel.cc", "https://flok.cc")
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::", "")


class Site:
    def __init__(
        self,
        host: str,
        port: int,
        *,
        tls: bool = False,
        public_url: str | None = None,
        origins: Iterable[str] = (),
    ) -> None:
        if host in EVERY_INTERFACE and not public_url:
            raise LooperError(
                "to listen on every interface, say how the others reach this machine, "
                "as in --public-url https://jam.example.org"
            )
        names = LOOPBACK_NAMES if host in (*LOOPBACK_NAMES, *EVERY_INTERFACE) else (host,)
        direct = [URL.build(scheme="https" if tls else "http", host=x, port=port) for x in names]
        self.base = web_address(public_url) if public_url else direct[0]
        self._is_proxied = public_url is not None
        own = (self.base, *direct)
        self._hosts = {host for url in own for host in _spellings(url)}
        pages = (*own, *map(web_address, (*HOST_PAGES, *origins)))
        self._origins = set(map(_origin, pages))

    @property
    def is_secure(self) -> bool:
        """Whether browsers count its pages as a secure context."""
        return self.base.scheme == "https" or self.base.host in LOOPBACK_NAMES

    def knows_host(self, host: str) -> bool:
        return host.lower() in self._hosts

    def allows_origin(self, origin: str) -> bool:
        """Pages that the peer's own machine serves are allowed on any port."""
        try:
            url = web_address(origin)
        except LooperError:
            return False
        return origin == _origin(url) and (origin in self._origins or url.host in LOOPBACK_NAMES)

    def is_local(self, request: Request) -> bool:
        return not self._is_proxied and ip_address(request.remote or "0.0.0.0").is_loopback


def web_address(text: str) -> URL:
    try:
        url = URL(text)
        if url.scheme in ("http", "https") and url.host and url.port:
            return url.origin().with_path(url.path.rstrip("/"))
    except ValueError:
        pass
    raise LooperError(f"{text!r} is not a web address such as https://jam.example.org")


def room_link(base: URL | str, key: str) -> str:
    return f"{str(base).rstrip('/')}/r/{key}/"


def _origin(url: URL) -> str:
    return f"{url.scheme}://{url.host_port_subcomponent}"


def _spellings(url: URL) -> tuple[str, ...]:
    return (f"{url.host_subcomponent}:{url.port}", f"{url.host_port_subcomponent}")
