import os
import shutil
import socket
import subprocess
import time

import pytest
import redis
from hypothesis import HealthCheck, settings

from adapters.storage.redis import RedisStore
from adapters.storage.sqlite import SqliteStore
from search.index.library import Library

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PANTRYBOT_")]:
        monkeypatch.delenv(name)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def _redis_server(tmp_path_factory):
    if not shutil.which("redis-server"):
        assert not os.environ.get("CI"), "CI must run the Redis tests"
        pytest.skip("redis-server is not installed, so the Redis tests are skipped")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    folder = tmp_path_factory.mktemp("redis")
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        for _ in range(500):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.01)
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()


@pytest.fixture
def redis_url(_redis_server):
    with redis.Redis.from_url(_redis_server) as client:
        client.flushall()
    return _redis_server


@pytest.fixture(params=["sqlite", "redis"])
def store_opener(request, tmp_path):
    if request.param == "sqlite":
        return lambda: SqliteStore.open(tmp_path / "state.sqlite3")
    url = request.getfixturevalue("redis_url")
    return lambda: RedisStore.open(url)


@pytest.fixture
async def open_store(store_opener):
    """Opens the same store again each time, as a restart or a replica would. Runs on both kinds."""
    opened = []

    async def open_again():
        opened.append(await store_opener())
        return opened[-1]

    yield open_again
    for store in opened:
        await store.close()


@pytest.fixture
async def store(tmp_path):
    opened = await SqliteStore.open(tmp_path / "state.sqlite3")
    yield opened
    await opened.close()


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The starter cookbook. Shared, so never change it."""
    return Library(tmp_path_factory.mktemp("starter"))


@pytest.fixture(scope="session")
def index(library):
    return library.open()


@pytest.fixture(scope="session")
def analyst(library):
    return library.analyst


@pytest.fixture(scope="session")
def lexicon(analyst):
    return analyst.lexicon
