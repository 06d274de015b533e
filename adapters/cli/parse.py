"""`pantrybot parse`."""

from argparse import Namespace
from datetime import datetime

import msgspec

from adapters.cli.cookbook import library_of
from adapters.settings import Settings
from adapters.terminal.text import BadLineError, checked, decoded, input_lines, write_json
from bot.limits import MESSAGE_CHARACTERS
from bot.understand.reader import Reader
from bot.understand.summary import summarize


class _Message(msgspec.Struct):
    text: str


_DECODER = msgspec.json.Decoder(_Message)


def parse(settings: Settings, arguments: Namespace) -> None:
    reader = Reader(library_of(settings).analyst)
    today = datetime.now().astimezone().date()
    for line in input_lines():
        try:
            text = decoded(line, _DECODER).text if arguments.jsonl else checked(line)
            if len(text) > MESSAGE_CHARACTERS:
                raise BadLineError(f"The bot reads up to {MESSAGE_CHARACTERS:,} characters.")
        except BadLineError as error:
            write_json({"error": str(error)})
        else:
            write_json(summarize(reader.read(text, today)))
