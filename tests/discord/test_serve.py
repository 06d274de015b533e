"""serve(), over real sockets, against a loopback Discord."""

import asyncio
import logging
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from discord import Intents, Permissions

from adapters.discord.runner import serve
from adapters.errors import StartError
from adapters.settings import Shards
from tests.doubles.discord_api import TOKEN, DiscordApi, account

ANN = account(2, "ann")


class Run:
    def __init__(self, bot, loopback):
        self.bot, self.loopback = bot, loopback
        self.stop, self.announced = asyncio.Event(), asyncio.Queue()
        self.task = None

    def start(self, token=TOKEN, **options):
        url = self.loopback.url
        serving = serve(self.bot, token, self.stop, self.announced.put_nowait, url, **options)
        self.task = asyncio.create_task(serving)
        return self.task

    async def connect(self, **options):
        self.start(**options)
        return await soon(self.announced.get())

    async def end(self):
        self.stop.set()
        await soon(self.task)


def soon(awaitable):
    return asyncio.wait_for(awaitable, 60)


async def logged(caplog, words):
    async with asyncio.timeout(60):
        while words not in caplog.text:  # noqa: ASYNC110
            await asyncio.sleep(0.005)


@pytest.fixture
async def run(start_bot):
    loopback, bot = DiscordApi(), await start_bot(public=False)
    async with loopback.server:
        running = Run(bot, loopback)
        yield running
        running.task.cancel()
        await asyncio.wait([running.task])
    await bot.close()


@pytest.mark.parametrize("token", ["wrong.token", "two\nlines", "“quoted”", " "])
async def test_a_rejected_token_names_the_fix(run, token):
    with pytest.raises(StartError, match=r"\A.*Reset Token.*PANTRYBOT_DISCORD_TOKEN\.\Z"):
        await soon(run.start(token))


async def test_a_token_that_the_gateway_rejects_is_not_tried_again(run):
    run.loopback.close_code = 4004
    with pytest.raises(StartError):
        await soon(run.start())
    assert len(run.loopback.identifies) == 1


async def test_too_few_shards_are_named_and_not_tried_again(run):
    run.loopback.close_code = 4011
    with pytest.raises(StartError, match="PANTRYBOT_DISCORD_SHARDS"):
        await soon(run.start(shards=Shards(1, range(1))))
    assert len(run.loopback.identifies) == 1


async def test_the_announcement_has_the_claim_code_and_an_invite_with_least_permissions(run):
    line = await run.connect()
    assert line.endswith(f"/start {await run.bot.claim_code('discord')}")
    query = parse_qs(urlsplit(re.search(r"https://\S+", line)[0]).query)
    assert query["scope"] == ["bot applications.commands"]
    assert {name for name, on in Permissions(int(query["permissions"][0])) if on} == {
        "read_messages",
        "send_messages",
        "send_messages_in_threads",
        "embed_links",
        "attach_files",
    }
    await run.end()


async def test_it_identifies_as_its_shard_and_asks_for_no_privileged_intent(run):
    await run.connect(shards=Shards(4, range(2, 3)))
    [identify] = run.loopback.identifies
    assert identify["shard"] == [2, 4]
    assert identify["intents"] & ~Intents.default().value == 0
    await run.end()


async def test_a_stop_waits_for_the_reply_in_hand(run):
    async def stop_meanwhile():
        run.stop.set()
        await asyncio.sleep(0.05)

    line = await run.connect()
    run.bot.delays = [stop_meanwhile]
    await run.loopback.say(ANN, line[line.index("/start") :])
    await soon(run.task)
    assert run.loopback.sent.get_nowait().text
    assert await run.bot.claim_code("discord") is None
    assert run.loopback.socket.close_code == 1000


async def test_a_dropped_connection_is_resumed_without_a_new_identify(run):
    await run.connect()
    await run.loopback.socket.close(code=4000)
    await soon(run.loopback.resumed.wait())
    await run.loopback.say(ANN, "hello")
    assert (await soon(run.loopback.sent.get())).text
    assert len(run.loopback.identifies) == 1
    await run.end()


async def test_an_outage_at_the_start_is_one_line_and_is_retried(run, caplog):
    run.loopback.outages = 1
    assert "connected as pantry" in await run.connect()
    assert caplog.messages == ["Not connected to Discord (HTTP 503, code 0). Trying again in 1 s"]
    await run.end()


async def test_a_stop_ends_the_wait_for_an_unreachable_server(run, caplog):
    run.loopback.outages = 99
    run.start()
    await logged(caplog, "Trying again")
    await run.end()
    assert run.announced.empty()


async def test_it_holds_back_when_the_days_identifies_run_low(run, caplog):
    run.loopback.identifies_left = 2
    run.start()
    await logged(caplog, "Connecting in 3600 s")
    await run.end()
    assert run.loopback.identifies == []


async def test_no_token_and_no_message_text_is_logged(run, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.ERROR, "aiohttp.access")
    caplog.handler.setLevel(logging.DEBUG)
    await run.connect()
    run.loopback.faults.append(404)
    await run.loopback.run(ANN, "add", "saffron")
    await soon(run.loopback.sent.get())
    await run.end()
    assert "HTTP 404" in caplog.text
    assert not re.search(f"{TOKEN}|made-up-token|saffron", caplog.text)
