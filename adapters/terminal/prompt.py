"""The interactive prompt: line editing, history, and timers that appear above the line."""

import asyncio

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.patch_stdout import patch_stdout

from adapters.terminal.conversation import PROMPT, Conversation
from bot.commands import COMMANDS

_SECONDS_BETWEEN_TIMER_CHECKS = 2


async def interact(conversation: Conversation) -> None:
    summaries = {f"/{command.name}": command.summary for command in COMMANDS}
    session: PromptSession[str] = PromptSession(
        PROMPT,
        completer=WordCompleter(list(summaries), meta_dict=summaries, sentence=True),
        complete_while_typing=False,
        reserve_space_for_menu=0,
    )
    while True:
        timers = asyncio.create_task(_show_timers(conversation))
        try:
            with patch_stdout():
                text = await session.prompt_async()
        except EOFError, KeyboardInterrupt:
            return
        finally:
            timers.cancel()
        await conversation.say(text)


async def _show_timers(conversation: Conversation) -> None:
    while True:
        # A claimed timer fires only once, so it must get to the screen.
        await asyncio.shield(conversation.show_due())
        await asyncio.sleep(_SECONDS_BETWEEN_TIMER_CHECKS)
