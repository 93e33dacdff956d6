"""The SQLite file that holds every room. Several processes may use it at once."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from looper.errors import LooperError
from looper.room.errors import TryLater

FORMAT = 1
FILE_NAME = "samuel.sqlite"

# Blobs stand last in their rows, so that the other columns are read without them.
_SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE rooms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL UNIQUE,
    listen_key TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL DEFAULT 0  -- grows with every change to its loops or keys
);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    room INTEGER NOT NULL REFERENCES rooms,
    audio BLOB NOT NULL  -- the file as it came
);
CREATE TABLE takes (  -- never changed
    id TEXT PRIMARY KEY,
    room INTEGER NOT NULL REFERENCES rooms,
    recording INTEGER REFERENCES recordings,  -- null for the demo
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    cycles REAL NOT NULL,
    n_samples INTEGER NOT NULL,  -- at 44.1 kHz, with a frame every 512
    model TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT,  -- the words, where they are known
    vowels_s TEXT NOT NULL,  -- JSON: when each syllable's vowel sounds, where that is known
    names TEXT NOT NULL,  -- JSON: the columns of `tracks`
    tracks BLOB NOT NULL  -- float32, little-endian, a row per frame
);
CREATE INDEX takes_by_room ON takes (room);
CREATE TABLE loops (
    id INTEGER PRIMARY KEY,
    room INTEGER NOT NULL REFERENCES rooms,
    name TEXT NOT NULL,
    version INTEGER,  -- the one that plays
    UNIQUE (room, name)
);
CREATE TABLE versions (  -- never changed. Undo goes to the parent, redo to the newest child.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    loop INTEGER NOT NULL REFERENCES loops ON DELETE CASCADE,
    parent INTEGER,
    arrangement TEXT NOT NULL  -- JSON, which is null for a deleted loop
);
CREATE INDEX versions_by_loop ON versions (loop, parent);
CREATE TABLE receipts (  -- so that an upload that is sent again is stored once
    room INTEGER NOT NULL REFERENCES rooms,
    digest BLOB NOT NULL,  -- of its token and its recording
    name TEXT NOT NULL,
    take TEXT NOT NULL,
    cycles REAL NOT NULL,
    PRIMARY KEY (room, digest)
)
"""


class Store:
    """A write that has returned is on the disk. Any thread may call.

    It keeps SQLite's rollback journal, since a write-ahead log cannot be opened on a full disk.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._lock = threading.RLock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise LooperError(f"cannot write to the data folder {folder}: {cause}") from error
        with self._plain_errors():
            self._db = sqlite3.connect(
                self.path, timeout=30, isolation_level=None, check_same_thread=False
            )
        try:
            self._set_up()
        except LooperError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. One inside another is part of the outer one."""
        with self._lock, self._plain_errors():
            if self._db.in_transaction:
                yield self._db
                return
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._db:
                yield self._db

    def query(self, sql: str, *parameters: object) -> list[tuple]:
        with self.transaction() as db:
            return db.execute(sql, parameters).fetchall()

    def setting(self, name: str) -> str | None:
        rows = self.query("SELECT value FROM settings WHERE name = ?", name)
        return rows[0][0] if rows else None

    def remember(self, name: str, value: str) -> None:
        with self.transaction(write=True) as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def _set_up(self) -> None:
        with self._plain_errors():
            for pragma in ("foreign_keys = ON", "synchronous = EXTRA", "secure_delete = ON"):
                self._db.execute(f"PRAGMA {pragma}")
            if not self.path.stat().st_size:
                self._db.execute("PRAGMA auto_vacuum = FULL")
        if not self._format():
            with self.transaction(write=True) as db:
                if not self._format():
                    for statement in _SCHEMA.split(";"):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {FORMAT}")
        if (found := self._format()) != FORMAT:
            raise LooperError(
                f"{self.path} has format {found}, and this version reads format {FORMAT}: "
                "install a newer Samuel Looper"
            )

    def _format(self) -> int:
        return self.query("PRAGMA user_version")[0][0]

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            folder = self.path.parent
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_FULL:
                    raise TryLater("the disk is full, so nothing was saved") from error
                case sqlite3.SQLITE_IOERR:
                    raise TryLater("the disk failed or is full, so nothing was saved") from error
                case sqlite3.SQLITE_BUSY:
                    raise TryLater("another program has locked the store") from error
                case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                    raise LooperError(
                        f"cannot write to the data folder {folder}: it is read-only, or not yours"
                    ) from error
                case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                    raise LooperError(f"{self.path} is damaged, or is not a store") from error
            raise
