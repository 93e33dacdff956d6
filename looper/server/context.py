"""Where a request comes from."""

from typing import NamedTuple

from looper.server.hub import Hub
from looper.server.peer import Peer
from looper.server.venue import Venue


class Context(NamedTuple):
    hub: Hub
    venue: Venue
    peer: Peer
