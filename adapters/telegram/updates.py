"""Turns a Telegram update into an event for the bot, however the update arrived."""

import re
from dataclasses import dataclass
from datetime import timedelta

import telegram
from telegram import CallbackQuery, Chat, ChatMember, ChatMemberUpdated, Message, Update

from adapters.telegram.markup import WORD_JOINER
from bot.commands import COMMANDS
from bot.messages import (
    Attachment,
    DownloadError,
    Group,
    Incoming,
    Left,
    Migrated,
    Pressed,
    Said,
    User,
)

PLATFORM = "telegram"
ALLOWED_UPDATES = ("message", "edited_message", "callback_query", "my_chat_member", "chat_member")

_OLDEST_EDIT = timedelta(hours=1)
_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?P<rest>.*)", re.DOTALL)
_OUR_COMMANDS = frozenset(command.name for command in COMMANDS)


@dataclass(frozen=True, slots=True)
class Place:
    chat: int
    topic: int | None = None
    # The message that is being answered.
    quote: int | None = None

    @property
    def is_group(self) -> bool:
        return self.chat < 0


@dataclass(frozen=True, slots=True)
class Arrival:
    """An update, and what is needed to answer it."""

    place: Place
    # None for a press that says nothing.
    incoming: Incoming | None
    # The callback query that must be answered.
    query: str = ""
    # The message whose button was pressed.
    pressed: int | None = None
    # Whether it has text to edit, which a file has not.
    can_edit: bool = False
    # Shared by photos that were sent together.
    album: str = ""

    @property
    def is_wordless(self) -> bool:
        body = self.incoming and self.incoming.body
        return isinstance(body, Said) and not body.text


def read(update: Update, me: telegram.User) -> Arrival | None:
    """None for whatever is not the bot's business."""
    event_id = f"{PLATFORM}:{update.update_id}"
    if update.callback_query:
        return _press(event_id, update.callback_query)
    if change := update.my_chat_member or update.chat_member:
        return _membership(event_id, change, me)
    message = update.message or update.edited_message
    if not message or message.chat.type == Chat.CHANNEL:
        return None
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        old = message.migrate_from_chat_id or message.chat.id
        return Arrival(
            _place(message), migration(old, message.migrate_to_chat_id or message.chat.id)
        )
    if message.left_chat_member:
        return _departure(event_id, message.chat, message.left_chat_member, me)
    return _message(event_id, message, me, is_edit=update.edited_message is not None)


def migration(old: int, new: int) -> Incoming:
    """One event, whichever way we hear of it."""
    group = Group(PLATFORM, str(old))
    return Incoming(f"{PLATFORM}:{old}:{new}", None, group, Migrated(str(new)))


def _press(event_id: str, query: CallbackQuery) -> Arrival:
    message = query.message
    if not message or not query.data or message.chat.type == Chat.CHANNEL:
        return Arrival(Place(query.from_user.id), None, query.id)
    place = _place(message) if isinstance(message, Message) else Place(message.chat.id)
    group = _group(message.chat, place.topic)
    incoming = Incoming(event_id, _user(query.from_user), group, Pressed(query.data))
    can_edit = not isinstance(message, Message) or bool(message.text)
    return Arrival(place, incoming, query.id, message.message_id, can_edit)


def _membership(event_id: str, change: ChatMemberUpdated, me: telegram.User) -> Arrival | None:
    member = change.new_chat_member
    gone = member.status in (ChatMember.LEFT, ChatMember.BANNED) or (
        isinstance(member, telegram.ChatMemberRestricted) and not member.is_member
    )
    if not gone or change.chat.type == Chat.CHANNEL:
        return None
    who = change.from_user if change.chat.type == Chat.PRIVATE else member.user
    return _departure(event_id, change.chat, who, me)


def _departure(event_id: str, chat: Chat, who: telegram.User, me: telegram.User) -> Arrival | None:
    if who.is_bot and who.id != me.id:
        return None
    sender = None if who.is_bot else _user(who)
    return Arrival(Place(chat.id), Incoming(event_id, sender, _group(chat), Left()))


def _message(event_id: str, message: Message, me: telegram.User, is_edit: bool) -> Arrival | None:
    # With a sender_chat, from_user is a stand-in that all anonymous posters share.
    author = None if message.sender_chat else message.from_user
    if (author and author.is_bot) or message.is_automatic_forward:
        return None
    if is_edit and (not message.edit_date or message.edit_date - message.date > _OLDEST_EDIT):
        return None
    place, album = _place(message), message.media_group_id or ""
    typed = (message.text or message.caption or "").replace(WORD_JOINER, "").strip()
    files = (_attachment(message.document),) if message.document and not is_edit else ()
    typed = typed or ("/import" if files and _addressed("", message, me) else "")
    if typed:
        text = _addressed(typed, message, me)
    else:
        # Such as a sticker. The bot still decides whether its sender gets an answer.
        text = "" if message.effective_attachment and not (place.is_group or is_edit) else None
    if text is None:
        return None
    said = Said(text, f"{message.chat.id}:{message.message_id}", is_edit, files)
    sender = _user(author) if author else None
    incoming = Incoming(event_id, sender, _group(message.chat, place.topic), said)
    return Arrival(place, incoming, album=album)


def _attachment(document: telegram.Document) -> Attachment:
    async def download() -> bytes:
        try:
            return bytes(await (await document.get_file()).download_as_bytearray())
        except telegram.error.TelegramError:
            # Its words may hold the file's address, and so the token.
            raise DownloadError from None

    return Attachment(document.file_name or "", document.file_size or 0, download)


def _addressed(text: str, message: Message, me: telegram.User) -> str | None:
    """What the text says to this bot, without the bot's name."""
    answered = _answered(message)
    text, mentions = re.subn(rf"(?<!\w)@{me.username}\b[,:]? *", "", text, flags=re.IGNORECASE)
    text = text.strip()
    for_us = message.chat.type == Chat.PRIVATE or mentions or answered == me
    if not (command := _COMMAND.fullmatch(text)):
        return (text or "/help") if for_us else None
    name = command["name"].lower()
    if command["bot"]:
        for_us = command["bot"].lower() == str(me.username).lower()
    elif not for_us:
        # A bare command may be meant for another bot in the group.
        for_us = name in _OUR_COMMANDS and not (answered and answered.is_bot)
    return f"/{name}{command['rest']}" if for_us else None


def _answered(message: Message) -> telegram.User | None:
    earlier = message.reply_to_message
    # Everything in a forum topic counts as a reply to the topic's opening notice.
    if not earlier or earlier.forum_topic_created or earlier.sender_chat:
        return None
    return earlier.from_user


def _place(message: Message) -> Place:
    # Ordinary reply chains have a thread id too, which cannot be posted to.
    topic = message.message_thread_id if message.is_topic_message else None
    is_private = message.chat.type == Chat.PRIVATE
    return Place(message.chat.id, topic, None if is_private else message.message_id)


def _user(user: telegram.User) -> User:
    return User(PLATFORM, str(user.id), user.first_name)


def _group(chat: Chat, topic: int | None = None) -> Group | None:
    if chat.type == Chat.PRIVATE:
        return None
    return Group(PLATFORM, str(chat.id), chat.title or "", str(topic or ""))
