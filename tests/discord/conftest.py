import pytest

from bot.core import Bot, Options
from tests.doubles.discord import simulated_discord
from tests.doubles.tapped import Tapped, errors_in


@pytest.fixture(autouse=True)
def _nothing_crashed(caplog):
    yield
    assert not errors_in(caplog)


@pytest.fixture
def start_bot(store, library):
    async def start(public=True):
        return Tapped(await Bot.start(store, library, Options(public, messages_per_minute=0)))

    return start


@pytest.fixture
async def discord(start_bot):
    async with simulated_discord(start_bot) as simulated:
        yield simulated


@pytest.fixture
def ann(discord):
    return discord.person("ann")
