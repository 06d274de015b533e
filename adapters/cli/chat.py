"""`pantrybot chat`."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager

from adapters.cli.wiring import started_bot
from adapters.settings import Settings
from adapters.terminal.bridge import Bridge, Clock
from adapters.terminal.conversation import GREETING, Conversation
from adapters.terminal.text import input_lines, write_json
from bot.core import Bot


def chat(settings: Settings, arguments: Namespace) -> None:
    if arguments.jsonl:
        _bridge(settings)
    else:
        _converse(settings.model_copy(update={"messages_per_minute": 0}))


def _bridge(settings: Settings) -> None:
    clock = Clock()
    with _session(settings, clock) as (bot, loop):
        bridge = Bridge(bot, clock)
        for line in input_lines():
            write_json(loop.run_until_complete(bridge.answer(line)))


def _converse(settings: Settings) -> None:
    with _session(settings, Clock()) as (bot, loop):
        conversation = Conversation(bot, settings.data_dir / "exports")
        print(GREETING, flush=True)
        if sys.stdin.isatty() and sys.stdout.isatty():
            from adapters.terminal.prompt import interact  # noqa: PLC0415 - slow, and pipes need none

            loop.run_until_complete(interact(conversation))
            return
        loop.run_until_complete(conversation.show_due())
        for line in input_lines():
            loop.run_until_complete(conversation.echo_and_say(line))


@contextmanager
def _session(
    settings: Settings, clock: Callable[[], float]
) -> Iterator[tuple[Bot, asyncio.AbstractEventLoop]]:
    """The loop runs only while a line is answered, so waiting for input needs no thread."""
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        bot = runner.run(stack.enter_async_context(started_bot(settings, clock)))
        try:
            yield bot, runner.get_loop()
        finally:
            runner.run(stack.aclose())
