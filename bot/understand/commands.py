"""Commands in plain words that take no list of foods."""

import re
from bisect import bisect_left
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from bot.understand import phrasebook
from bot.understand.pieces import JOINTS
from bot.understand.tokens import Tokens

_LONGEST_CLAUSE = 30


class Command(NamedTuple):
    name: str
    argument: str
    start: int
    end: int


@cache
def _patterns(table: str) -> list[tuple[str, re.Pattern[str]]]:
    """Each command, with its fixed argument if any, and the pattern of all its phrasings."""
    tables = phrasebook.load("commands")
    return [
        (name, re.compile(phrasebook.any_line(lines, tables["shared"])))
        for name, lines in tables[table].items()
    ]


def find_commands(tokens: Tokens, table: str = "commands") -> list[Command]:
    """At most one for each clause, from that table of commands.toml."""
    found, start = [], 0
    for end, word in enumerate([*tokens.words, "."]):
        if JOINTS.get(word) in ("comma", "line", "stop", "question"):
            places = [
                at for at in range(start, end) if tokens.words[at] not in phrasebook.POLITENESS
            ]
            if places and (command := _in_clause(tokens, places[-_LONGEST_CLAUSE:], table)):
                found.append(command)
            start = end + 1
    return found


def _is_denied(command: str, before: str) -> bool:
    """ "Don't clear the list", but "I don't know how this works"."""
    is_a_question = command in ("help", "cook")
    return not (is_a_question or phrasebook.NEGATIONS.isdisjoint(before.split()[-3:]))


def _in_clause(tokens: Tokens, places: list[int], table: str) -> Command | None:
    said = [tokens.words[at] for at in places]
    text = " ".join(said)
    for key, pattern in _patterns(table):
        match = pattern.search(text)
        if match and not _is_denied(key, text[: match.start()]):
            offsets = [0, *accumulate(len(word) + 1 for word in said)]
            spans = [
                (places[bisect_left(offsets, start)], places[bisect_left(offsets, end) - 1] + 1)
                for start, end in (match.span(), match.span(match.lastindex or 0))
            ]
            name, _, fixed = key.partition(" ")
            typed = tokens.typed(*spans[1]) if match.lastindex else ""
            return Command(name, f"{fixed} {typed}".strip(), *spans[0])
    return None
