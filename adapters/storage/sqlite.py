"""State in one SQLite file. A write is on disk before it is acknowledged."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import FileLock

from bot.store import Key, StoreError

T = TypeVar("T")

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS documents (
    owner TEXT, name TEXT, value BLOB NOT NULL, expires REAL, PRIMARY KEY (owner, name)
);
CREATE INDEX IF NOT EXISTS expiring ON documents (expires) WHERE expires IS NOT NULL;
CREATE TABLE IF NOT EXISTS timers (
    queue TEXT, name TEXT, due REAL NOT NULL, PRIMARY KEY (queue, name)
);
CREATE INDEX IF NOT EXISTS by_due ON timers (queue, due);
"""
_LIVE = "(expires IS NULL OR expires > ?)"
_BUSY_SECONDS = 10


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._db: sqlite3.Connection

    @classmethod
    async def open(cls, path: Path) -> Self:
        store = cls(path)
        await store._run(store._connect)
        return store

    def _connect(self) -> None:
        self._path.touch(0o600)
        self._db = sqlite3.connect(self._path, _BUSY_SECONDS, isolation_level=None)
        # Of two processes that turn a new file to WAL at once, SQLite fails one without waiting.
        with FileLock(f"{self._path}.lock"):
            self._db.executescript(_SCHEMA)

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except (sqlite3.Error, OSError) as error:
            is_damage = type(error) is sqlite3.DatabaseError
            fix = "Restore it from a backup" if is_damage else "Check permissions and free space"
            raise StoreError(f"Cannot use {self._path}: {error}. {fix}.") from error

    async def _query(self, sql: str, *values: object) -> list[Any]:
        return await self._run(lambda: self._db.execute(sql, values).fetchall())

    def _value(self, key: Key) -> bytes | None:
        sql = f"SELECT value FROM documents WHERE owner = ? AND name = ? AND {_LIVE}"
        row = self._db.execute(sql, (*key, time.time())).fetchone()
        return bytes(row[0]) if row else None

    async def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        return await self._run(lambda: [self._value(key) for key in keys])

    async def swap(
        self, key: Key, old: bytes | None, new: bytes | None, seconds: float | None = None
    ) -> bool:
        def transaction() -> bool:
            now = time.time()
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                if self._value(key) != old:
                    return False
                self._db.execute("DELETE FROM documents WHERE expires <= ?", (now,))
                if new is None:
                    self._db.execute("DELETE FROM documents WHERE owner = ? AND name = ?", key)
                else:
                    row = (*key, new, now + seconds if seconds else None)
                    self._db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", row)
            return True

        return await self._run(transaction)

    async def keys(self) -> AsyncIterator[Key]:
        for row in await self._query(
            f"SELECT owner, name FROM documents WHERE {_LIVE}", time.time()
        ):
            yield Key(*row)

    async def set_timer(self, queue: str, name: str, due: float | None) -> None:
        if due is None:
            await self._query("DELETE FROM timers WHERE queue = ? AND name = ?", queue, name)
        else:
            await self._query("REPLACE INTO timers VALUES (?, ?, ?)", queue, name, due)

    async def claim_timers(self, queue: str, now: float, until: float, limit: int) -> list[str]:
        select = "SELECT name FROM timers WHERE queue = ? AND due <= ? ORDER BY due, name LIMIT ?"
        move = "UPDATE timers SET due = ? WHERE queue = ? AND name = ?"

        def transaction() -> list[str]:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                names = [name for (name,) in self._db.execute(select, (queue, now, limit))]
                self._db.executemany(move, [(until, queue, name) for name in names])
            return names

        return await self._run(transaction)

    async def end_timer(self, queue: str, name: str, until: float) -> None:
        sql = "DELETE FROM timers WHERE queue = ? AND name = ? AND due = ?"
        await self._query(sql, queue, name, until)

    async def close(self) -> None:
        await self._run(self._db.close)
        self._thread.shutdown()
