"""State in one SQLite file. A write is on disk before it is acknowledged."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock

from bot.store import Key, StoreError

STATE_FILE = "state.sqlite3"
# The version of the tables, kept in SQLite's `user_version`.
_LAYOUT = 0

# On macOS only `fullfsync` reaches the disk. The size limit shrinks the log after a large write.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA journal_size_limit = 8388608;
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
_PUT = """
INSERT INTO documents VALUES (?, ?, ?, ?)
ON CONFLICT (owner, name) DO UPDATE SET value = excluded.value, expires = excluded.expires
"""
_BUSY_SECONDS = 10


def has_newer_tables(db: sqlite3.Connection) -> bool:
    return int(db.execute("PRAGMA user_version").fetchone()[0]) > _LAYOUT


class _Job(NamedTuple):
    work: Callable[[], Any]
    result: asyncio.Future[Any]


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._db: sqlite3.Connection
        self._reads: list[_Job] = []
        self._writes: list[_Job] = []
        self._working: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, path: Path) -> Self:
        store = cls(path)
        await store._run(store._connect)
        return store

    def _connect(self) -> None:
        self._path.touch(0o600)
        self._db = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
        # Of two processes that turn a new file to WAL at once, SQLite fails one without waiting.
        with FileLock(f"{self._path}.lock"):
            if has_newer_tables(self._db):
                self._db.close()
                raise StoreError(f"A newer pantrybot wrote {self._path}. Upgrade this one.")
            self._db.executescript(_SCHEMA)

    async def _run[T](self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except (sqlite3.Error, OSError) as error:
            is_damage = type(error) is sqlite3.DatabaseError
            fix = "Restore it from a backup" if is_damage else "Check permissions and free space"
            raise StoreError(f"Cannot use {self._path}: {error}. {fix}.") from error

    async def _submit[T](self, queue: list[_Job], work: Callable[[], T]) -> T:
        """All that waits shares one trip to the thread, and one wait for the disk."""
        result: asyncio.Future[T] = asyncio.Future()
        queue.append(_Job(work, result))
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work_off())
        return await result

    async def _work_off(self) -> None:
        while self._reads or self._writes:
            for queue, begin in ((self._reads, "BEGIN"), (self._writes, "BEGIN IMMEDIATE")):
                jobs = [job for job in queue if not job.result.cancelled()]
                queue.clear()
                if jobs:
                    await self._settle(jobs, begin)

    async def _settle(self, jobs: list[_Job], begin: str) -> None:
        def transaction() -> list[Any]:
            with self._db:
                self._db.execute(begin)
                if begin != "BEGIN":
                    self._db.execute("DELETE FROM documents WHERE expires <= ?", (time.time(),))
                return [job.work() for job in jobs]

        try:
            results = await self._run(transaction)
        except Exception as error:
            # A full disk or a lock fails all alike. Anything else may be one job's own fault.
            is_shared = len(jobs) == 1 or isinstance(error.__cause__, sqlite3.OperationalError)
            for job in jobs:
                if not is_shared:
                    await self._settle([job], begin)
                elif not job.result.cancelled():
                    job.result.set_exception(error)
        else:
            for job, result in zip(jobs, results, strict=True):
                if not job.result.cancelled():
                    job.result.set_result(result)

    async def _change(self, sql: str, *values: object) -> None:
        await self._submit(self._writes, lambda: self._db.execute(sql, values).rowcount)

    def _value(self, key: Key) -> bytes | None:
        sql = f"SELECT value FROM documents WHERE owner = ? AND name = ? AND {_LIVE}"
        row = self._db.execute(sql, (*key, time.time())).fetchone()
        return bytes(row[0]) if row else None

    async def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        return await self._submit(self._reads, lambda: [self._value(key) for key in keys])

    async def swap(
        self, key: Key, old: bytes | None, new: bytes | None, seconds: float | None = None
    ) -> bool:
        def swap() -> bool:
            if self._value(key) != old:
                return False
            if new is None:
                self._db.execute("DELETE FROM documents WHERE owner = ? AND name = ?", key)
            else:
                row = (*key, new, time.time() + seconds if seconds else None)
                self._db.execute(_PUT, row)
            return True

        return await self._submit(self._writes, swap)

    async def keys(self) -> AsyncIterator[Key]:
        sql = f"SELECT owner, name FROM documents WHERE {_LIVE}"
        for row in await self._run(lambda: self._db.execute(sql, (time.time(),)).fetchall()):
            yield Key(*row)

    async def set_timer(self, queue: str, name: str, due: float | None) -> None:
        if due is None:
            await self._change("DELETE FROM timers WHERE queue = ? AND name = ?", queue, name)
        else:
            await self._change("REPLACE INTO timers VALUES (?, ?, ?)", queue, name, due)

    async def claim_timers(self, queue: str, now: float, until: float, limit: int) -> list[str]:
        select = "SELECT name FROM timers WHERE queue = ? AND due <= ? ORDER BY due, name LIMIT ?"
        move = "UPDATE timers SET due = ? WHERE queue = ? AND name = ?"

        def claim() -> list[str]:
            names = [name for (name,) in self._db.execute(select, (queue, now, limit))]
            self._db.executemany(move, [(until, queue, name) for name in names])
            return names

        return await self._submit(self._writes, claim)

    async def end_timer(self, queue: str, name: str, until: float) -> None:
        sql = "DELETE FROM timers WHERE queue = ? AND name = ? AND due = ?"
        await self._change(sql, queue, name, until)

    async def close(self) -> None:
        if self._working:
            await self._working
        await self._run(self._db.close)
        self._thread.shutdown()
