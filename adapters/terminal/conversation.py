"""One person's chat with the bot, as printed text."""

import asyncio
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from adapters.terminal.keypad import Keypad
from adapters.terminal.local import PLATFORM, event_ids
from adapters.terminal.text import BadLineError, checked, printable
from bot.core import STORE_DOWN, Bot
from bot.messages import File, Incoming, Pressed, Reply, Said, User
from bot.store import StoreError

GREETING = 'Try "I have rice, chicken, lemon". A number presses a button; Ctrl-D quits.'
PROMPT = "> "
ME = User(PLATFORM, "me")


class Conversation:
    def __init__(self, bot: Bot, files_folder: Path) -> None:
        self._bot, self._files_folder = bot, files_folder
        self._keypad = Keypad()
        self._event_ids = event_ids()

    async def say(self, text: str) -> None:
        if not (text := text.strip()):
            return
        button = self._keypad.chosen(text)
        body = Pressed(button.id) if button else Said(text)
        try:
            replies = await self._bot.handle(Incoming(next(self._event_ids), ME, None, body))
        except StoreError:
            replies = [STORE_DOWN]
        self._keypad.begin_answer()
        for reply in replies:
            await self._show(reply)

    async def echo_and_say(self, line: str | None) -> None:
        """For piped input, which the terminal has not shown."""
        try:
            text = checked(line)
        except BadLineError as error:
            _print(f"{error}\n")
            return
        if text:
            _print(PROMPT + text)
            await self.say(text)
            await self.show_due()

    async def show_due(self) -> None:
        # Timers keep until the store is back.
        with suppress(StoreError):
            for reply in await self._bot.due(PLATFORM):
                await self._show(reply)

    async def _show(self, reply: Reply) -> None:
        lines = [reply.plain_text.rstrip()]
        if reply.to and reply.to.owner != ME.owner:
            # The bridge's users share this platform, and their buttons are not ours to press.
            _print(f"For {reply.to.id}: {lines[0]}\n")
            return
        if reply.file:
            lines.append(await asyncio.to_thread(_save, reply.file, self._files_folder))
        if reply.asks:
            # The answer may be a number.
            self._keypad.clear()
        if rows := self._keypad.offer(reply.buttons):
            lines += ["", *map(" ".join, rows)]
        _print("\n".join([*lines, ""]))


def _print(text: str) -> None:
    sys.stdout.write(printable(text) + "\n")
    sys.stdout.flush()


def _save(file: File, folder: Path) -> str:
    """Never over an earlier file. Returns what to tell the user."""
    name = Path(Path(file.name).name)
    paths = (folder / f"{name.stem}{f'-{n}' * (n > 1)}{name.suffix}" for n in count(1))
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        path = next(path for path in paths if not path.exists())
        path.write_bytes(file.content)
    except OSError as error:
        return f"Cannot save {name} in {folder}: {error.strerror}."
    return f"Saved as {path}"
