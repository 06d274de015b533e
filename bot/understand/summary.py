"""A Meaning as the JSON that `pantrybot parse` prints."""

from collections.abc import Iterable
from typing import Any

import msgspec

from bot.understand.meaning import Avoided, Item, Meaning


def summarize(meaning: Meaning) -> dict[str, Any]:
    added = meaning.have + meaning.bought
    named = added + meaning.gone + meaning.moved + meaning.asked + meaning.must_use
    avoided = meaning.without + meaning.allergies + meaning.dislikes
    guessed: list[Item | Avoided] = [*named, *avoided]
    details = {
        "argument": meaning.argument,
        "amounts": {item.name: str(item.amount) for item in named if item.amount},
        "dates": {item.name: list(map(str, item.dates)) for item in added if item.dates},
        "guesses": {each.guessed_from: each.name for each in guessed if each.guessed_from},
        "ambiguous": [each.word for each in meaning.ambiguous],
        "moved": {item.name: item.storage for item in meaning.moved},
        "asked": _foods(meaning.asked + meaning.must_use),
        "allergies": _names(meaning.allergies),
        "has_unclear_allergy": meaning.has_unclear_allergy,
        "diets": meaning.diets,
        "lifted": _names(meaning.lifted) + meaning.lifted_diets,
        "wishes": msgspec.to_builtins(meaning.wishes),
    }
    return {
        "intent": _intent(meaning),
        "have": _foods(added),
        "gone": _foods(meaning.gone),
        "avoid": _names(avoided),
        "unknown": meaning.unknown,
    } | {key: value for key, value in details.items() if value}


def _intent(meaning: Meaning) -> str | None:
    intents = (
        ("add", meaning.have or meaning.bought or meaning.ambiguous or meaning.moved),
        ("remove", meaning.gone),
        (meaning.command, meaning.command),
        ("allergy", meaning.allergies or meaning.lifted or meaning.has_unclear_allergy),
        ("dislike", meaning.dislikes),
        ("diet", meaning.diets or meaning.lifted_diets),
        ("cook", meaning.wants_ideas),
    )
    return next((name for name, applies in intents if applies), None)


def _foods(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(item.name for item in items if item.food))


def _names(avoided: Iterable[Avoided]) -> list[str]:
    return list(dict.fromkeys(name for each in avoided for name in each.tags or [each.name]))
