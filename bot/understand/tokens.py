"""A message as words and punctuation that remember where they were typed."""

import re
from dataclasses import dataclass
from functools import lru_cache

from bot.understand.phrasebook import AFTER_HAS, AFTER_IS, SHORTHAND
from search.foods.text import WORD, fold

_TOKEN = re.compile(
    r"(?P<skip>^[ \t]*\d{1,2}[.)](?= ?[^\W\d])|https?://\S+|(?<!\S)@\w+|(?<=\w)-(?=\w)"
    r"|[:;]-?[()dp](?!\w)|(?:(?<=\blb)|(?<=\blbs)|(?<=\boz)|(?<=\bapprox))\.)"
    rf"|w/o(?:ut)?\b|w/|[^\W\d_]+(?:'[^\W\d_]+)*|{WORD}"
    r"|(?P<inside>(?<=\d)[.,/:](?=\d))|\.{2,}|\n\s*\n|[\n.!?,;:&+/|()•·*=-]",
    re.MULTILINE,
)
_MARKS = {"&": "and", "+": "and", "!": ".", "=": ":"} | dict.fromkeys(";|()•·*✅✔✓☑", ",")
_fold_letter = lru_cache(4096)(fold)


@dataclass(slots=True)
class Tokens:
    original: str
    folded: str
    # For each place in the folded text, the place in the original.
    origins: list[int] | range
    words: list[str]
    spans: list[tuple[int, int]]

    def typed(self, start: int, end: int) -> str:
        """The words from start to end as they were typed."""
        if start >= end:
            return ""
        first, last = self.origins[self.spans[start][0]], self.origins[self.spans[end - 1][1]]
        return " ".join(self.original[first:last].split())


def tokenize(text: str) -> Tokens:
    if text.isascii():
        tokens = Tokens(text, text.lower(), range(len(text) + 1), [], [])
    else:
        letters = [_fold_letter(letter) for letter in text]
        origins = [at for at, folded in enumerate(letters) for _ in folded]
        tokens = Tokens(text, "".join(letters), [*origins, len(text)], [], [])
    matches = [m for m in _TOKEN.finditer(tokens.folded.replace("`", "'")) if not m.lastgroup]
    for at, match in enumerate(matches):
        following = matches[at + 1][0] if at + 1 < len(matches) else ""
        start, end = match.span()
        if verb := _contracted_verb(match[0], following):
            tokens.words += [match[0][:-2].replace("'", ""), verb]
            tokens.spans += [(start, end - 2), (end - 2, end)]
            continue
        for word in _plain(match[0]):
            tokens.words.append(word)
            tokens.spans.append((start, end))
    return tokens


def _contracted_verb(token: str, following: str) -> str | None:
    """The verb in "milk's off" and "the milk's gone"; there is none in "goat's milk"."""
    if not token.endswith("'s") or token.replace("'", "") in SHORTHAND:
        return None
    return "has" if following in AFTER_HAS else "is" if following in AFTER_IS else None


def _plain(token: str) -> list[str]:
    if len(token) > 1 and token[0] in ".\n":
        return ["," if token[0] == "." else "."]
    bare = token.replace("'", "")
    if written_out := SHORTHAND.get(token) or SHORTHAND.get(bare):
        return written_out.split()
    return [_MARKS.get(bare, bare)]
