"""A room's loops in the store: each a name, and a history that nothing but `erase` shortens."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Literal, NamedTuple

import msgspec

from looper.audio import MAX_DURATION_S
from looper.errors import LooperError
from looper.room.archive import Archive
from looper.room.arrangement import Arrangement, Layer
from looper.room.errors import TryLater
from looper.room.limits import MAX_LOOPS, MAX_NAMES
from looper.room.names import free_name, loop_name
from looper.room.store import Store
from looper.room.take import Take, TakeInfo

Operation = Literal["undo", "redo", "delete", "halve", "double"]

_decode = msgspec.json.Decoder(Arrangement | None).decode


class Loop(NamedTuple):
    """`arrangement` is None for a deleted loop. `undo` and `redo` are versions."""

    id: int
    name: str
    version: int
    undo: int | None
    redo: int | None
    arrangement: Arrangement | None


class Placement(NamedTuple):
    """Where a new take goes. `base` is the version that its singer meant to replace, 0 for none."""

    name: str
    overdub: bool = False
    start_cycle: int | None = None
    base: int | None = None
    may_replace: bool = True

    def arrange(self, take: TakeInfo, current: Arrangement | None) -> Arrangement:
        if self.overdub and current:
            return current.overdubbed(take.id, take.cycles, self.start_cycle)
        return Arrangement.of(take.id, take.cycles, self.start_cycle)

    def collides_with(self, loop: Loop | None) -> bool:
        """Whether it would replace something that its singer has not heard."""
        if self.overdub or loop is None or loop.arrangement is None:
            return False
        return not self.may_replace or self.base not in (None, loop.version)


class Receipt(NamedTuple):
    name: str
    take: str
    cycles: float


class Loops:
    def __init__(self, store: Store, room: int, quota_mb: float = math.inf) -> None:
        self._store = store
        self._room = room
        self.archive = Archive(store, room, quota_mb)

    def all(self) -> dict[str, Loop]:
        """By name, deleted ones included."""
        rows = self._store.query(
            "SELECT l.id, name, version, v.parent,"
            " (SELECT max(id) FROM versions WHERE loop = l.id AND parent = version), arrangement"
            " FROM loops l JOIN versions v ON v.id = version WHERE room = ? ORDER BY name",
            self._room,
        )
        return {row[1]: Loop._make((*row[:-1], _decode(row[-1]))) for row in rows}

    def names(self) -> list[str]:
        """Of the loops that are not deleted."""
        return [name for name, loop in self.all().items() if loop.arrangement]

    def get(self, name: str) -> Loop:
        if loop := self.all().get(loop_name(name)):
            return loop
        raise LooperError(f"there is no loop called {name!r}")

    def arrangement(self, name: str) -> Arrangement:
        if arrangement := self.get(name).arrangement:
            return arrangement
        raise LooperError(f"the loop {name!r} was deleted; undo brings it back")

    def receipt(self, token: str, recording: bytes | None) -> Receipt | None:
        """If this recording was stored under this token before."""
        return self._receipt(_digest(token, recording))

    def add(
        self, take: Take, recording: bytes | None, place: Placement, token: str | None = None
    ) -> Receipt:
        """Store a take, unless its recording was stored under the same token before."""
        name, digest = loop_name(place.name), token and _digest(token, recording)
        with self._change() as db:
            if digest and (receipt := self._receipt(digest)):
                return receipt
            loops = self.all()
            if place.collides_with(loops.get(name)):
                name = free_name(name, loops)
            current = loops[name].arrangement if name in loops else None
            if name not in loops:
                if len(loops) >= MAX_NAMES:
                    raise TryLater(
                        f"a room remembers {MAX_NAMES} loops: erase some with `samuel rm --forever`"
                    )
                db.execute("INSERT INTO loops (room, name) VALUES (?, ?)", (self._room, name))
            self.archive.add(take, recording)
            self._push(name, place.arrange(take.info, current))
            receipt = Receipt(name, take.info.id, take.info.cycles)
            if digest:
                sql = "INSERT INTO receipts VALUES (?, ?, ?, ?, ?)"
                db.execute(sql, (self._room, digest, *receipt))
            return receipt

    def edit(self, name: str, operation: Operation) -> None:
        with self._change():
            loop = self.get(name)
            if operation == "undo" or operation == "redo":
                if (version := loop.undo if operation == "undo" else loop.redo) is None:
                    raise LooperError(f"there is nothing to {operation} on {loop.name!r}")
                self._move(loop.name, version)
                return
            now = self.arrangement(name)
            factor = {"delete": None, "halve": 0.5, "double": 2}[operation]
            self._push(loop.name, now.resized(now.cycles * factor) if factor else None)

    def rename(self, name: str, to: str) -> None:
        """A deleted loop that has the new name moves aside, and keeps its history."""
        with self._change() as db:
            loop, to, loops = self.get(name), loop_name(to), self.all()
            sql = "UPDATE loops SET name = ? WHERE id = ?"
            if (other := loops.get(to)) and other != loop:
                if other.arrangement:
                    raise LooperError(f"there is already a loop called {to!r}")
                db.execute(sql, (free_name(to, loops), other.id))
            db.execute(sql, (to, loop.id))

    def swap_takes(self, name: str, analyses: Mapping[str, Take]) -> None:
        """Play new analyses of some takes in their place."""
        with self._change():
            now = self.arrangement(name)
            for old, take in analyses.items():
                self.archive.add_analysis(take, of=old)
            ids = {old: take.info.id for old, take in analyses.items()}
            layers = tuple(Layer(ids.get(x.take, x.take), x.cuts) for x in now.layers)
            self._push(loop_name(name), Arrangement(now.cycles, now.offset, layers))

    def erase(self, name: str) -> None:
        """Remove a loop with its history and its recordings, for good."""
        with self._change() as db:
            db.execute("DELETE FROM loops WHERE id = ?", (self.get(name).id,))
            rows = db.execute(
                "SELECT arrangement FROM versions JOIN loops l ON l.id = loop WHERE room = ?",
                (self._room,),
            )
            kept = (_decode(text) for (text,) in rows.fetchall())
            self.archive.keep_only({take for each in kept if each for take in each.takes})

    def _receipt(self, digest: bytes) -> Receipt | None:
        sql = "SELECT name, take, cycles FROM receipts WHERE room = ? AND digest = ?"
        return next(map(Receipt._make, self._store.query(sql, self._room, digest)), None)

    @contextmanager
    def _change(self) -> Iterator[Connection]:
        with self._store.transaction(write=True) as db:
            yield db
            if len(self.names()) > MAX_LOOPS:
                raise TryLater(f"a room may have {MAX_LOOPS} loops: delete one first")
            db.execute("UPDATE rooms SET revision = revision + 1 WHERE id = ?", (self._room,))

    def _push(self, name: str, arrangement: Arrangement | None) -> None:
        """A loop's first version follows an empty one, so that its first take can be undone."""
        if arrangement:
            self._check_length(arrangement)
        [(loop, parent)] = self._store.query(
            "SELECT id, version FROM loops WHERE room = ? AND name = ?", self._room, name
        )
        with self._store.transaction(write=True) as db:
            for each in (None, arrangement) if parent is None else (arrangement,):
                parent = db.execute(
                    "INSERT INTO versions (loop, parent, arrangement) VALUES (?, ?, ?)",
                    (loop, parent, msgspec.json.encode(each).decode()),
                ).lastrowid
        self._move(name, parent)

    def _move(self, name: str, version: int) -> None:
        sql = "UPDATE loops SET version = ? WHERE room = ? AND name = ?"
        self._store.query(sql, version, self._room, name)

    def _check_length(self, arrangement: Arrangement) -> None:
        infos = map(self.archive.info, arrangement.takes)
        if math.floor(max(x.duration_s(arrangement.cycles) for x in infos)) > MAX_DURATION_S:
            raise LooperError(f"a loop may last {MAX_DURATION_S // 60} minutes")


def _digest(token: str, recording: bytes | None) -> bytes:
    return hashlib.sha256(token.encode() + hashlib.sha256(recording or b"").digest()).digest()
