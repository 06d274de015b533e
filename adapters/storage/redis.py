"""State in Redis. Every operation touches one key, so it works on a cluster too."""

import math
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self
from urllib.parse import quote, unquote

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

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
    except (RedisError, OSError) as error:
        cause = str(error).rstrip(".")
        raise StoreError(
            f"Cannot use Redis ({cause}). Start it, or correct PANTRYBOT_REDIS_URL."
        ) from error


class RedisStore:
    def __init__(self, client: Redis) -> None:
        self._client = client
        self._swap, self._claim, self._end = map(client.register_script, (_SWAP, _CLAIM, _END))

    @classmethod
    async def open(cls, url: str) -> Self:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=_CONNECTIONS,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                # Once, for a pooled connection that the server has since closed.
                retry=Retry(NoBackoff(), 1),
            )
            # Refuses an option in the address that a connection does not have.
            pool.make_connection()  # type: ignore[no-untyped-call]
        except (ValueError, TypeError):
            raise StoreError("PANTRYBOT_REDIS_URL must look like redis://host:6379/0.") from None
        client = Redis.from_pool(pool)
        try:
            with _reporting():
                await client.ping()
        except StoreError:
            await client.aclose()
            raise
        return cls(client)

    async def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        with _reporting():
            pipeline = self._client.pipeline(transaction=False)
            for key in keys:
                pipeline.get(_document_key(key))
            values: list[bytes | None] = await pipeline.execute()
            return values

    async def swap(
        self, key: Key, old: bytes | None, new: bytes | None, seconds: float | None = None
    ) -> bool:
        arguments: list[Any] = [old or b"", new or b"", math.ceil((seconds or 0) * 1000)]
        with _reporting():
            return bool(await self._swap([_document_key(key)], arguments))

    async def keys(self) -> AsyncIterator[Key]:
        # SCAN may return a key more than once.
        seen = set()
        with _reporting():
            async for raw in self._client.scan_iter(f"{_PREFIX}{{*", 1000):
                owner, _, name = raw.decode().removeprefix(f"{_PREFIX}{{").partition("}:")
                if raw not in seen:
                    seen.add(raw)
                    yield Key(unquote(owner), unquote(name))

    async def set_timer(self, queue: str, name: str, due: float | None) -> None:
        with _reporting():
            if due is None:
                await self._client.zrem(_timers_key(queue), name)
            else:
                await self._client.zadd(_timers_key(queue), {name: due})

    async def claim_timers(self, queue: str, now: float, until: float, limit: int) -> list[str]:
        with _reporting():
            names = await self._claim([_timers_key(queue)], [now, until, limit])
        return [name.decode() for name in names]

    async def end_timer(self, queue: str, name: str, until: float) -> None:
        with _reporting():
            await self._end([_timers_key(queue)], [name, until])

    async def close(self) -> None:
        await self._client.aclose()
