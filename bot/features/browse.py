"""/browse: the whole cookbook by section, narrowed by tapping ingredients. It needs no pantry."""

import asyncio
from dataclasses import replace
from textwrap import wrap

from bot import limits, queries, restrictions
from bot.actions import Action, Card, Run, ref
from bot.features import category, cook
from bot.messages import Reply
from bot.text import bold, capitalized, counted, in_rows, italic, lines, listing, paragraphs, text
from bot.turn import Replies, Turn, on_press, referred
from search.index import rowsets
from search.index.query import Filters, Query

# These come first; every other category follows as a section of its own.
_SECTIONS = {
    "Soups": ("soup",),
    "Salads and dressings": ("salad", "sauce and dressing"),
    "Mains": ("main",),
    "Baked goods": ("baked goods",),
    "Desserts": ("dessert",),
    "Breakfast": ("breakfast",),
    "Sides": ("side",),
    "Drinks": ("drink",),
}
_SECTIONS_PER_PAGE, _FOODS_OFFERED = 12, 9
# As many as a button can carry.
_MOST_FOODS, _REF_LENGTH = 4, len(ref(""))


class Browse(Action, frozen=True):
    # With none, the table of contents.
    section: str = ""
    # The chosen ingredients, one after the other.
    foods: str = ""
    skip: int = 0


def _sections(turn: Turn) -> dict[str, tuple[str, ...]]:
    rest = category.choices(turn, "categories")
    return _SECTIONS | {capitalized(n): (n,) for n in rest if (n,) not in _SECTIONS.values()}


async def command(turn: Turn, argument: str) -> Replies:
    section = ""
    if argument:
        wanted, sections = category.read(turn, argument)[0], _sections(turn)
        section = ref(next(title for title, names in sections.items() if names[0] == wanted))
    return await _browse(turn, Browse(section))


@on_press(Browse)
async def _browse(turn: Turn, action: Browse) -> Replies:
    ours = turn.has_home
    filters = Filters(await restrictions.binding(turn, ours))
    query = queries.build(turn, [turn.kitchen(ours)], filters)
    skip = min(max(action.skip, 0), limits.RESULTS)
    if not action.section:
        return [await asyncio.to_thread(_contents, turn, query, skip)]
    return [await asyncio.to_thread(_section, turn, ours, query, action, skip)]


def _count(turn: Turn, filters: Filters) -> int:
    shortlists = turn.index.shortlists(Query((), filters=filters))
    return sum(rowsets.count(shortlist.mask) for shortlist in shortlists)


def _contents(turn: Turn, query: Query, skip: int) -> Reply:
    counts = [
        (title, count)
        for title, names in _sections(turn).items()
        if (count := _count(turn, replace(query.filters, categories=names)))
    ]
    if not (shown := counts[skip:][:_SECTIONS_PER_PAGE]):
        return turn.reply("There's nothing to browse that fits. /import adds a recipe.")
    buttons = [Browse(ref(title)).button(f"{title} ({count:,})") for title, count in shown]
    rest = skip + _SECTIONS_PER_PAGE
    return turn.reply(
        lines(bold("The cookbook"), *(f"{title}: {count:,}" for title, count in shown)),
        *in_rows(buttons, 3),
        [Browse(skip=rest).button("More sections") if rest < len(counts) else None],
    )


def _section(turn: Turn, ours: bool, own: Query, action: Browse, skip: int) -> Reply:
    index, sections = turn.index, _sections(turn)
    title, known = referred(action.section, sections), [food.name for food in index.lexicon.foods]
    chosen = tuple(index.lexicon[referred(each, known)] for each in wrap(action.foods, _REF_LENGTH))
    filters = replace(own.filters, categories=sections[title], must_use=chosen)
    # The pantry does not choose the dishes here; it only says what each lacks.
    query = Query(chosen, own.staples, filters=filters, nudges=own.nudges)
    found, coverage = index.search(query, cook.PAGE + 1, skip), queries.coverage(turn, own)
    hits = [hit for each in found[: cook.PAGE] if (hit := index.explain(each.id, coverage))]
    common = index.common_foods(query, _FOODS_OFFERED) if len(chosen) < _MOST_FOODS else []

    def choosing(foods: str) -> Browse:
        return Browse(action.section, foods)

    including = f" with {listing(food.name for food in chosen)}" if chosen else ""
    numbered = list(enumerate(hits, skip + 1))
    words = paragraphs(
        text(bold(title + including), f" · {counted(_count(turn, filters), 'recipe')}"),
        lines(*(queries.describe(turn, number, hit, 0) for number, hit in numbered)),
        italic("Tap an ingredient to narrow it down.") if common else "",
    )
    narrower = [
        choosing(action.foods + ref(food.name)).button(f"+ {food.name} ({count:,})")
        for food, count in common
    ]
    more = Browse(action.section, action.foods, skip + cook.PAGE).button("More")
    back = choosing(action.foods[:-_REF_LENGTH]).button(f"✕ {chosen[-1].name}") if chosen else None
    has_more = len(found) > cook.PAGE and skip + cook.PAGE < limits.RESULTS
    return turn.reply(
        words,
        [Card(ours, hit.id).button(str(number)) for number, hit in numbered],
        *in_rows(narrower, 3),
        [more if has_more else None, back, Run("browse").button("All sections")],
        recipes=queries.offers(hits),
    )
