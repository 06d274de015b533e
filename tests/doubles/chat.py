"""People who talk to the bot's core directly, with a clock that the test moves."""

import itertools
from datetime import UTC, datetime

from bot.core import Bot, Options
from bot.documents import Documents
from bot.messages import Button, Group, Incoming, Pressed, Said, User
from bot.state import Kitchen, kitchen_key

# A Monday.
START = datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp()


class Answer(list):
    """The replies to one event."""

    @property
    def text(self):
        return "\n".join(reply.plain_text for reply in self)

    @property
    def public(self):
        """What a group gets to see."""
        return Answer(r for r in self if not isinstance(r.to, User) and r.kind != "notice")

    @property
    def recipes(self):
        return [offer for reply in self for offer in reply.recipes or ()]

    @property
    def titles(self):
        return [offer.title for offer in self.recipes]

    @property
    def buttons(self):
        return [button for reply in self for row in reply.buttons for button in row]

    @property
    def labels(self):
        return [button.label for button in self.buttons]

    def button(self, label):
        found = [b for b in self.buttons if b.label == label]
        found += [b for b in self.buttons if b.label.startswith(label)]
        assert found, f"no {label!r} among {self.labels} under {self.text!r}"
        return found[0]

    def offer(self, title):
        return self.recipes[self.titles.index(title)]


class World:
    def __init__(self, store, cookbook, platform="local", **options):
        self.store, self.cookbook, self.platform = store, cookbook, platform
        self.options = Options(**{"messages_per_minute": 0, **options})
        self.now = START
        self._events = itertools.count()
        self.restart()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.bot.close()

    @property
    def today(self):
        return datetime.fromtimestamp(self.now).astimezone().date()

    def restart(self, store=None):
        self.store = store or self.store
        self.bot = Bot(self.store, self.cookbook, self.options, lambda: self.now)

    def person(self, name, group=None):
        return Person(self, User(self.platform, name.lower(), name), group)

    def group(self, name="home", **fields):
        return Group(self.platform, name, name.capitalize(), **fields)

    async def wait(self, days=0, hours=0, minutes=0):
        """Moves the clock, and returns what the timers send."""
        self.now += ((days * 24 + hours) * 60 + minutes) * 60
        return Answer(await self.bot.due(self.platform))

    async def deliver(self, sender, group, body, event=None):
        event = event or f"event-{id(self)}-{next(self._events)}"
        answer = Answer(await self.bot.handle(Incoming(event, sender, group, body)))
        assert "Something went wrong" not in answer.text, body
        for reply in answer:
            assert reply.plain_text.strip()
            assert len(reply.buttons) <= 5
            assert all(len(row) <= 5 for row in reply.buttons)
        return answer

    async def kitchen(self, party):
        return await Documents(self.store).read(kitchen_key(party.owner), Kitchen)

    async def stored(self):
        keys = [key async for key in self.store.keys()]  # noqa: SIM118 - not a dict
        return dict(zip(keys, await self.store.read(keys), strict=True)) if keys else {}


class Person:
    """Someone in one chat. `presses` looks for a label among the latest buttons they saw."""

    def __init__(self, world, user, group):
        self.world, self.user, self.group = world, user, group
        self.seen = Answer()

    def at(self, group):
        return Person(self.world, self.user, group)

    async def does(self, body, event=None):
        answer = await self.world.deliver(self.user, self.group, body, event)
        self.seen[:0] = answer
        return answer

    async def says(self, *texts, event=None, **fields):
        """Returns the answer to the last."""
        for text in texts:
            answer = await self.does(Said(text, **fields), event)
        return answer

    async def presses(self, button, event=None):
        button = button if isinstance(button, Button) else self.seen.button(button)
        return await self.does(Pressed(button.id), event)

    async def opens(self, title):
        found = await self.says(f"/find {title}")
        return await self.presses(found.button(str(found.titles.index(title) + 1)))

    async def pantry(self):
        return sorted((await self.world.kitchen(self.user)).pantry)
