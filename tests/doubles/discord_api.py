"""Discord's gateway and REST API on the loopback interface, for a bot in any process.

It refuses a message that Discord is documented to refuse. discord.py in this folder has a fuller
Discord, for a bot in the same process.
"""

import asyncio
import itertools
import json
import re
from collections import defaultdict
from typing import NamedTuple

from aiohttp import web
from aiohttp.test_utils import TestServer

TOKEN = "made-up.bot.token"
_HEARTBEAT, _IDENTIFY, _RESUME, _HELLO, _HEARTBEAT_ACK = 1, 2, 6, 10, 11
_DEFERRALS = (5, 6)
_EPHEMERAL = 64
_HUNG_UP = 504


def account(number, name):
    return {"id": str(number), "username": name, "discriminator": "0", "avatar": None}


ME = account(1, "pantry") | {"bot": True}


def dm_with(user):
    """It has the person's own id."""
    return {"id": user["id"], "type": 1, "recipients": [user]}


def channel(number):
    return {"id": str(number), "type": 0, "name": "kitchen", "position": 0}


class Sent(NamedTuple):
    # The id of a channel, or of the person who alone sees it.
    audience: str
    body: dict
    files: bytes

    @property
    def text(self):
        return "\n".join(embed["description"] for embed in self.body.get("embeds", ()))

    @property
    def buttons(self):
        return [button for row in self.body.get("components", ()) for button in row["components"]]


class _Interaction(NamedTuple):
    user: str
    channel: str
    answer: asyncio.Future


class DiscordApi:
    def __init__(self):
        self.outages, self.close_code, self.identifies_left = 0, None, 1000
        # Each fails one message: with an HTTP status, or by hanging up after so many seconds.
        self.faults = []
        # Whether "thinking" counts as an interaction's answer. Some have no other.
        self.deferrals_answer = False
        self.identifies, self.rejected = [], []
        self.sent = asyncio.Queue()
        self.socket, self.connected, self.resumed = None, asyncio.Event(), asyncio.Event()
        self._ids, self._interactions, self._hidden = itertools.count(10**6), {}, set()
        self._awaited = defaultdict(list)
        app = web.Application(client_max_size=11 * 2**20)
        app.router.add_get("/gateway", self._gateway)
        app.router.add_route("*", "/api/{path:.*}", self._api)
        self.server = TestServer(app, host="127.0.0.1")

    def settings(self):
        return {"PANTRYBOT_DISCORD_TOKEN": TOKEN, "PANTRYBOT_DISCORD_API_URL": self.url}

    @property
    def url(self):
        return str(self.server.make_url("/api"))

    async def say(self, user, text):
        """In a direct message. Gives a future of the next message there."""
        self._awaited[user["id"]].append(answer := asyncio.Future())
        await self._emit("MESSAGE_CREATE", self._message(user, user["id"], text))
        return answer

    async def run(self, user, command, argument="", where=None):
        """Gives a future of the answer, which is None if the bot goes away first."""
        options = [{"name": "text", "type": 3, "value": argument}] * bool(argument)
        data = {"id": "6", "name": command, "options": options}
        return await self._interact(user, where, type=2, data=data)

    async def press(self, user, button_id, where=None):
        message = self._message(ME, (where or user)["id"])
        data = {"custom_id": button_id, "component_type": 2}
        return await self._interact(user, where, type=3, data=data, message=message)

    async def _interact(self, user, where, **fields):
        id, answer = str(next(self._ids)), asyncio.Future()
        self._interactions[id] = _Interaction(user["id"], (where or user)["id"], answer)
        fields |= {"id": id, "token": f"made-up-token-{id}", "application_id": "1"}
        fields |= {"version": 1, "attachment_size_limit": 1, "channel": where or dm_with(user)}
        member = {"user": user, "roles": [], "flags": 0}
        in_server = {"guild_id": "7", "member": member, "app_permissions": str(2**40 - 1)}
        await self._emit("INTERACTION_CREATE", fields | (in_server if where else {"user": user}))
        return answer

    def _message(self, author, channel_id, content=""):
        fields = {"id": str(next(self._ids)), "channel_id": channel_id, "type": 0, "mentions": []}
        return fields | {"author": author, "content": content}

    async def _emit(self, kind, data):
        try:
            await self.socket.send_json({"op": 0, "s": 1, "t": kind, "d": data})
        except ConnectionError:
            self._give_up()

    def _give_up(self):
        for interaction in self._interactions.values():
            _settle(interaction.answer, None)

    async def _gateway(self, request):
        self.socket = socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 45000}})
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    await self._on_frame(socket, frame.json())
        finally:
            if socket is self.socket:
                self.connected.clear()
                self._give_up()
        return socket

    async def _on_frame(self, socket, frame):
        if frame["op"] == _HEARTBEAT:
            await socket.send_json({"op": _HEARTBEAT_ACK})
        elif frame["op"] == _RESUME:
            self.resumed.set()
            self.connected.set()
        elif frame["op"] == _IDENTIFY:
            self.identifies.append(frame["d"])
            if self.close_code:
                await socket.close(code=self.close_code)
                return
            session = {"session_id": "s", "resume_gateway_url": self._gateway_url()}
            ready = {"user": ME, "guilds": [], "shard": frame["d"]["shard"], **session}
            await self._emit("READY", ready)
            self.connected.set()

    def _gateway_url(self):
        return str(self.server.make_url("/gateway").with_scheme("ws"))

    async def _api(self, request):
        path = request.match_info["path"]
        if self.outages:
            self.outages -= 1
            return _json({"message": "Unavailable"}, 503)
        if request.method == "DELETE":
            return web.Response(status=204)
        try:
            body, files = await _read(request)
        except ConnectionError:
            return web.Response(status=400)
        if token := re.search(r"made-up-token-(\d+)", path):
            if (failure := await self._fault(request)) is not None:
                if failure.status == _HUNG_UP:
                    _settle(self._interactions[token[1]].answer, None)
                return failure
            return self._respond(token[1], path, body, files)
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized"}, 401)
        if posted := re.match(r"channels/(\d+)/messages", path):
            if (failure := await self._fault(request)) is not None:
                return failure
            return self._accept(Sent(posted[1], body, files))
        if path == "users/@me/channels":
            return _json(dm_with(account(body["recipient_id"], "someone")))
        return _json(self._resources()[path])

    async def _fault(self, request):
        if not self.faults:
            return None
        fault = self.faults.pop(0)
        if isinstance(fault, float):
            await asyncio.sleep(fault)
            if request.transport:
                request.transport.abort()
            fault = _HUNG_UP
        return _json({"message": f"No {request.path}", "retry_after": 0.1, "code": 0}, fault)

    def _respond(self, id, path, body, files):
        asked, is_first = self._interactions[id], path.endswith("/callback")
        content = body.get("data") or {} if is_first else body
        is_hidden = content.get("flags", 0) & _EPHEMERAL
        if is_first and is_hidden:
            self._hidden.add(id)
        is_hidden = is_hidden or (path.endswith("@original") and id in self._hidden)
        sent = Sent(asked.user if is_hidden else asked.channel, content, files)
        if not (is_first and body["type"] in _DEFERRALS):
            response = self._accept(sent)
            _settle(asked.answer, sent)
            if not is_first or response.status != 200:
                return response
        elif self.deferrals_answer:
            _settle(asked.answer, sent)
        return _json({"interaction": {"id": id, "type": 2}})

    def _accept(self, sent):
        if fault := _fault_in(sent):
            self.rejected.append(fault)
            return _json({"message": "Invalid Form Body", "code": 50035}, 400)
        self.sent.put_nowait(sent)
        for answer in self._awaited.pop(sent.audience, ()):
            _settle(answer, sent)
        return _json(self._message(ME, sent.audience))

    def _resources(self):
        application = {"id": "1", "name": "pantry", "description": "", "icon": None, "owner": ME}
        application |= {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""}
        allowance = {"remaining": self.identifies_left, "reset_after": 3_600_000}
        gateway = {"url": self._gateway_url(), "shards": 1, "session_start_limit": allowance}
        return {
            "users/@me": ME,
            "oauth2/applications/@me": application,
            "applications/1/commands": [],
            "gateway/bot": gateway,
        }


def _fault_in(sent):
    embeds = [_length(embed["description"]) for embed in sent.body.get("embeds", ())]
    rows, ids = sent.body.get("components", ()), [button["custom_id"] for button in sent.buttons]
    rules = {
        "an empty message": sent.text.strip() or sent.files or rows,
        "embeds too long": len(embeds) <= 10 and sum(embeds) <= 6000,
        "an embed empty or too long": all(1 <= length <= 4096 for length in embeds),
        "too many buttons": len(rows) <= 5 and all(len(row["components"]) <= 5 for row in rows),
        "a label empty or too long": all(
            1 <= _length(each["label"]) <= 80 for each in sent.buttons
        ),
        "a custom id too long": all(1 <= _length(id) <= 100 for id in ids),
        "a custom id twice": len(set(ids)) == len(ids),
    }
    return next((fault for fault, holds in rules.items() if not holds), None)


def _length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _settle(future, result):
    if not future.done():
        future.set_result(result)


async def _read(request):
    if request.content_type != "multipart/form-data":
        return json.loads(await request.text() or "{}"), b""
    form = dict(await request.post())
    return json.loads(form.pop("payload_json")), b"".join(f.file.read() for f in form.values())


def _json(body, status=200):
    # discord.py takes a 429 that has no Via header for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)
