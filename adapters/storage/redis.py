"""State in Redis or a Redis Cluster. Every operation touches one key."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self
from urllib.parse import quote, unquote

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import (
    ReadOnlyError,
    RedisClusterException,
    RedisError,
    ResponseError,
)

from bot.store import Key, StoreError

_PREFIX = "pantrybot:"
_TIMEOUT_SECONDS = 5
_CONNECTIONS = 50

# No document is empty, so the empty string stands for no value.
_SWAP = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if ARGV[2] == '' then redis.call('DEL', KEYS[1])
elseif ARGV[3] == '0' then redis.call('SET', KEYS[1], ARGV[2])
else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
return 1
"""
_CLAIM = """
local names = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, ARGV[3])
for _, name in ipairs(names) do redis.call('ZADD', KEYS[1], ARGV[2], name) end
return names
"""
_END = """
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1])) == tonumber(ARGV[2]) then
  redis.call('ZREM', KEYS[1], ARGV[1])
end
"""


def _document_key(key: Key) -> str:
    # Quoting keeps a brace in someone's id from ending the hash tag.
    return f"{_PREFIX}{{{quote(key.owner, ':')}}}:{quote(key.name, ':')}"


def _timers_key(queue: str) -> str:
    return f"{_PREFIX}timers:{queue}"


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except (RedisError, RedisClusterException, OSError) as error:
        cause = str(error).rstrip(".")
        raise StoreError(
            f"Cannot use Redis ({cause}). Start it, or correct PANTRYBOT_REDIS_URL."
        ) from error


async def connect(url: str) -> Redis | RedisCluster:
    """Asks the server whether it is one node of a cluster."""
    options: dict[str, Any] = {
        "max_connections": _CONNECTIONS,
        "socket_timeout": _TIMEOUT_SECONDS,
        "socket_connect_timeout": _TIMEOUT_SECONDS,
        # Once, for a pooled connection that the server has since closed.
        "retry": Retry(NoBackoff(), 1),
    }
    try:
        # After a failover the old primary refuses writes, and a new connection finds the new one.
        pool = BlockingConnectionPool.from_url(url, retry_on_error=[ReadOnlyError], **options)
        # Refuses an option in the address that a connection does not have.
        pool.make_connection()  # type: ignore[no-untyped-call]
    except ValueError, TypeError:
        raise StoreError("PANTRYBOT_REDIS_URL must look like redis://host:6379/0.") from None
    client: Redis | RedisCluster = Redis.from_pool(pool)
    try:
        with _reporting():
            await client.ping()
            if await _is_cluster(client):
                await client.aclose()
                client = RedisCluster.from_url(url, require_full_coverage=False, **options)
                await client.initialize()
    except StoreError as error:
        await client.aclose()
        if "SELECT is not allowed" in str(error):
            raise StoreError(
                "A Redis Cluster has one database. End PANTRYBOT_REDIS_URL in /0."
            ) from None
        raise
    return client


async def _is_cluster(client: Redis | RedisCluster) -> bool:
    try:
        await client.execute_command("CLUSTER", "SLOTS")
    except ResponseError:
        return False
    return True


class RedisStore:
    def __init__(self, client: Redis | RedisCluster) -> None:
        self.client = client
        # A cluster's client raises an error where a pool would wait for a free connection.
        self._connections = asyncio.Semaphore(_CONNECTIONS)

    @classmethod
    async def open(cls, url: str) -> Self:
        return cls(await connect(url))

    async def _call(self, command: str, *arguments: str | bytes | float) -> Any:
        async with self._connections:
            with _reporting():
                return await self.client.execute_command(command, *arguments)

    async def _run(self, script: str, key: str, *arguments: str | bytes | float) -> Any:
        # Not EVALSHA: a cluster's client loads a script on every node, and fails if one is down.
        return await self._call("EVAL", script, 1, key, *arguments)

    async def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        if isinstance(self.client, RedisCluster):
            return [await self._call("GET", _document_key(key)) for key in keys]
        return list(await self._call("MGET", *map(_document_key, keys))) if keys else []

    async def swap(
        self, key: Key, old: bytes | None, new: bytes | None, seconds: float | None = None
    ) -> bool:
        arguments = old or b"", new or b"", math.ceil((seconds or 0) * 1000)
        return bool(await self._run(_SWAP, _document_key(key), *arguments))

    async def keys(self) -> AsyncIterator[Key]:
        # SCAN may return a key more than once.
        seen = set()
        with _reporting():
            async for raw in self.client.scan_iter(f"{_PREFIX}{{*", 1000):
                owner, _, name = raw.decode().removeprefix(f"{_PREFIX}{{").partition("}:")
                if raw not in seen:
                    seen.add(raw)
                    yield Key(unquote(owner), unquote(name))

    async def set_timer(self, queue: str, name: str, due: float | None) -> None:
        if due is None:
            await self._call("ZREM", _timers_key(queue), name)
        else:
            await self._call("ZADD", _timers_key(queue), due, name)

    async def claim_timers(self, queue: str, now: float, until: float, limit: int) -> list[str]:
        names = await self._run(_CLAIM, _timers_key(queue), now, until, limit)
        return [name.decode() for name in names]

    async def end_timer(self, queue: str, name: str, until: float) -> None:
        await self._run(_END, _timers_key(queue), name, until)

    async def close(self) -> None:
        await self.client.aclose()
