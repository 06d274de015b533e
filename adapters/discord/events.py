"""What Discord reports, in the bot's terms."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, cast

import aiohttp
import discord

from bot.messages import Attachment, DownloadError, Group, Incoming, Pressed, Said, User

PLATFORM = "discord"

# Pinning a message, or unfurling its link, reports its last edit again, however old that is.
_EDIT_IS_NEWS_FOR = timedelta(minutes=15)
_FILE_OPTION = discord.AppCommandOptionType.attachment.value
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
    is_edit = bool(message.edited_at)
    files = tuple(_attachment(client, f.to_dict()) for f in message.attachments if not is_edit)
    words = _words(message, client.user) or ("/import" if files else "/help")
    said = Said(words, str(message.id), is_edit, files)
    return Incoming(event_id, user_of(message.author), group_of(channel), said)


def from_interaction(interaction: discord.Interaction) -> Incoming:
    data = _data(interaction)
    body: Said | Pressed
    if interaction.type is discord.InteractionType.component:
        body = Pressed(data["custom_id"])
    else:
        sent = data.get("resolved", {}).get("attachments", {}).values()
        files = tuple(_attachment(interaction.client, file) for file in sent)
        body = Said("/{} {}".format(*command_of(interaction)).strip(), attachments=files)
    sender = user_of(interaction.user)
    return Incoming(f"interaction:{interaction.id}", sender, group_around(interaction), body)


def command_of(interaction: discord.Interaction) -> tuple[str, str]:
    """A slash command's name, and its argument as typed so far."""
    data = _data(interaction)
    typed = (str(o["value"]) for o in data.get("options", ()) if o.get("type") != _FILE_OPTION)
    return data["name"], " ".join(typed)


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


def _attachment(client: discord.Client, file: Mapping[str, Any]) -> Attachment:
    async def download() -> bytes:
        try:
            return await client.http.get_from_cdn(file["url"])
        except discord.HTTPException, aiohttp.ClientError, TimeoutError:
            raise DownloadError from None

    return Attachment(file["filename"], file["size"], download)


def _guild_id(channel: discord.abc.MessageableChannel) -> int | None:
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
