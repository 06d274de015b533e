"""What Discord reports, in the bot's terms."""

import re
from datetime import timedelta
from typing import Any, cast

import discord

from bot.messages import Group, Incoming, Pressed, Said, User

PLATFORM = "discord"

# Pinning a message, or unfurling its link, reports its last edit again, however old that is.
_EDIT_IS_NEWS_FOR = timedelta(minutes=15)
_USER_MENTION = re.compile(r"<@!?(\d+)>")


def is_for_bot(message: discord.Message, me: discord.ClientUser) -> bool:
    if message.author.bot or message.webhook_id or message.is_system():
        return False
    return _guild_id(message.channel) is None or any(user.id == me.id for user in message.mentions)


def is_newly_edited(message: discord.Message) -> bool:
    edited = message.edited_at
    return edited is not None and discord.utils.utcnow() - edited < _EDIT_IS_NEWS_FOR


async def from_message(client: discord.Client, message: discord.Message) -> Incoming:
    channel: object = message.channel
    if isinstance(channel, discord.PartialMessageable) and channel.guild_id:
        # Not cached, so whether it is a thread, and of which channel, has to be asked.
        channel = await client.fetch_channel(channel.id)
    event_id = f"message:{message.id}"
    if message.edited_at:
        event_id += f":{message.edited_at.timestamp()}"
    assert client.user
    said = Said(_words(message, client.user) or "/help", str(message.id), bool(message.edited_at))
    return Incoming(event_id, user_of(message.author), group_of(channel), said)


def from_interaction(interaction: discord.Interaction) -> Incoming:
    data = _data(interaction)
    body: Said | Pressed
    if interaction.type is discord.InteractionType.component:
        body = Pressed(data["custom_id"])
    else:
        body = Said("/{} {}".format(*command_of(interaction)).strip())
    sender = user_of(interaction.user)
    return Incoming(f"interaction:{interaction.id}", sender, group_around(interaction), body)


def command_of(interaction: discord.Interaction) -> tuple[str, str]:
    """A slash command's name, and its argument as typed so far."""
    data = _data(interaction)
    return data["name"], " ".join(str(option["value"]) for option in data.get("options", ()))


def user_of(user: discord.User | discord.Member) -> User:
    return User(PLATFORM, str(user.id), user.display_name)


def group_around(interaction: discord.Interaction) -> Group | None:
    if not interaction.guild_id:
        return None
    # A kind of channel that discord.py does not know is still no private chat.
    unknown = Group(PLATFORM, str(interaction.channel_id), community=str(interaction.guild_id))
    return group_of(interaction.channel) or unknown


def group_of(channel: object) -> Group | None:
    if isinstance(channel, discord.Thread):
        title = channel.parent.name if channel.parent else ""
        return Group(
            PLATFORM, str(channel.parent_id), title, str(channel.id), str(channel.guild.id)
        )
    if isinstance(channel, discord.abc.GuildChannel):
        return Group(PLATFORM, str(channel.id), channel.name, community=str(channel.guild.id))
    return None


def _guild_id(channel: "discord.abc.MessageableChannel") -> int | None:
    if isinstance(channel, discord.PartialMessageable):
        return channel.guild_id
    return channel.guild.id if channel.guild else None


def _words(message: discord.Message, me: discord.ClientUser) -> str:
    """The text without the bot's mention, and with other people's as their names."""
    names = {str(user.id): f"@{user.display_name}" for user in message.mentions} | {str(me.id): ""}
    text = _USER_MENTION.sub(lambda mention: names.get(mention[1], ""), message.content)
    return text.strip().lstrip(",:").lstrip()


def _data(interaction: discord.Interaction) -> dict[str, Any]:
    return cast(dict[str, Any], interaction.data)
