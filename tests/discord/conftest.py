import pytest

from tests.doubles.discord import simulated_discord
from tests.doubles.tapped import Tapped, errors_in, warm_bot


@pytest.fixture(autouse=True)
def _nothing_crashed(caplog):
    yield
    assert not errors_in(caplog)


@pytest.fixture
def start_bot(store, library):
    async def start(public=True):
        return Tapped(await warm_bot(store, library, public=public))

    return start


@pytest.fixture
async def discord(start_bot):
    async with simulated_discord(start_bot) as simulated:
        yield simulated


@pytest.fixture
def ann(discord):
    return discord.person("ann")
