"""A Telegram to talk to the bot in: the real python-telegram-bot, against a loopback server.

async with simulated_telegram(lambda: Bot.start(store, library, Options(public=True))) as telegram:
    ann = telegram.person("ann")
    seen = await ann.says("I have rice")                  # in her private chat
    seen = await ann.runs("/dinner", telegram.kitchen)    # in a group
    await telegram.restart()
    seen = await ann.presses("I'm in", telegram.kitchen)
    assert "ann" in seen.text and "Decide" in seen.buttons

For a bot in another process, use `Telegram(api)` inside `bot_api()`, and give the process
`telegram.settings()`. Its replies may come after an action has returned: wait with `until`.
"""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

from adapters import lanes
from adapters.settings import PREFIX, Settings
from adapters.telegram.runner import serve
from adapters.telegram.timing import Rate, Timing
from tests.doubles.bot_api import ME, Chat, Shown, bot_api
from tests.doubles.redis_servers import lasting_port
from tests.doubles.seen import Seen, changes

_UNLIMITED = Rate(10_000, 0)
QUICK = Timing(
    overall=_UNLIMITED,
    per_group=_UNLIMITED,
    per_person=_UNLIMITED,
    between_live_edits=0,
    between_timer_checks=0.05,
    between_busy_polls=0.05,
    answer_within=120,
    first_retry=0.01,
    longest_retry=0.05,
)
_ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
_COMMAND = re.compile(r"/\w+(?:@(\w+))?")


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (result := condition()):  # noqa: ASYNC110 - any state at all may be awaited
            await asyncio.sleep(0.002)
    return result


@dataclass(eq=False)
class Room:
    """A chat, or one topic of it."""

    chat: Chat
    topic: int | None = None

    @property
    def id(self):
        return self.chat.id


class Person:
    """Each action is in a group, or else in private, and returns what it made new or changed.

    `send` and `tap` do the same as `says` and `presses`, without waiting for the bot.
    """

    def __init__(self, telegram, name, *, bot=False, anonymous=False):
        self._telegram, self._api, self._anonymous = telegram, telegram.api, anonymous
        self.user = {"id": 5_000_000_000 + next(self._api.ids), "is_bot": bot, "first_name": name}
        self.id = str(self.user["id"])
        self.dms = telegram.open(
            Chat(
                self.user["id"], "private", forbidden="bot can't initiate conversation with a user"
            )
        )
        self.last_said = None

    def send(self, text, group=None, *, mention=True, **fields):
        """With `mention`, a command in a group names the bot, and other text replies to it."""
        room = group or self.dms
        if not group:
            room.chat.forbidden = ""
        elif mention and _COMMAND.match(text):
            text = re.sub(r"/\w+", rf"\g<0>{self._telegram.mention}", text, count=1)
        elif mention:
            assert self.sees(group), "In privacy mode, text must reply to a message of the bot's"
            fields["reply_to_message"] = self._api.shown_json(self.sees(group)[-1])
        if group and self._anonymous:
            fields |= {"from": _ANONYMOUS, "sender_chat": room.chat.json}
        fields |= {"text": text} if text else {}
        self.last_said = self._telegram.message(room, self.user, **fields)
        self._telegram.offer("message", self.last_said)

    def tap(self, message, button_id):
        """Returns the id of the callback query."""
        query = str(next(self._api.ids))
        self._api.answers[query] = None
        press = {"id": query, "from": self.user, "chat_instance": "1", "data": button_id}
        self._api.push("callback_query", press | {"message": self._api.shown_json(message)})
        return query

    async def says(self, text, group=None, **how):
        async with self._watching() as seen:
            self.send(text, group, **how)
        return seen

    runs = says

    async def attaches(self, name, content, group=None):
        file_id = str(next(self._api.ids))
        self._api.files[file_id] = content
        ids = {"file_id": file_id, "file_unique_id": file_id}
        document = ids | {"file_name": name, "file_size": len(content)}
        return await self.says("", group, document=document)

    async def edits(self, text, seconds_later=1):
        """Rewrites the last thing they said."""
        edit = {"text": text, "edit_date": self.last_said["date"] + seconds_later}
        async with self._watching() as seen:
            self._telegram.offer("edited_message", self.last_said | edit)
        return seen

    async def presses(self, label, group=None):
        """The newest button with that label there. A pop-up comes first, as `ephemeral`."""
        return await self.presses_on(*self.sees(group).button(label))

    async def presses_on(self, message, button_id):
        async with self._watching() as seen:
            query = self.tap(message, button_id)
            await until(lambda: self._api.answers[query] is not None)
        if notice := self._api.answers[query]:
            seen.insert(0, Shown(int(query), message.chat_id, notice, ephemeral=True))
        return seen

    async def blocks(self, *, unheard=False):
        self.dms.chat.forbidden = "bot was blocked by the user"
        if not unheard:
            self._telegram.ban_bot(self.dms, self.user)
            await self._telegram.settle()

    async def leaves(self, group):
        async with self._watching() as seen:
            notice = self._telegram.message(group, self.user, left_chat_member=self.user)
            self._api.push("message", notice)
        return seen

    def sees(self, group=None):
        return self._telegram.messages(group or self.dms)

    @asynccontextmanager
    async def _watching(self):
        with changes(self._all) as seen:
            yield seen
            await self._telegram.settle()

    def _all(self):
        chats = [self.dms.chat, *self._telegram.group_chats]
        return sorted((m for chat in chats for m in chat.messages.values()), key=lambda m: m.id)


class Telegram:
    """People and groups, with the group Kitchen. `api` has the faults and the record of calls."""

    def __init__(self, api):
        self.api, self.mention, self.group_chats = api, f"@{ME['username']}", []
        self.kitchen = self.group("Kitchen")

    def settings(self):
        return {
            "PANTRYBOT_TELEGRAM_TOKEN": self.api.token,
            "PANTRYBOT_TELEGRAM_API_URL": self.api.url(),
        }

    def person(self, name, **traits):
        return Person(self, name, **traits)

    def group(self, title, kind="group", **traits):
        """The bot is in privacy mode there, unless `bot_is_admin`."""
        first = 10**12 if kind == "supergroup" else 1000
        self.group_chats.append(Chat(-first - next(self.api.ids), kind, title, **traits))
        return self.open(self.group_chats[-1])

    def topic(self, group):
        group.chat.topics.add(topic := next(self.api.ids))
        return Room(group.chat, topic)

    def open(self, chat):
        self.api.chats[chat.id] = chat
        return Room(chat)

    def messages(self, room):
        return Seen(shown for shown in room.chat.messages.values() if shown.topic == room.topic)

    def delete(self, shown):
        del self.api.chats[shown.chat_id].messages[shown.id]

    async def migrate(self, group, *, unheard=False):
        """Returns the supergroup that it becomes."""
        new = self.group(group.chat.title, "supergroup")
        group.chat.migrated_to = new.id
        if not unheard:
            self.api.push("message", self.message(group, _ANONYMOUS, migrate_to_chat_id=new.id))
            self.api.push("message", self.message(new, _ANONYMOUS, migrate_from_chat_id=group.id))
            await self.settle()
        return new

    def ban_bot(self, room, by):
        change = {"chat": room.chat.json, "from": by, "date": int(time.time())}
        change["old_chat_member"] = {"user": ME, "status": "member"}
        change["new_chat_member"] = {"user": ME, "status": "kicked", "until_date": 0}
        self.api.push("my_chat_member", change)

    def message(self, room, sender, **fields):
        if room.topic and "reply_to_message" not in fields:
            opening = {"forum_topic_created": {"name": "Food", "icon_color": 0}}
            fields["reply_to_message"] = self.api.message_json(room.chat, room.topic, ME, **opening)
        return self.api.message_json(room.chat, next(self.api.ids), sender, room.topic, **fields)

    def offer(self, kind, message):
        """Passes a person's message on, unless privacy mode withholds it."""
        chat, answered = self.api.chats[message["chat"]["id"]], message.get("reply_to_message", {})
        if command := _COMMAND.match(message.get("text", "")):
            # A bare command is promised only to the bot that posted last.
            is_for_bot = command[1].lower() == ME["username"] if command[1] else chat.messages
        else:
            is_for_bot = answered.get("from") == ME and "forum_topic_created" not in answered
        if is_for_bot or chat.type == "private" or chat.bot_is_admin:
            self.api.push(kind, message)

    async def deliver_again(self):
        """The last update, as after a crash that came before it was confirmed."""
        self.api.deliver(self.api.updates[-1])
        await self.settle()

    async def settle(self):
        await until(self._is_settled)

    def _is_settled(self):
        return not self.api.waiting


class SimulatedTelegram(Telegram):
    """With the bot in this process, so that an action can wait for all that follows from it."""

    def __init__(self, api, start_bot, timing):
        super().__init__(api)
        self._start_bot, self._timing = start_bot, timing
        self.bot = self._serving = self._stop = None
        self.announced = []

    async def start(self):
        self.bot, self._stop = await self._start_bot(), asyncio.Event()
        polls = len(self.api.called("getUpdates"))
        arguments = (self.bot, self.api.token, self._stop, self.announced.append, self.api.url())
        self._serving = asyncio.create_task(serve(*arguments, timing=self._timing))
        await until(lambda: len(self.api.called("getUpdates")) > polls or not self.is_running)

    @property
    def is_running(self):
        return not self._serving.done()

    async def stop(self):
        self._stop.set()
        try:
            await self._serving
        finally:
            await self.bot.close()

    async def restart(self):
        """A new bot and a new client, so that only the store is left of the old ones."""
        await self.stop()
        await self.start()

    def _is_settled(self):
        assert self.is_running, f"The bot has stopped: {self._serving}"
        is_busy = any(task.get_name() == lanes.__name__ for task in asyncio.all_tasks())
        return super()._is_settled() and not is_busy


@asynccontextmanager
async def replica_of(api, bot, timing=QUICK, port=None):
    """The bot by webhook, in this process."""
    variables = api.add_replica(port or lasting_port())
    fields = {name.removeprefix(PREFIX).lower(): value for name, value in variables.items()}
    stop, announced = asyncio.Event(), []
    options = {"timing": timing, "webhook": Settings(_env_file=None, **fields).webhook}
    serving = asyncio.create_task(
        serve(bot, api.token, stop, announced.append, api.url(), **options)
    )
    try:
        await until(lambda: announced or serving.done())
        yield bot
    finally:
        stop.set()
        await serving
        await bot.close()


@asynccontextmanager
async def simulated_telegram(start_bot, timing=QUICK):
    """`start_bot` gives a Bot, now and at each restart."""
    async with bot_api() as api:
        telegram = SimulatedTelegram(api, start_bot, timing)
        await telegram.start()
        try:
            yield telegram
        finally:
            await telegram.stop()
