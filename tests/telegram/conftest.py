import time
from types import SimpleNamespace

import pytest

from tests.doubles.tapped import Tapped, errors_in, warm_bot
from tests.doubles.telegram import simulated_telegram


@pytest.fixture(autouse=True)
def expected_errors(caplog):
    """Words of each error that the test means to cause. Any other fails it."""
    expected = []
    yield expected
    assert not [line for line in errors_in(caplog) if not any(words in line for words in expected)]


@pytest.fixture
def clock():
    return SimpleNamespace(ahead=0)


@pytest.fixture
def start_bot(store, library, clock):
    async def start(public=True, per_minute=0):
        options = {"public": public, "messages_per_minute": per_minute}
        return Tapped(await warm_bot(store, library, lambda: time.time() + clock.ahead, **options))

    return start


@pytest.fixture
async def telegram(start_bot):
    async with simulated_telegram(start_bot) as simulated:
        yield simulated


@pytest.fixture
def api(telegram):
    return telegram.api


@pytest.fixture
def ann(telegram):
    return telegram.person("ann")
