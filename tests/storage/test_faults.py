import asyncio
import socket
import sqlite3
from contextlib import closing

import pytest
from redis.asyncio import Redis

from adapters.storage.redis import RedisStore
from adapters.storage.sqlite import SqliteStore
from bot.store import Key, StoreError

KEY = Key("user:local:u1", "pantry")


async def test_an_unreachable_redis_names_the_setting_and_not_the_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match="PANTRYBOT_REDIS_URL") as failure:
            await RedisStore.open(f"redis://:hunter2@127.0.0.1:{unheard.getsockname()[1]}")
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("url", ["just words", "redis://127.0.0.1:port", "unix:///none?colour=red"])
async def test_a_malformed_redis_address_is_shown_the_right_form(url):
    with pytest.raises(StoreError, match="must look like"):
        await RedisStore.open(url)


async def test_redis_carries_on_after_losing_its_connections_and_scripts(redis_url):
    store = await RedisStore.open(redis_url)
    await store.swap(KEY, None, b"a")
    async with Redis.from_url(redis_url) as admin:
        await admin.script_flush()
        await admin.client_kill_filter(_type="normal")
        assert await store.swap(KEY, b"a", b"b")
        await admin.client_kill_filter(_type="normal")
        assert await store.read([KEY]) == [b"b"]
    await store.close()


async def test_a_damaged_sqlite_file_is_refused_and_left_alone(tmp_path):
    path, junk = tmp_path / "state.sqlite3", b"not a database " * 100
    path.write_bytes(junk)
    with pytest.raises(StoreError, match="backup"):
        await SqliteStore.open(path)
    assert path.read_bytes() == junk


async def test_sqlite_tables_of_a_newer_version_are_refused_and_left_alone(tmp_path):
    path = tmp_path / "state.sqlite3"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 1")
    written = path.read_bytes()
    with pytest.raises(StoreError, match="newer pantrybot"):
        await SqliteStore.open(path)
    assert path.read_bytes() == written


async def test_a_write_that_fails_or_is_cancelled_spoils_none_made_with_it(store):
    unstorable, dropped = Key("\ud800", "a"), Key("dropped", "a")
    writes = [asyncio.create_task(store.swap(k, None, b"a")) for k in (dropped, unstorable, KEY)]
    await asyncio.sleep(0)
    writes[0].cancel()
    _, failure, success = await asyncio.gather(*writes, return_exceptions=True)
    assert isinstance(failure, UnicodeError) and success is True
    assert await store.read([KEY]) == [b"a"]


async def test_only_its_owner_can_read_the_sqlite_file(store, tmp_path):
    await store.swap(KEY, None, b"a")
    files = [tmp_path / "state.sqlite3", tmp_path / "state.sqlite3-wal"]
    assert [file.stat().st_mode & 0o077 for file in files] == [0, 0]
