import re
from pathlib import Path

import pytest

from benchmarks.eval_messages import expected, understood
from bot.commands import COMMANDS

_SECTIONS = Path(__file__).with_name("messages.txt").read_text(encoding="utf-8").split("\n## ")[1:]
MESSAGES = {intent: lines for intent, *lines in map(str.splitlines, _SECTIONS)}
FIELDS = {"+": "have", "-": "gone", "!": "avoid"}


def labelled(intent, line):
    text, _, foods = line.partition(" =>")
    row = {"intent": None if intent == "nothing" else intent, "have": [], "gone": [], "avoid": []}
    for sign, names in re.findall(r" ([+!-])(.+?)(?= [+!-]|$)", foods):
        row[FIELDS[sign]] = names.split(",")
    return text.replace("\\n", "\n"), row


@pytest.mark.parametrize("intent", MESSAGES)
def test_messages_in_many_voices_are_understood_exactly(read, analyst, intent):
    rows = dict(labelled(intent, line) for line in MESSAGES[intent])
    got = {text: understood(analyst, read(text)) for text in rows}
    assert got == {text: expected(analyst, row) for text, row in rows.items()}


PLAIN_WORDS = [
    ("show my pantry", "pantry", ""),
    ("what do we have?", "pantry", ""),
    ("what ingredients go in potato skins", "find", "potato skins"),
    ("can I use yogurt for sour cream", "swap", "sour cream"),
    ("set category to soup", "category", "soup"),
    ("how do I make Banana Bread?", "find", "Banana Bread"),
    ("add 2 lemons and milk to the list", "list", "2 lemons, milk"),
    ("take bread off the list", "list", "remove bread"),
    ("I'm out of bananas; add to shopping list", "list", "bananas"),
    ("count me in", "dinner", "in"),
    ("I can bring wine", "dinner", "bring wine"),
    ("plan 4 dinners", "plan", "4"),
    ("undo that", "undo", ""),
    ("what can you do?", "help", ""),
    ("what is my diet", "diet", ""),
    ("what am I allergic to?", "allergy", ""),
    ("show my dislikes", "dislike", ""),
    ("I always have garlic", "staples", "add garlic"),
    ("my favourites", "saved", ""),
    ("remind me at 6pm", "remind", "6pm"),
    ("stop reminding me", "remind", "off"),
    ("show the household", "household", ""),
    ("use metric", "settings", "metric"),
    ("my timezone is Europe/Paris", "settings", "timezone Europe/Paris"),
    ("empty my pantry", "clear", ""),
    ("invite a friend", "invite", ""),
    ("export my data", "export", ""),
    ("forget me", "forget", ""),
    ("let me browse", "browse", ""),
    ("set cuisine to thai", "cuisine", "thai"),
    ("what goes with bacon and almonds?", "pair", "bacon, almonds"),
    ("surprise me", "pair", "surprise"),
    ("what can I use instead of buttermilk?", "swap", "buttermilk"),
    ("what should I buy?", "buy", ""),
    ("rate it 4 stars", "rate", "4"),
    ("recommend me something", "foryou", ""),
    ("import a recipe", "import", ""),
    ("my recipes", "cookbook", ""),
]


@pytest.mark.parametrize(("text", "command", "argument"), PLAIN_WORDS)
def test_plain_words_give_a_command_and_its_argument(read, text, command, argument):
    meaning = read(text)
    assert (meaning.command, meaning.argument) == (command, argument)


def test_every_command_has_a_plain_words_form():
    # These four are what any other message does.
    covered = {"add", "remove", "cook", "start"} | {command for _, command, _ in PLAIN_WORDS}
    assert {command.name for command in COMMANDS} <= covered
