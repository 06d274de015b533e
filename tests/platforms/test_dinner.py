"""One group's evening, through the real library of each platform."""

import asyncio
import os
import re
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import pytest

from adapters.storage.redis import RedisStore
from adapters.telegram.timing import Timing
from tests.doubles.bot_api import bot_api
from tests.doubles.discord import simulated_discord
from tests.doubles.redis_servers import lasting_port
from tests.doubles.tapped import errors_in, warm_bot
from tests.doubles.telegram import Telegram, replica_of, simulated_telegram, until

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("simulated", [simulated_telegram, simulated_discord])
async def test_three_people_get_from_dinner_to_a_ticked_off_list(simulated, store, library, caplog):
    async with simulated(lambda: warm_bot(store, library)) as platform:
        ann, bob, cy = map(platform.person, ["ann", "bob", "cy"])
        kitchen = platform.kitchen
        await ann.says("I have rice, onion, saffron")
        await bob.says("I have chickpeas, tomatoes, chicken")
        await cy.runs("/diet vegetarian")

        [ballot] = await ann.runs("/dinner", kitchen)
        for person in (ann, bob, cy):
            await person.presses("I'm in", kitchen)
        [shown] = platform.messages(kitchen)
        assert "ann, bob and cy" in shown.text
        assert "chicken" not in shown.text.lower()
        number, dish = re.findall(r"(\d)\. (.+?)(?: · .*)?\n.*Needs", shown.text)[-1]
        await ann.presses(f"{number} 👍", kitchen)

        await platform.restart()
        await bob.presses(f"{number} 👍", kitchen)
        await cy.presses("Decide", kitchen)
        await bob.presses("I'll cook", kitchen)
        result = platform.messages(kitchen)[0]
        assert result.id == ballot.id
        assert all(words in result.text for words in (dish, "2 votes", "bob is cooking"))

        ticks = [b for b in (await cy.presses("Add to list", kitchen)).buttons if b[0] == "✓"]
        assert ticks
        for turn, tick in enumerate(ticks):
            await (ann, bob, cy)[turn % 3].presses(tick, kitchen)
        assert "list is empty" in platform.messages(kitchen)[-1].text
        pantry = await ann.runs("/pantry", kitchen)
        assert "household pantry" in pantry[0].text
        assert all(tick.removeprefix("✓ ") in pantry[0].text for tick in ticks)
        assert "vegetarian" not in platform.messages(kitchen).text.lower()
    assert not errors_in(caplog)


@asynccontextmanager
async def running(settings, folder):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "adapters.cli", "run"),
        cwd=folder,
        env=os.environ | settings | {"PYTHONPATH": str(ROOT)},
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_fifty_votes_through_two_processes_all_count(redis_url, library, index, tmp_path):
    # Or else the other process would compile the kernels for itself.
    index.warm_up()
    shared = {
        "PANTRYBOT_REDIS_URL": redis_url,
        "PANTRYBOT_DATA_DIR": str(library.folder.parent),
        "PANTRYBOT_PUBLIC": "true",
        "PANTRYBOT_METRICS_ADDRESS": "off",
    }
    async with bot_api() as api, AsyncExitStack() as stack:
        telegram = Telegram(api)
        kitchen, voters = telegram.kitchen, [telegram.person(f"p{n}") for n in range(50)]
        own = telegram.settings() | api.add_replica(lasting_port())
        other = await stack.enter_async_context(running(shared | own, tmp_path))
        store = await RedisStore.open(redis_url)
        stack.push_async_callback(store.close)
        await stack.enter_async_context(replica_of(api, await warm_bot(store, library), Timing()))
        await until(lambda: len(api.called("setMyCommands")) == 2, seconds=180)
        voters[0].send("/dinner", kitchen)
        vote = (await until(lambda: telegram.messages(kitchen))).button("1 👍")
        for voter in voters:
            voter.tap(*vote)
        await until(lambda: "50 votes" in telegram.messages(kitchen).text)
        await until(lambda: None not in api.answers.values())
        edits = api.called("editMessageText")
        other.terminate()
        assert await other.wait() == 0

    assert len(telegram.messages(kitchen)) == 1
    assert {url for url, status in api.webhook_answers if status == 200} == set(api.replicas)
    # However slow the machine, the two processes together earn one edit for each gap.
    seconds = edits[-1].at - api.called("sendMessage")[0].at
    assert len(edits) <= 1 + seconds / Timing().between_live_edits
    assert api.most_posts(kitchen.id, 60) <= 20
