"""Gives a recipe its categories and its cuisine."""

from search.labels.categories import CATEGORIES
from search.labels.naming import Names

_CUISINES = """african, brazilian, british, cajun, caribbean, chinese, filipino, french, german,
    greek, indian, irish, italian, japanese, korean, mexican, middle eastern, moroccan, russian,
    southern, spanish, thai, vietnamese"""


class Labeller:
    def __init__(self) -> None:
        self.categories = tuple(CATEGORIES)
        self.cuisines = tuple(name.strip() for name in _CUISINES.split(","))
        named = [(name, name) for name in CATEGORIES]
        for field in ("names", "words"):
            for name, about in CATEGORIES.items():
                named += [(phrase, name) for phrase in getattr(about, field).split(",")]
        self._category_names = Names(named)
        others = [("tex-mex", "mexican"), ("creole", "cajun"), ("jamaican", "caribbean")]
        self._cuisine_names = Names([*((name, name) for name in self.cuisines), *others])

    def category_named(self, words: str, *, typos: bool = True) -> str | None:
        """The category that a person means by "stew", "biscuits" or "sopu"."""
        names = self._category_names
        return names.loosely(words) if typos else names.exactly(words)

    def cuisine_named(self, words: str, *, typos: bool = True) -> str | None:
        names = self._cuisine_names
        return names.loosely(words) if typos else names.exactly(words)
