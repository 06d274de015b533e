"""The dish that a title names, if the recipe's foods bear it out."""

from collections.abc import Iterable
from typing import NamedTuple

from search.foods.lexicon import Food, Lexicon
from search.labels.anchors import Category, foods_named
from search.labels.evidence import Evidence, Phrasebook
from search.labels.makeup import Course, Makeup
from search.labels.naming import Stems

TITLE_KEYS = ("titles", "sweet_titles", "savoury_titles")
_DISH_FOODS = frozenset({"protein", "starch", "vegetable", "fruit", "nut"})
# Pork chops and gravy are no gravy.
_MOST_FLESH_IN_A_SAUCE = 0.45


class Kind:
    """A category, and what it asks of a recipe."""

    def __init__(self, name: str, about: Category, lexicon: Lexicon) -> None:
        self.name, self.about = name, about
        self.needs, self.foods, self.made_of = (
            _outermost(names, lexicon) for names in (about.needs, about.foods, about.made_of)
        )

    def course(self, makeup: Makeup) -> Course | None:
        about = self.about
        if about.course is None:
            return None
        course = Course[about.course.upper()]
        if course is Course.MEAL and makeup.is_sweet:
            return Course.SWEET
        # A plain loaf is a side, but a pie is a dinner only if it is clearly savoury.
        is_savoury = makeup.is_savoury if about.savoury_course == "meal" else not makeup.is_sweet
        if about.savoury_course and is_savoury:
            return Course[about.savoury_course.upper()]
        return course

    def bears_out(self, key: str, evidence: Evidence, makeup: Makeup) -> bool:
        """Whether to believe a title with a phrase from under that key."""
        if key == "sweet_titles" and makeup.is_savoury:
            return False
        if key == "savoury_titles" and makeup.is_sweet:
            return False
        is_solid = evidence.roles["starch"] + evidence.roles["protein"] > 0.15
        if self.about.course == "drink" and is_solid and not makeup.could_be_drunk:
            return False
        if self.name == "sauce and dressing" and makeup.flesh > _MOST_FLESH_IN_A_SAUCE:
            return False
        return not self.needs or not self.needs.isdisjoint(evidence.families)

    def admits(self, evidence: Evidence, makeup: Makeup) -> bool:
        """Whether a recipe can be of this kind, when its title does not say so."""
        about = self.about
        if about.course == "drink":
            suits = makeup.could_be_drunk
        elif about.course == "sweet":
            suits = makeup.is_sweet or (about.savoury_course is not None and makeup.flesh < 0.1)
        elif about.course == "component":
            suits = makeup.flesh < 0.2
        else:
            suits = not (makeup.is_sweet and (about.savoury_titles or about.made_of))
        suits = suits and evidence.wetness >= (about.liquid or 0)
        return suits and self.bears_out("titles", evidence, makeup)


class Reading(NamedTuple):
    named: list[Kind]
    hinted: list[Kind]
    # The words that name the dish and where they end, or the food that stands in their place.
    dish: Stems = ()
    end: int = 0
    food: Food | None = None


def phrases(kinds: Iterable[Kind], key: str) -> list[tuple[str, Kind]]:
    return [(phrase, kind) for kind in kinds for phrase in getattr(kind.about, key)]


class TitleReader:
    def __init__(self, kinds: list[Kind], lexicon: Lexicon) -> None:
        self._foods = lexicon.names
        # A category with no course says nothing against the others, so it is read apart.
        self._dishes = _book([kind for kind in kinds if kind.about.course])
        self._extras = _book([kind for kind in kinds if not kind.about.course])
        self._anywhere = Phrasebook(phrases(kinds, "anywhere"))
        self._served_with = Phrasebook(phrases(kinds, "served_with"))

    def __call__(self, evidence: Evidence, makeup: Makeup) -> Reading:
        heading = evidence.headings[0]
        readings = [
            self._read(words, self._dishes, evidence, makeup) for words in evidence.headings
        ]
        first = readings[0]
        best = first if first.food else next((each for each in readings if each.named), first)
        named = list(best.named)
        course = named[0].course(makeup) if named else None
        for kind in self._anywhere.within(heading):
            is_in_keeping = course is None or kind.course(makeup) in (course, None)
            if is_in_keeping and kind.admits(evidence, makeup):
                named.append(kind)
        hinted = [kind for each in readings for kind in each.named + each.hinted]
        if not named and not (best.food and best.food.role == "protein"):
            hinted += self._served_with.within(evidence.title)
        if self._extras:
            extra = self._read(heading, self._extras, evidence, makeup)
            if extra.end >= first.end:
                named, hinted = named + extra.named, hinted + extra.hinted
                best = best._replace(dish=best.dish + extra.dish)
        return best._replace(named=named, hinted=hinted)

    def beside(self, evidence: Evidence) -> set[Kind]:
        """The salad of "chicken with fennel salad"."""
        rest = evidence.title[len(evidence.headings[0]) :]
        found = self._dishes.within(rest) if rest[:1] == ("with",) else []
        return {kind for kind, key in found if key != "hints"}

    def _read(
        self, words: Stems, book: Phrasebook[tuple[Kind, str]], evidence: Evidence, makeup: Makeup
    ) -> Reading:
        """Back from the end, to a dish or a food: chili chicken is no chili."""
        hinted: list[Kind] = []
        for end in range(len(words), 0, -1):
            for start, meanings in book.ending(words, end):
                named = [
                    kind
                    for kind, key in meanings
                    if key != "hints" and kind.bears_out(key, evidence, makeup)
                ]
                if named:
                    return Reading(named, [], words[start:end], end)
                hinted = hinted or [kind for kind, key in meanings if key == "hints"]
            food = self._foods.get(words[max(end - 2, 0) : end])
            food = food or self._foods.get(words[end - 1 : end])
            if food and food.role in _DISH_FOODS:
                return Reading([], hinted, food=food)
            if hinted:
                break
        return Reading([], hinted)


def _book(kinds: list[Kind]) -> Phrasebook[tuple[Kind, str]]:
    keys = (*TITLE_KEYS, "hints")
    return Phrasebook((text, (kind, key)) for key in keys for text, kind in phrases(kinds, key))


def _outermost(names: Iterable[str], lexicon: Lexicon) -> frozenset[Food]:
    """So that no food's weight is counted twice."""
    foods = {food for name in names for food in foods_named(name, lexicon)}
    return frozenset(food for food in foods if foods.isdisjoint(food.ancestors))
