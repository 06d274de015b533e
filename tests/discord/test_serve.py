"""serve(), over real sockets, against a loopback Discord."""

import asyncio
import json
import logging
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from discord import Intents, Permissions

from adapters.discord.client import Shards
from adapters.discord.runner import serve
from adapters.errors import StartError

IDENTIFY, RESUME = 2, 6
TOKEN = "made-up.bot.token"
INTERACTION_TOKEN = "made-up-interaction-token"


def account(number, name):
    return {"id": str(number), "username": name, "discriminator": "0", "avatar": None}


ME, ANN = account(1, "pantry") | {"bot": True}, account(2, "ann")
DM = {"id": "3", "type": 1, "recipients": [ANN]}


def message(author, content):
    fields = {"id": "4", "channel_id": "3", "type": 0, "mentions": []}
    return fields | {"author": author, "content": content}


class Loopback:
    def __init__(self):
        self.outages, self.close_code, self.identifies_left = 0, None, 1000
        self.identifies, self.sent = [], asyncio.Queue()
        self.socket, self.resumed = None, asyncio.Event()
        app = web.Application()
        app.router.add_get("/gateway", self._gateway)
        app.router.add_route("*", "/api/{path:.*}", self._api)
        self.server = TestServer(app, host="127.0.0.1")

    async def emit(self, kind, data):
        await self.socket.send_json({"op": 0, "s": 1, "t": kind, "d": data})

    async def _gateway(self, request):
        self.socket = socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45000}})
        async for frame in socket:
            received = frame.json()
            if received["op"] == RESUME:
                self.resumed.set()
            if received["op"] != IDENTIFY:
                continue
            self.identifies.append(received["d"])
            if self.close_code:
                await socket.close(code=self.close_code)
                break
            session = {"session_id": "s", "resume_gateway_url": self._gateway_url()}
            ready = {"user": ME, "guilds": [], "shard": received["d"]["shard"], **session}
            await self.emit("READY", ready)
        return socket

    def _gateway_url(self):
        return str(self.server.make_url("/gateway").with_scheme("ws"))

    async def _api(self, request):
        path = request.match_info["path"]
        if self.outages:
            self.outages -= 1
            return _json({"message": "Unavailable"}, 503)
        if path.startswith("interactions/"):
            self.sent.put_nowait(await request.json())
            return _json({"message": f"Nothing at {path}", "code": 10062}, 404)
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized"}, 401)
        if path == "channels/3/messages":
            self.sent.put_nowait(await request.json())
        return _json(self._resources()[path])

    def _resources(self):
        application = {"id": "1", "name": "pantry", "description": "", "icon": None, "owner": ANN}
        application |= {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""}
        allowance = {"remaining": self.identifies_left, "reset_after": 3_600_000}
        gateway = {"url": self._gateway_url(), "shards": 1, "session_start_limit": allowance}
        return {
            "users/@me": ME,
            "oauth2/applications/@me": application,
            "applications/1/commands": [],
            "gateway/bot": gateway,
            "users/@me/channels": DM,
            "channels/3/messages": message(ME, ""),
        }


def _json(body, status=200):
    return web.Response(
        body=json.dumps(body).encode(), status=status, content_type="application/json"
    )


class Run:
    def __init__(self, bot, loopback):
        self.bot, self.loopback = bot, loopback
        self.stop, self.announced = asyncio.Event(), asyncio.Queue()
        self.task = None

    def start(self, token=TOKEN, **options):
        url = str(self.loopback.server.make_url("/api"))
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
    return asyncio.wait_for(awaitable, 10)


async def logged(caplog, words):
    async with asyncio.timeout(10):
        while words not in caplog.text:  # noqa: ASYNC110
            await asyncio.sleep(0.005)


@pytest.fixture
async def run(start_bot):
    loopback, bot = Loopback(), await start_bot(public=False)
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
    await run.loopback.emit("MESSAGE_CREATE", message(ANN, line[line.index("/start") :]))
    await soon(run.task)
    assert run.loopback.sent.get_nowait()["embeds"]
    assert await run.bot.claim_code("discord") is None
    assert run.loopback.socket.close_code == 1000


async def test_a_dropped_connection_is_resumed_without_a_new_identify(run):
    await run.connect()
    await run.loopback.socket.close(code=4000)
    await soon(run.loopback.resumed.wait())
    await run.loopback.emit("MESSAGE_CREATE", message(ANN, "hello"))
    assert (await soon(run.loopback.sent.get()))["embeds"]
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
    command = {"id": "6", "name": "add", "options": [{"name": "text", "value": "saffron"}]}
    interaction = {"id": "5", "application_id": "1", "type": 2, "version": 1, "data": command}
    interaction |= {"token": INTERACTION_TOKEN, "attachment_size_limit": 1}
    await run.loopback.emit("INTERACTION_CREATE", interaction | {"user": ANN, "channel": DM})
    await soon(run.loopback.sent.get())
    await run.end()
    assert "code 10062" in caplog.text
    assert not re.search(f"{TOKEN}|{INTERACTION_TOKEN}|saffron", caplog.text)
