"""/healthz and /metrics."""

import asyncio
import json
from contextlib import AsyncExitStack

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from adapters import monitoring
from adapters.cli.run import start_monitoring
from adapters.errors import StartError
from adapters.settings import Address, Settings
from adapters.storage.redis import RedisStore
from bot.messages import Incoming, Said, User
from bot.store import StoreError
from tests.doubles.redis_servers import lasting_port, redis_servers
from tests.doubles.tapped import warm_bot
from tests.doubles.telegram import simulated_telegram


@pytest.fixture
def address():
    return Address("127.0.0.1", lasting_port())


async def get(address, path):
    async with aiohttp.request("GET", f"http://{address}{path}") as response:
        return response.status, await response.text()


async def test_metrics_count_events_and_hold_nothing_of_the_sender(address, store, library):
    async def count():
        _, text = await get(address, "/metrics")
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        ours = {"platform": "telegram", "kind": "said"}
        return sum(s.value for s in samples if s.name.endswith("_count") and s.labels == ours)

    start = simulated_telegram(lambda: warm_bot(store, library))
    async with monitoring.serving(address, store), start as telegram:
        before, ann = await count(), telegram.person("Annabel")
        await ann.says("I have saffron")
        assert await count() == before + 1
        _, text = await get(address, "/metrics")
        assert not any(private in text for private in (ann.id, "Annabel", "saffron"))
        status, states = await get(address, "/healthz")
        assert (status, json.loads(states)["telegram"]) == (200, "up")
        assert (await get(address, "/other"))[0] == 404


async def test_health_fails_while_the_store_refuses_writes_or_is_down(address, tmp_path, library):
    async def is_healthy():
        return (await get(address, "/healthz"))[0] == 200

    async with redis_servers(tmp_path) as [server]:
        store = await RedisStore.open(server.url)
        bot = await warm_bot(store, library)
        async with monitoring.serving(address, store):
            await server.ask("CONFIG", "SET", "maxmemory", 1)
            with pytest.raises(StoreError):
                event = Incoming("1", User("telegram", "1"), None, Said("/list milk"))
                await monitoring.handle(bot, "telegram", event)
            assert not await is_healthy()
            server.kill()
            assert not await is_healthy()
            server.launch()
            async with asyncio.timeout(60):
                while not await is_healthy():  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
        await store.close()


async def test_a_taken_port_stops_the_start_only_if_it_was_asked_for(address, store, caplog):
    asked = Settings(_env_file=None, metrics_address=address)
    by_default = Settings.model_construct(set(), metrics_address=address)
    async with monitoring.serving(address, store), AsyncExitStack() as stack:
        await start_monitoring(store, by_default, stack)
        assert "Running without /healthz" in caplog.text
        with pytest.raises(StartError, match="PANTRYBOT_METRICS_ADDRESS"):
            await start_monitoring(store, asked, stack)
