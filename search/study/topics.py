"""Names clusters after their recipes' clean titles, and merges those of the same name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from search.foods.text import words
from search.study.sample import Document


class Topic(NamedTuple):
    name: str
    # Places in the sample.
    members: list[int]


def commonest(counts: Counter[str], limit: int) -> list[tuple[str, int]]:
    """Ties go by the alphabet, so that the order of the recipes does not matter."""
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]


def naming_titles(documents: Iterable[Document]) -> list[tuple[str, int]]:
    """The commonest clean title, and the next if it is more than half as common."""
    top = commonest(Counter(filter(None, (document.clean_title for document in documents))), 2)
    return [(title, count) for title, count in top if 2 * count > top[0][1]]


def named_topics(groups: Iterable[list[int]], documents: Sequence[Document]) -> list[Topic]:
    # "Soup and stew" is the same name as "stew and soup".
    merged: dict[frozenset[str], tuple[str, set[int]]] = {}
    for group in sorted(filter(None, groups), key=len, reverse=True):
        members = [documents[at] for at in group]
        top = naming_titles(members) or commonest(Counter(map(_whole_title, members)), 1)
        titles = [title for title, _ in top]
        merged.setdefault(frozenset(titles), (" and ".join(titles), set()))[1].update(group)
    return [Topic(name, sorted(members)) for name, members in merged.values()]


def _whole_title(document: Document) -> str:
    """For a cluster whose titles are nothing but foods."""
    return " ".join(words(document.recipe.title)) or "untitled"
