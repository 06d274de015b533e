"""A Bot API server on the loopback interface. It refuses what Telegram is documented to refuse.

It knows chats, messages and updates, and nothing of pantrybot. People are in telegram.py.
"""

import asyncio
import html
import itertools
import json
import re
import time
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

TOKEN = "4242:loopback-Secret_token"
ME = {"id": 4242, "is_bot": True, "first_name": "Pantry", "username": "pantry_test_bot"}
POSTS = ("sendMessage", "sendDocument", "editMessageText")
_RESEND_SECONDS = 0.05
# Refusals that a bot cannot foresee.
_BLAMELESS = re.compile("not modified|not found|too old|upgraded")

_MARKUP = re.compile(
    r'<(?P<open>[biu]|s|code|pre|a href="(?P<url>[^"<>]*)")>|</(?P<close>\w+)>'
    r"|(?P<text>[^<>&]+|&(?:lt|gt|amp|quot|#\d+);)|."
)


class Refused(Exception):
    def __init__(self, status, description, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def flood(seconds):
    return Refused(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


def _require(condition, otherwise, **parameters):
    if not condition:
        raise Refused(400, f"Bad Request: {otherwise}", **parameters)


def parse_html(markup):
    """The text as it reads, and its links. Stricter than Telegram about a bare & or >."""
    _require(len(markup.encode()) <= 32_768, "text is too long")
    text, links, unclosed, entities = "", [], [], 0
    for match in _MARKUP.finditer(markup):
        if match["open"]:
            unclosed.append(match["open"].split()[0])
            links += [html.unescape(match["url"])] if match["url"] else []
            entities += 1
        elif match["close"]:
            _require(unclosed and unclosed.pop() == match["close"], "can't parse entities")
        else:
            _require(match["text"], "can't parse entities")
            text += html.unescape(match["text"])
    _require(not unclosed, "can't parse entities")
    _require(entities <= 100, "ENTITIES_TOO_LONG")
    return text.strip(), tuple(links)


@dataclass(eq=False)
class Chat:
    id: int
    type: str
    title: str = ""
    bot_is_admin: bool = False
    # Why the bot may not post here, if it may not.
    forbidden: str = ""
    migrated_to: int | None = None
    topics: set[int] = field(default_factory=set)
    # The bot's own, by id.
    messages: dict = field(default_factory=dict)

    @property
    def json(self):
        return {"id": self.id, "type": self.type} | ({"title": self.title} if self.title else {})


@dataclass(frozen=True)
class Shown:
    """A message of the bot's as it stood at one moment, or the pop-up that answered a press."""

    id: int
    chat_id: int
    text: str
    html: str = ""
    links: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()
    button_ids: tuple[str, ...] = ()
    files: dict[str, bytes] = field(default_factory=dict)
    topic: int | None = None
    quotes: int | None = None
    forces_reply: bool = False
    ephemeral: bool = False


@dataclass
class Call:
    method: str
    params: dict
    # By time.monotonic().
    at: float
    # None until it is answered.
    status: int | None = None

    @property
    def chat_id(self):
        return int(self.params.get("chat_id", 0))


@dataclass
class _Fault:
    method: str
    chat_id: int | None
    times: float
    refusal: Refused | None
    takes_effect: bool


class BotApi:
    def __init__(self):
        self.files = {}
        self.token, self.address = TOKEN, ""
        self.chats, self.calls, self.menu = {}, [], []
        # By callback query, the text that answered it; None until then.
        self.answers = {}
        # Every update so far, and those that are not confirmed.
        self.updates, self.waiting = [], []
        self.ids = itertools.count(1)
        # The parameters of setWebhook. Requests go to each of `replicas` in turn, as by a proxy.
        self.webhook, self.replicas, self.webhook_answers = {}, [], []
        # Why each call that was malformed, or past a limit, was refused.
        self.rejected = []
        # Called with each message that the bot sends or edits.
        self.on_shown = lambda _shown: None
        self._allowed, self._faults, self._news = None, [], asyncio.Event()
        self._queues, self._senders, self._session = defaultdict(asyncio.Lock), set(), None

    def url(self):
        """For PANTRYBOT_TELEGRAM_API_URL."""
        return self.address

    def add_replica(self, port):
        """The settings of a bot that listens on that port, behind the proxy."""
        self.replicas.append(f"http://127.0.0.1:{port}/hook")
        return {
            "PANTRYBOT_TELEGRAM_WEBHOOK_URL": "https://bot.invalid/hook",
            "PANTRYBOT_TELEGRAM_WEBHOOK_SECRET": "webhook-Secret_token",
            "PANTRYBOT_TELEGRAM_WEBHOOK_ADDRESS": f"127.0.0.1:{port}",
        }

    def push(self, kind, payload):
        # Telegram sends chat_member only on request.
        if kind in self._allowed if self._allowed else kind != "chat_member":
            self.updates.append({"update_id": 1000 + len(self.updates), kind: payload})
            self.deliver(self.updates[-1])

    def deliver(self, update):
        self.waiting.append(update)
        self._news.set()
        if self.webhook:
            self._start_sending(update)

    def _start_sending(self, update):
        self._senders.add(sender := asyncio.create_task(self._send(update)))
        sender.add_done_callback(self._senders.discard)

    async def _send(self, update):
        """As Telegram's server does: one at a time for a chat's messages, or a person's presses."""
        [payload] = (value for value in update.values() if isinstance(value, dict))
        queue = payload["chat"]["id"] if "chat" in payload else ("presses", payload["from"]["id"])
        async with self._queues[queue]:
            while await self._post_update(update) != 200:  # noqa: ASYNC110
                await asyncio.sleep(_RESEND_SECONDS)
        self.waiting.remove(update)

    async def _post_update(self, update):
        self._session = self._session or aiohttp.ClientSession()
        self.replicas.append(url := self.replicas.pop(0))
        secret = {"X-Telegram-Bot-Api-Secret-Token": self.webhook["secret_token"]}
        with suppress(aiohttp.ClientError, OSError):
            async with self._session.post(url, json=update, headers=secret) as response:
                self.webhook_answers.append((url, response.status))
                return response.status
        return None

    async def stop_sending(self):
        for sender in self._senders:
            sender.cancel()
        await asyncio.gather(*self._senders, return_exceptions=True)
        if self._session:
            await self._session.close()
        self.webhook, self._session = {}, None

    def fail(self, method, refusal, *, times=1, chat_id=None, takes_effect=False):
        """The next calls get `refusal`, such as flood(1) or Refused(502, "Bad Gateway")."""
        self._faults.append(_Fault(method, chat_id, times, refusal, takes_effect))

    def hang(self, method, **which):
        """The next calls are never answered, so that the client times out."""
        self.fail(method, None, **which)

    @property
    def faults_left(self):
        return sum(fault.times for fault in self._faults)

    def recover(self):
        self._faults.clear()

    def called(self, *methods, chat_id=None):
        return [c for c in self.calls if c.method in methods and chat_id in (None, c.chat_id)]

    def most_posts(self, chat_id, seconds):
        """The most sends and edits that a chat got in any period of that length."""
        times = [call.at for call in self.called(*POSTS, chat_id=chat_id)]
        return max((sum(t <= u < t + seconds for u in times) for t in times), default=0)

    def message_json(self, chat, message_id, sender, topic=None, **fields):
        message = {"message_id": message_id, "date": int(time.time()), "chat": chat.json}
        in_topic = {"message_thread_id": topic, "is_topic_message": True} if topic else {}
        return message | {"from": sender} | in_topic | fields

    def shown_json(self, shown):
        chat = self.chats[shown.chat_id]
        words = {"caption" if shown.files else "text": shown.text}
        return self.message_json(chat, shown.id, ME, shown.topic, **words)

    async def respond(self, request):
        route = request.match_info
        params = dict(await request.post())
        call = Call(route["method"], params, time.monotonic())
        self.calls.append(call)
        try:
            if route["token"] != self.token:
                raise Refused(401, "Unauthorized")
            call.status, body = 200, {"ok": True, "result": await self._result(call)}
        except Refused as refusal:
            call.status, body = refusal.status, refusal.body
            if call.status == 400 and not _BLAMELESS.search(body["description"]):
                self.rejected.append(f"{call.method}: {body['description']}")
        return web.json_response(body, status=call.status)

    async def _result(self, call):
        if not (method := getattr(self, f"_on_{call.method}", None)):
            raise Refused(404, "Not Found")
        for fault in self._faults:
            if (
                fault.times
                and fault.method == call.method
                and fault.chat_id in (None, call.chat_id)
            ):
                fault.times -= 1
                if fault.takes_effect:
                    await method(call)
                raise fault.refusal or await asyncio.Future()
        return await method(call)

    async def download(self, request):
        if request.match_info["token"] != self.token:
            raise web.HTTPNotFound
        return web.Response(body=self.files[request.match_info["file_id"]])

    async def _on_getFile(self, call):
        file_id = call.params["file_id"]
        _require(file_id in self.files, "invalid file_id")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"documents/{file_id}"}

    async def _on_getMe(self, _call):
        return ME

    async def _on_setWebhook(self, call):
        secret = call.params.get("secret_token", "")
        _require(re.fullmatch(r"[\w-]{1,256}", secret, re.ASCII), "secret token is unusable")
        _require(1 <= int(call.params.get("max_connections", 40)) <= 100, "bad max_connections")
        self._allowed = json.loads(call.params.get("allowed_updates", "null")) or self._allowed
        was_set, self.webhook = self.webhook, call.params
        for update in [] if was_set else self.waiting:
            self._start_sending(update)
        return True

    async def _on_getWebhookInfo(self, _call):
        info = {"has_custom_certificate": False, "pending_update_count": len(self.waiting)}
        return info | {"url": self.webhook.get("url", "")}

    async def _on_deleteWebhook(self, _call):
        await self.stop_sending()
        return True

    async def _on_setMyCommands(self, call):
        menu = json.loads(call.params["commands"])
        _require(len(menu) <= 100, "BOT_COMMANDS_TOO_MUCH")
        for entry in menu:
            _require(re.fullmatch(r"[a-z0-9_]{1,32}", entry["command"]), "BOT_COMMAND_INVALID")
            _require(1 <= len(entry["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
        self.menu = [entry["command"] for entry in menu]
        return True

    async def _on_getUpdates(self, call):
        if self.webhook:
            raise Refused(409, "Conflict: can't use getUpdates method while webhook is active")
        self._allowed = json.loads(call.params.get("allowed_updates", "null")) or self._allowed
        waiting, offset = self.waiting, int(call.params.get("offset", 0))
        waiting[:] = [update for update in waiting if update["update_id"] >= offset]
        self._news.set()
        self._news = news = asyncio.Event()
        if not waiting:
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), int(call.params.get("timeout", 0)))
        if self._news is not news:
            raise Refused(409, "Conflict: terminated by other getUpdates request")
        return waiting[:100]

    async def _on_answerCallbackQuery(self, call):
        query, text = call.params["callback_query_id"], call.params.get("text", "")
        _require(self.answers.get(query, "") is None, "query is too old or query ID is invalid")
        _require(len(text) <= 200, "MESSAGE_TOO_LONG")
        self.answers[query] = text
        return True

    async def _on_sendMessage(self, call):
        return self._post(call, _content(call.params, "text", 4096))

    async def _on_sendDocument(self, call):
        upload = call.params["document"]
        files = {upload.filename: upload.file.read()}
        return self._post(call, _content(call.params, "caption", 1024) | {"files": files})

    async def _on_editMessageText(self, call):
        chat, content = self._chat(call), _content(call.params, "text", 4096)
        old = chat.messages.get(int(call.params["message_id"]))
        _require(old, "message to edit not found")
        _require(not old.files, "there is no text in the message to edit")
        new = Shown(old.id, chat.id, topic=old.topic, quotes=old.quotes, **content)
        _require(new != old, "message is not modified")
        chat.messages[old.id] = new
        self.on_shown(new)
        return self.shown_json(new)

    def _chat(self, call):
        chat = self.chats.get(call.chat_id)
        _require(chat, "chat not found")
        upgraded = "group chat was upgraded to a supergroup chat"
        _require(not chat.migrated_to, upgraded, migrate_to_chat_id=chat.migrated_to)
        if chat.forbidden:
            raise Refused(403, f"Forbidden: {chat.forbidden}")
        return chat

    def _post(self, call, content):
        chat, topic = self._chat(call), int(call.params.get("message_thread_id", 0)) or None
        _require(not topic or topic in chat.topics, "message thread not found")
        quotes = json.loads(call.params.get("reply_parameters", "{}")).get("message_id")
        shown = Shown(next(self.ids), chat.id, topic=topic, quotes=quotes, **content)
        chat.messages[shown.id] = shown
        self.on_shown(shown)
        return self.shown_json(shown)


def _content(params, name, limit):
    markup = params.get(name, "")
    text, links = parse_html(markup) if params.get("parse_mode") == "HTML" else (markup, ())
    _require(text or name == "caption", "message text is empty")
    # In UTF-16 units, the stricter reading of the limit.
    _require(len(text.encode("utf-16-le")) // 2 <= limit, "message is too long")
    reply_markup = json.loads(params.get("reply_markup", "{}"))
    rows = reply_markup.get("inline_keyboard", [])
    buttons = [button for row in rows for button in row]
    _require(len(buttons) <= 100 and all(len(row) <= 8 for row in rows), "REPLY_MARKUP_TOO_LONG")
    for button in buttons:
        _require(button["text"].strip(), "can't parse inline keyboard button")
        _require(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
    return {
        "text": text,
        "html": markup,
        "links": links,
        "buttons": tuple(button["text"] for button in buttons),
        "button_ids": tuple(button["callback_data"] for button in buttons),
        "forces_reply": reply_markup.get("force_reply", False),
    }


@asynccontextmanager
async def bot_api():
    api, app = BotApi(), web.Application(client_max_size=51 * 2**20)
    app.router.add_post("/bot{token}/{method}", api.respond)
    app.router.add_get("/file/bot{token}/documents/{file_id}", api.download)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    api.address = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield api
    finally:
        await api.stop_sending()
        await runner.cleanup()
