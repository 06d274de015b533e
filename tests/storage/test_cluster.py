import asyncio

import pytest

from adapters.storage.redis import RedisStore
from bot.store import Key, StoreError
from tests.doubles.redis_servers import redis_servers


async def test_a_cluster_is_found_from_one_node_and_outlives_a_restart(tmp_path):
    keys = [Key(f"user:local:{n}", "kitchen") for n in range(200)]
    values = [key.owner.encode() for key in keys]
    async with redis_servers(tmp_path, 3) as servers:
        with pytest.raises(StoreError, match="URL in /0"):
            await RedisStore.open(servers[0].url.replace("/0", "/1"))
        store = await RedisStore.open(servers[0].url)
        assert all(
            await asyncio.gather(*map(store.swap, keys, [None] * len(keys), values, strict=True))
        )
        assert all([await server.ask("DBSIZE") for server in servers])
        assert sorted([key async for key in store.keys()]) == sorted(keys)  # noqa: SIM118
        await store.set_timer("local", "weekly", 10)
        assert await store.claim_timers("local", 10, 70.5, 9) == ["weekly"]
        await store.end_timer("local", "weekly", 70.5)

        servers[0].kill()
        with pytest.raises(StoreError):
            await store.read(keys)
        servers[0].launch()
        await servers[0].ask("CLUSTER INFO", until=lambda info: info["cluster_state"] == "ok")
        assert await store.read(keys) == values
        assert await store.claim_timers("local", 99, 999, 9) == []
        await store.close()
