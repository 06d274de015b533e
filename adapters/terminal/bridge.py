"""The bot for scripts: one JSON object in, one out. docs/bridge.md is the reference."""

import base64
import time
from datetime import datetime
from typing import Annotated, Any

import msgspec

from adapters.terminal.local import PLATFORM, event_ids
from adapters.terminal.text import BadLineError, decoded
from bot.core import Bot
from bot.messages import Attachment, File, Group, Incoming, Pressed, Reply, Said, User
from bot.store import StoreError

_Id = Annotated[str, msgspec.Meta(min_length=1, max_length=200)] | int
# Leaves room for the bot's sums with dates.
_YEARS = range(1971, 9000)


class _File(msgspec.Struct):
    name: str
    text: str = ""
    base64: bytes = b""

    def attached(self) -> Attachment:
        content = self.base64 or self.text.encode()

        async def read() -> bytes:
            return content

        return Attachment(self.name, len(content), read)


class _Line(msgspec.Struct):
    user: _Id | None = None
    name: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    chat: _Id | None = None
    text: str | None = None
    press: str | None = None
    file: _File | None = None
    event: _Id | None = None
    tick: Annotated[datetime, msgspec.Meta(tz=True)] | None = None


_DECODER = msgspec.json.Decoder(_Line)


class Clock:
    """The real time until it is moved; then it runs on from there."""

    def __init__(self) -> None:
        self._ahead = 0.0

    def __call__(self) -> float:
        return time.time() + self._ahead

    def move_to(self, moment: datetime) -> None:
        self._ahead = moment.timestamp() - time.time()


class Bridge:
    def __init__(self, bot: Bot, clock: Clock) -> None:
        self._bot, self._clock = bot, clock
        self._event_ids = event_ids()

    async def answer(self, text: str | None) -> dict[str, Any]:
        try:
            line = decoded(text, _DECODER)
            if [line.text, line.press, line.tick].count(None) != 2:
                raise BadLineError('A line needs exactly one of "text", "press" and "tick".')
            if line.tick:
                return {"replies": [_shown(reply, None) for reply in await self._tick(line.tick)]}
            incoming = self._incoming(line)
            origin = incoming.group or incoming.sender
            return {
                "replies": [_shown(reply, origin) for reply in await self._bot.handle(incoming)]
            }
        except (BadLineError, StoreError) as error:
            return {"error": str(error)}

    async def _tick(self, moment: datetime) -> list[Reply]:
        if moment.year not in _YEARS:
            raise BadLineError(f'"tick" must be in the years {_YEARS[0]} to {_YEARS[-1]}.')
        self._clock.move_to(moment)
        return await self._bot.due(PLATFORM)

    def _incoming(self, line: _Line) -> Incoming:
        if line.user is None:
            raise BadLineError('A line with "text" or "press" needs a "user".')
        user = User(PLATFORM, str(line.user), line.name or str(line.user))
        group = None if line.chat is None else Group(PLATFORM, str(line.chat), str(line.chat))
        if line.event is None:
            event_id = next(self._event_ids)
        else:
            # Scripts often number each conversation's events from 1.
            event_id = msgspec.json.encode([user.id, group and group.id, str(line.event)]).decode()
        said = Said(line.text or "", attachments=(line.file.attached(),) if line.file else ())
        return Incoming(event_id, user, group, said if line.press is None else Pressed(line.press))


def _shown(reply: Reply, origin: User | Group | None) -> dict[str, Any]:
    buttons = [button for row in reply.buttons for button in row]
    shown: dict[str, Any] = {"text": reply.plain_text, "buttons": buttons}
    if reply.recipes is not None:
        shown["recipes"] = reply.recipes
    if reply.pairings is not None:
        shown["pairings"] = reply.pairings
    if reply.to and not (origin and origin.owner == reply.to.owner):
        shown["to"] = {"user" if isinstance(reply.to, User) else "chat": reply.to.id}
    if reply.live:
        shown["id"] = reply.live
        if reply.kind == "update":
            shown["replaces"] = reply.live
    if reply.kind == "notice":
        shown["notice"] = True
    if reply.file:
        shown["file"] = _inline(reply.file)
    return shown


def _inline(file: File) -> dict[str, str]:
    try:
        return {"name": file.name, "text": file.content.decode()}
    except UnicodeDecodeError:
        return {"name": file.name, "base64": base64.b64encode(file.content).decode()}
