"""The slash commands: one for each row of the command table."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import discord
from discord.app_commands import Choice

from adapters.discord.logs import cause
from adapters.splitting import shorten, utf16_length
from bot.commands import COMMANDS

log = logging.getLogger(__name__)

OPTION = "text"
MOST_CHOICES = 25
CHOICE_LENGTH = 100
DESCRIPTION_LENGTH = 100

_IN_SERVERS_AND_THE_BOTS_DMS = [0, 1]
_INSTALLED_IN_A_SERVER = [0]
_FILE_OPTION = {
    "type": discord.AppCommandOptionType.attachment.value,
    "name": "file",
    "description": "A file of recipes",
    "required": False,
}


async def sync(client: discord.Client) -> None:
    """Writes the menu only if Discord's differs, as creating commands has a daily limit.

    It is plain data, with no CommandTree: every command goes to the same handler.
    """
    assert client.application_id
    wanted = _definitions()
    try:
        if _gist(await client.http.get_global_commands(client.application_id)) != _gist(wanted):
            await client.http.bulk_upsert_global_commands(client.application_id, wanted)
    except discord.HTTPException as error:
        log.warning("Discord's slash commands stay as they are until a restart (%s)", cause(error))


def choices(values: Iterable[str]) -> list[Choice[str]]:
    """A value that is too long is left out: cut short, it would mean something else."""
    fitting = [v for v in dict.fromkeys(values) if v.strip() and utf16_length(v) <= CHOICE_LENGTH]
    return [Choice(name=value, value=value) for value in fitting[:MOST_CHOICES]]


def _definitions() -> list[dict[str, Any]]:
    return [
        {
            "type": discord.AppCommandType.chat_input.value,
            "name": command.name,
            "description": shorten(command.summary, DESCRIPTION_LENGTH),
            "options": [_option(command.argument, command.completes)] * bool(command.argument)
            + [_FILE_OPTION] * command.takes_file,
            "contexts": _IN_SERVERS_AND_THE_BOTS_DMS,
            "integration_types": _INSTALLED_IN_A_SERVER,
        }
        for command in COMMANDS
    ]


def _option(description: str, completes: bool) -> dict[str, Any]:
    return {
        "type": discord.AppCommandOptionType.string.value,
        "name": OPTION,
        "description": shorten(description, DESCRIPTION_LENGTH),
        "required": False,
        "autocomplete": completes,
    }


def _gist(commands: Iterable[Mapping[str, Any]]) -> dict[str, object]:
    """What we set, by name. Discord adds fields of its own and drops false or empty ones."""
    return {
        command["name"]: (
            command["description"],
            sorted(command.get("contexts") or ()),
            sorted(command.get("integration_types") or ()),
            [
                [option.get(field) or None for field in _option("", False)]
                for option in command.get("options") or ()
            ],
        )
        for command in commands
    }
