"""A room's takes and their recordings, in the store."""

import json
from dataclasses import replace

import numpy as np

from looper.errors import LooperError
from looper.room.errors import TryLater
from looper.room.store import Store
from looper.room.take import Take, TakeInfo
from looper.tracks import COLUMN, NAMES, Tracks

_INFO = ("id", "cycles", "n_samples", "model", "author", "text")


class Archive:
    def __init__(self, store: Store, room: int, quota_mb: float) -> None:
        self._store = store
        self._room = room
        self._quota_mb = quota_mb

    def add(self, take: Take, recording: bytes | None) -> None:
        with self._store.transaction(write=True) as db:
            self.check_space(len(recording or b"") + take.tracks.values.nbytes)
            row = None
            if recording is not None:
                sql = "INSERT INTO recordings (room, audio) VALUES (?, ?)"
                row = db.execute(sql, (self._room, recording)).lastrowid
            self._insert(take, row)

    def add_analysis(self, take: Take, *, of: str) -> None:
        """A take that shares its recording with an older one."""
        with self._store.transaction(write=True):
            self._insert(take, *self._row("recording", of))

    def info(self, take: str) -> TakeInfo:
        return TakeInfo(**dict(zip(_INFO, self._row(", ".join(_INFO), take), strict=True)))

    def load(self, take: str) -> Take:
        """Tracks are found by name, and those that the take lacks are at rest."""
        info = self.info(take)
        vowels_s, names, blob = self._row("vowels_s, names, tracks", take)
        names = json.loads(names)
        values = np.frombuffer(blob, "<f4").reshape(-1, len(names))
        columns = {name: values[:, index] for index, name in enumerate(names) if name in COLUMN}
        tracks = Tracks.from_columns(columns, info.n_samples)
        return Take(info, replace(tracks, vowels_s=tuple(json.loads(vowels_s))))

    def recording(self, take: str) -> bytes | None:
        """The file as it came. A take that was generated has none."""
        return self._row("(SELECT audio FROM recordings WHERE id = recording)", take)[0]

    def keep_only(self, takes: set[str]) -> None:
        with self._store.transaction(write=True) as db:
            stored = db.execute("SELECT id FROM takes WHERE room = ?", (self._room,)).fetchall()
            db.executemany(
                "DELETE FROM takes WHERE id = ?", [row for row in stored if row[0] not in takes]
            )
            db.execute(
                "DELETE FROM recordings WHERE room = ?"
                " AND id NOT IN (SELECT recording FROM takes WHERE recording IS NOT NULL)",
                (self._room,),
            )

    def check_space(self, n_bytes: int) -> None:
        [(used,)] = self._store.query(
            "SELECT (SELECT total(length(audio)) FROM recordings WHERE room = ?)"
            " + (SELECT total(length(tracks)) FROM takes WHERE room = ?)",
            self._room,
            self._room,
        )
        if used + n_bytes > self._quota_mb * 2**20:
            raise TryLater(
                f"the room has used up its {self._quota_mb:g} MB of disk: "
                "free some with `samuel rm --forever`, or raise `samuel serve --quota`"
            )

    def _insert(self, take: Take, recording: int | None) -> None:
        row = {
            **{name: getattr(take.info, name) for name in _INFO},
            "room": self._room,
            "recording": recording,
            "vowels_s": json.dumps(take.tracks.vowels_s),
            "names": json.dumps(NAMES),
            "tracks": take.tracks.values.astype("<f4").tobytes(),
        }
        marks = ", ".join("?" * len(row))
        self._store.query(f"INSERT INTO takes ({', '.join(row)}) VALUES ({marks})", *row.values())

    def _row(self, columns: str, take: str) -> tuple:
        sql = f"SELECT {columns} FROM takes WHERE id = ? AND room = ?"
        if rows := self._store.query(sql, take, self._room):
            return rows[0]
        raise LooperError(f"there is no take {take!r} in this room")
