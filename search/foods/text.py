"""Text to comparable words. Names, messages and recipe lines all pass through here."""

import re
import unicodedata
from functools import lru_cache

_MARKS = re.compile("[\u0300-\u036f\ufe0e\ufe0f\u200b-\u200d\u00ad\U0001f3fb-\U0001f3ff®™©]")
_VULGAR_FRACTION = re.compile("(?=[¼-¾⅐-⅞])")
_PLAIN = str.maketrans(
    {"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "⁄": "/", "∕": "/", "×": "x", "ı": "i"}
    | {"ø": "o", "œ": "oe", "æ": "ae", "ł": "l", "đ": "d", "、": ","}
    | dict.fromkeys("‐‑‒–—−", "-")
)
WORD = r"[^\W\d_]+|\d+|[%\u2600-\u27bf\U0001f300-\U0001faff]"
_WORD = re.compile(WORD)

_IRREGULAR_PLURALS = {
    "leaf": "leaves",
    "loaf": "loaves",
    "half": "halves",
    "foot": "feet",
    "goose": "geese",
    "chili": "chilies",
    "chilli": "chillies",
    "tomato": "tomatoes",
    "potato": "potatoes",
    "mango": "mangoes",
    "octopus": "octopuses",
}
_IRREGULAR_SINGULARS = {many: one for one, many in _IRREGULAR_PLURALS.items()} | {
    f"{one}s": one
    for one in ("cookie", "brownie", "veggie", "smoothie", "pie", "blondie", "quiche", "brioche")
}


def fold(text: str) -> str:
    """Lower case, with no accents and plain punctuation; "1½" becomes "1 1/2"."""
    if text.isascii():
        return text.lower()
    spaced = _VULGAR_FRACTION.sub(" ", _MARKS.sub("", text.replace("´", "'")))
    return _MARKS.sub("", unicodedata.normalize("NFKD", spaced)).casefold().translate(_PLAIN)


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text).replace("'", "").replace("&", " and ")))


def plural(word: str) -> str:
    if word in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[word]
    if word.endswith(("s", "x", "ch", "sh")):
        return word + "es"
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + "s"


@lru_cache(20_000)
def singular(word: str) -> str:
    if word in _IRREGULAR_SINGULARS:
        return _IRREGULAR_SINGULARS[word]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "xes", "sses", "oes")):
        return word[:-2]
    if word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3:
        return word[:-1]
    return word
