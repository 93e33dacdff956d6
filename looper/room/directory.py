"""The rooms in a store, and their keys."""

import re
import secrets
from typing import NamedTuple

from looper.errors import LooperError
from looper.room.store import Store

DEFAULT_ROOM = "main"
_COLUMNS = "id, name, key, listen_key, revision"


class RoomEntry(NamedTuple):
    id: int
    name: str
    key: str
    listen_key: str
    revision: int


class Directory:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[RoomEntry]:
        return self._select("ORDER BY id")

    def with_key(self, key: str) -> RoomEntry | None:
        return next(iter(self._select("WHERE key = ? OR listen_key = ?", key, key)), None)

    def named(self, name: str) -> RoomEntry:
        """The default room is made on first use."""
        if found := self._select("WHERE name = ?", name):
            return found[0]
        if name != DEFAULT_ROOM:
            raise LooperError(f"there is no room called {name!r}: see `samuel rooms list`")
        with self._store.transaction(write=True):
            return next(iter(self._select("WHERE name = ?", name)), None) or self.create(name)

    def create(self, name: str) -> RoomEntry:
        if not re.fullmatch("[a-z0-9_]{1,32}", name):
            raise LooperError(
                f"{name!r} cannot name a room: use up to 32 lower-case letters, digits and _"
            )
        with self._store.transaction(write=True) as db:
            if self._select("WHERE name = ?", name):
                raise LooperError(f"there is already a room called {name!r}")
            db.execute(
                "INSERT INTO rooms (name, key, listen_key) VALUES (?, ?, ?)",
                (name, _new_key(name), _new_key(name)),
            )
            return self.named(name)

    def rekey(self, name: str, *, listeners_only: bool = False) -> RoomEntry:
        with self._store.transaction(write=True) as db:
            room = self.named(name)
            db.execute(
                "UPDATE rooms SET key = ?, listen_key = ?, revision = revision + 1 WHERE id = ?",
                (room.key if listeners_only else _new_key(name), _new_key(name), room.id),
            )
            return self.named(name)

    def _select(self, clause: str, *parameters: str) -> list[RoomEntry]:
        rows = self._store.query(f"SELECT {_COLUMNS} FROM rooms {clause}", *parameters)
        return [RoomEntry(*row) for row in rows]


def _new_key(room: str) -> str:
    """Starts with the room's name, by which a proxy routes all of its keys to one server."""
    return f"{room}-{secrets.token_hex(16)}"
