"""/pair: what goes with some foods, or with the pantry, and the dishes nearest to them all."""

import asyncio
import re
from dataclasses import replace

from msgspec import structs
from xxhash import xxh32_intdigest

from bot import queries, restrictions
from bot.actions import Action, Card, Run, ref
from bot.features import cook
from bot.messages import Button, Reply, Text
from bot.state import Search
from bot.text import bold, capitalized, counted, lines, listing, paragraphs, quoted, text
from bot.turn import Replies, Turn, on_press, referred
from search.foods.lexicon import Food
from search.index.query import Filters, Hit, Query
from search.recommend.pairing import Pairings, stand_in

SUGGESTIONS, SURPRISES = 10, 3
# This many of the suggestions complete the set, and have a button.
_COMPLETING, _RECIPES = 3, 3
# Of this many good recipes, those that use the most of the set are shown.
_CONSIDERED = 9
_FEW_RECIPES = 3
_SURPRISE = re.compile(r"surprise(?: (?:me|us))?\b[\s,:!.]*(?:with )?", re.I)
_EXAMPLE = "/pair bacon, almonds"


class Pair(Action, frozen=True):
    ours: bool
    search: str
    # A food to add to the search's.
    food: str = ""
    surprise: bool = False


async def command(turn: Turn, argument: str) -> Replies:
    surprise = _SURPRISE.match(argument)
    argument = argument[surprise.end() :] if surprise else argument
    ours, search, doubts = cook.default_kitchen(turn), Search(), ""
    if argument:
        meaning = await turn.understand(argument, "ask")
        items = [*meaning.asked, *meaning.must_use, *meaning.have]
        names = [item.name for item in items]
        names += [doubt.options[0].name for doubt in meaning.ambiguous]
        guesses = [(item.guessed_from, item.name) for item in items if item.guessed_from]
        guesses += [(doubt.word, doubt.options[0].name) for doubt in meaning.ambiguous]
        doubts = " ".join(f"I took “{typed}” for {name}." for typed, name in guesses)
        search = Search(
            named=tuple(dict.fromkeys(names or meaning.unknown)),
            without=tuple(restrictions.names_of(meaning.without)),
            wishes=meaning.wishes,
        )
        if search == Search():
            words = text(f"I found no food in {quoted([argument])}. Try ", bold(_EXAMPLE), ".")
            return [turn.reply(words, pairings=())]
        await cook.remember(turn, ours, search)
    return await _show(turn, ours, search, bool(surprise), doubts)


@on_press(Pair)
async def _pressed(turn: Turn, action: Pair) -> Replies:
    search = cook.recalled(turn, action.ours, action.search)
    if action.food:
        added = referred(action.food, (food.name for food in turn.index.lexicon.foods))
        search = structs.replace(search, named=tuple(dict.fromkeys([*search.named, added])))
        await cook.remember(turn, action.ours, search)
    return await _show(turn, action.ours, search, action.surprise)


async def _show(turn: Turn, ours: bool, search: Search, surprise: bool, lead: str = "") -> Replies:
    query = await cook.query_for(turn, ours, search)
    return [await asyncio.to_thread(_Answer(turn, ours, search, query).reply, surprise, lead)]


def _entry(number: int, hit: Hit) -> Text:
    """The foods that were asked about need not be in the pantry, so it never says "you have"."""
    swapped = {have for have, _ in hit.swaps}
    uses = [name for name in hit.uses if name not in swapped]
    needs = [*hit.missing, *(want for _, want in hit.swaps)]
    said = f"Uses {queries.some(uses)}. " * bool(uses)
    said += f"Needs {queries.some(needs)}." if needs else "Needs nothing else."
    return lines(queries.heading(number, hit), f"   {said}")


class _Answer:
    def __init__(self, turn: Turn, ours: bool, search: Search, query: Query) -> None:
        self._turn, self._ours, self._search, self._query = turn, ours, search, query
        self._index, self._key = turn.index, cook.key_of(search)
        find = turn.index.lexicon.find
        self._unknown = [name for name in search.named if not find(name)]
        named = tuple(filter(None, map(find, search.named)))
        self._given = named if search.named else query.foods
        self._notes: list[str] = []

    def reply(self, surprise: bool, lead: str) -> Reply:
        can_add = bool(self._search.named)
        if self._unknown:
            self._notes.append(f"I don't know {quoted(self._unknown, 'or')}.")
        if surprise and not self._given and not self._search.named:
            self._given = self._anything()
        pairings = self._pairings()
        if surprise:
            foods = pairings.surprise(SURPRISES, self._seed)
        else:
            foods = pairings.best(SUGGESTIONS, is_pantry=not self._search.named)
        hits = self._nearest(foods[:_COMPLETING]) if foods or self._search.named else []
        entries = [_entry(n, hit) for n, hit in enumerate(hits, 1)]
        heading = (
            "Nearest recipes"
            + f", with {listing(f.name for f in foods[:_COMPLETING])}" * bool(foods)
        )
        words = paragraphs(
            " ".join(filter(None, [lead, *self._notes])),
            lines(bold(self._title(surprise)), self._listed(foods)) if foods else self._way_out(),
            cook.filters_note(self._turn, self._ours, self._search, self._query),
            lines(f"{heading}:", *entries) if hits else "",
        )
        return self._turn.reply(
            words,
            [Card(self._ours, hit.id).button(str(n)) for n, hit in enumerate(hits, 1)],
            [self._adding(food) for food in foods[:_COMPLETING] if can_add],
            [self._next_step(foods, surprise)],
            pairings=tuple(food.name for food in foods),
            recipes=queries.offers(hits),
        )

    @property
    def _seed(self) -> int:
        """Another for every press, and the same for a redelivery."""
        return xxh32_intdigest(self._turn.event_id.encode(errors="replace"))

    def _anything(self) -> tuple[Food, ...]:
        """With an empty pantry, the first food is a surprise too."""
        drawn = Pairings(self._index, self._query).any_food(self._seed)
        self._search = structs.replace(self._search, named=tuple(food.name for food in drawn))
        self._query = replace(self._query, named=frozenset(drawn))
        return tuple(drawn)

    def _pairings(self) -> Pairings:
        def pairings(foods: tuple[Food, ...]) -> Pairings:
            return Pairings(self._index, replace(self._query, foods=foods))

        found, used = pairings(self._given), list(self._given)
        if not self._search.named:
            return found
        filters = self._query.filters
        fits = " that fits the filters" * (filters != Filters())
        for food, count in found.evidence.items():
            if not count and (near := stand_in(self._index, food, filters)):
                self._notes.append(
                    f"No recipe here{fits} uses {food.name}, so I went by {near.name}."
                )
                used.append(near)
            elif not count:
                self._notes.append(f"No recipe here{fits} uses {food.name}.")
            elif count <= _FEW_RECIPES:
                self._notes.append(f"I have only {counted(count, 'recipe')} with {food.name}.")
        if len(used) == len(self._given):
            return found
        self._query = replace(self._query, named=self._query.named.union(used))
        return pairings(tuple(used))

    def _nearest(self, suggested: list[Food]) -> list[Hit]:
        """Found as if they had all these foods, and explained by what they really have."""
        index, query = self._index, self._query
        named = query.named if self._search.named else frozenset(suggested)
        foods = tuple(
            dict.fromkeys([*self._given, *sorted(named, key=lambda f: f.number), *suggested])
        )
        typed = tuple(self._unknown)
        if not suggested and not typed:
            return []
        completed = replace(query, foods=foods, typed=typed, named=named)
        asked = {food.name for food in named}.union(typed)
        found = index.search(completed, _CONSIDERED)
        found.sort(key=lambda hit: -len(hit.uses) - 2 * len(asked.intersection(hit.uses)))
        coverage = queries.coverage(self._turn, query)
        return [hit for hit in (index.explain(h.id, coverage) for h in found[:_RECIPES]) if hit]

    def _title(self, surprise: bool) -> str:
        given = f"{self._turn.whose(self._ours)} pantry"
        if self._search.named:
            names = [food.name for food in self._given]
            given = listing(names) if len(names) < 6 else queries.some(names)
        return f"Try this with {given}" if surprise else f"Good with {given}"

    def _listed(self, foods: list[Food]) -> str:
        is_private = self._ours or not self._turn.group
        held = {food for food in self._query.foods if is_private} - self._query.named
        names = [food.name + " ✓" * any(own.is_a(food) for own in held) for food in foods]
        return capitalized(", ".join(names))

    def _way_out(self) -> str:
        if not self._search.named and not self._given:
            return f"Tell me what you have, or name some foods: {_EXAMPLE}"
        if self._unknown and not self._given:
            return f"Check the spelling, or try a more general name: {_EXAMPLE}"
        if not any(food not in self._query.staples for food in self._given):
            return f"That goes with almost anything. Name something more particular: {_EXAMPLE}"
        if self._query.filters != Filters():
            return "I have nothing to add within the filters. Loosen one, or try another food."
        return "I learn what goes together from the cookbook, and it has no more to say on that."

    def _adding(self, food: Food) -> Button:
        return Pair(self._ours, self._key, ref(food.name)).button(f"+ {food.name}")

    def _next_step(self, foods: list[Food], surprise: bool) -> Button:
        if not foods and self._query.filters.categories and not self._search.wishes.categories:
            return Run("category", "off").button("Any category")
        if not foods:
            return Run("pair", "surprise").button("Surprise me")
        label = "Another surprise" if surprise else "Surprise me"
        return Pair(self._ours, self._key, surprise=True).button(label)
