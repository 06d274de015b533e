"""Results: five dishes, why each, and what to do when there are none."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import msgspec
from msgspec import structs

from bot import limits, purchases, queries, restrictions
from bot.actions import Card, Choices, Loosen, Narrow, Results, Run, ref
from bot.features import freshness
from bot.messages import Button, Reply, Span
from bot.state import Facet, Kitchen, Search
from bot.text import bold, capitalized, counted, italic, lines, listing, paragraphs, quoted, text
from bot.turn import Replies, Turn, on_press
from bot.understand.meaning import Wishes
from search.index.query import Filters, Hit, Query

PAGE, _PAGES_WEIGHED = 5, 8
# For this long, "nothing to buy" or /category goes on from the foods last named.
_FOLLOW_UP_SECONDS = 1800
_TOO_BROAD = frozenset({"main", "baked goods"})


def default_kitchen(turn: Turn) -> bool:
    """In a group, the household's pantry if it has one."""
    return turn.has_home and turn.means_ours(bool(turn.kitchen(True).pantry))


def key_of(search: Search) -> str:
    return "" if search == Search() else ref(msgspec.json.encode(search).decode())


def keep_search(kitchen: Kitchen, search: Search, now: float) -> None:
    key = key_of(search)
    older = [item for item in kitchen.searches.items() if item[0] != key]
    kitchen.searches = dict([*older, (key, search)][-limits.SEARCHES_REMEMBERED :])
    kitchen.searched_at = now


async def remember(turn: Turn, ours: bool, search: Search) -> None:
    """So that its buttons can point to it."""
    if search != Search():
        await turn.ensure(turn.owner(ours), lambda kitchen: keep_search(kitchen, search, turn.now))


def recalled(turn: Turn, ours: bool, key: str) -> Search:
    """Someone else's search, or a forgotten one, becomes a plain one of the presser's own."""
    return turn.kitchen(ours).searches.get(key, Search())


def continuing(turn: Turn, ours: bool, search: Search) -> Search:
    """A request that only narrows keeps the foods of the search just before it."""
    only_narrows = not search.named and search != Search()
    return with_foods_just_named(turn, ours, search) if only_narrows else search


def with_foods_just_named(turn: Turn, ours: bool, search: Search) -> Search:
    kitchen = turn.kitchen(ours)
    if not kitchen.searches or turn.now - kitchen.searched_at >= _FOLLOW_UP_SECONDS:
        return search
    last = next(reversed(kitchen.searches.values()))
    gone = {
        name for change in kitchen.history for name, (_, now) in change.pantry.items() if not now
    }
    named = tuple(name for name in last.named if name in kitchen.pantry or name not in gone)
    return structs.replace(search, named=named, only_named=last.only_named and bool(named))


def standing(turn: Turn, ours: bool, facet: Facet) -> tuple[str, ...]:
    chosen = turn.kitchen(ours).standing.get(facet)
    return chosen.names if chosen and chosen.until > turn.now else ()


def _facets(filters: Filters) -> dict[Facet, str]:
    """Those in force, in words."""
    names: dict[Facet, tuple[str, ...]] = {
        "cuisines": filters.cuisines,
        "categories": filters.categories,
    }
    return {facet: listing(chosen, "or") for facet, chosen in names.items() if chosen}


async def query_for(turn: Turn, ours: bool, search: Search) -> Query:
    lexicon, wishes = turn.index.lexicon, search.wishes
    filters = Filters(
        restrictions=await restrictions.binding(turn, ours)
        | restrictions.resolve(lexicon, search.without, wishes.diets),
        categories=wishes.categories
        or (() if search.title else standing(turn, ours, "categories")),
        cuisines=wishes.cuisines or (() if search.title else standing(turn, ours, "cuisines")),
        must_use=tuple(filter(None, map(lexicon.find, search.must_use))),
        most_minutes=wishes.most_minutes,
        most_calories=wishes.most_calories,
        high_protein=wishes.high_protein,
        most_missing=wishes.most_missing,
    )
    return queries.build(turn, [turn.kitchen(ours)], filters, search.named, search.only_named)


async def find(turn: Turn, title: str) -> Replies:
    if not title:
        return [turn.reply(text("Which dish? For example: ", bold("/find lasagna")))]
    ours, search = default_kitchen(turn), Search(title=title[:100])
    await remember(turn, ours, search)
    return await show(turn, ours, search)


async def show(
    turn: Turn,
    ours: bool,
    search: Search,
    lead: str = "",
    also: Iterable[Button | None] = (),
    page: Results | None = None,
) -> Replies:
    is_blind = _must_hide_pantry(turn, ours) and bool(search.named or search.title)
    query = await query_for(
        turn, ours, structs.replace(search, only_named=True) if is_blind else search
    )
    if not search.title:
        query = await turn.taste.nudge(turn.index, query, turn.me)
    digest, skip = _digest(query), 0
    if page and page.skip:
        if page.digest == digest:
            skip = min(max(page.skip, 0), limits.RESULTS)
        else:
            lead = "The pantry or the filters are different now, so here is the top again."
    amounts = Kitchen() if is_blind else turn.kitchen(ours)
    hits, short = await asyncio.to_thread(_page, turn, amounts, search, query, skip)
    if hits:
        if search == Search() and not skip:
            await _note_leader(turn, ours, hits[0])
        reply = _results(turn, ours, search, query, hits, short, skip, lead, also)
    else:
        words, buttons = await asyncio.to_thread(_way_out, turn, ours, search, query, skip)
        note = filters_note(turn, ours, search, query)
        reply = turn.reply(paragraphs(lead, words, note), buttons, also, recipes=())
    if _must_hide_pantry(turn, ours) and not is_blind:
        reply = replace(reply, to=turn.person)
    return [reply, *await freshness.ask(turn, ours)]


def _must_hide_pantry(turn: Turn, ours: bool) -> bool:
    """In a group, dishes come from the foods said aloud, or else in private."""
    return bool(turn.group and not ours and turn.me.pantry)


async def _note_leader(turn: Turn, ours: bool, hit: Hit) -> None:
    """Only the day's first, so that a search seldom writes. It counts from tomorrow."""
    today = turn.today

    def note(kitchen: Kitchen) -> None:
        led = kitchen.led_on.items()
        recent = {id: day for id, day in led if (today - day).days < queries.FAMILIAR_DAYS}
        kitchen.led_on = recent | {hit.id: today}

    kitchen = turn.kitchen(ours)
    # A dish that leads in spite of its sinking must stay as sunk today, or the pages would shift.
    if kitchen.pantry and today not in kitchen.led_on.values() and hit.id not in kitchen.led_on:
        await turn.ensure(turn.owner(ours), note)


def _page(
    turn: Turn, kitchen: Kitchen, search: Search, query: Query, skip: int
) -> tuple[list[Hit], dict[str, list[str]]]:
    """One hit more than a page, to know whether to offer More; by id, what is in short supply."""
    index, limit = turn.index, query.filters.most_missing
    fetch = (
        partial(index.find, search.title, query) if search.title else partial(index.search, query)
    )
    if not any(lot.amount for lots in kitchen.pantry.values() for lot in lots):
        return fetch(PAGE + 1, skip), {}
    coverage = queries.coverage(turn, query)
    # The index knows no amounts, so a limit on purchases is applied again here.
    hits = fetch(PAGE + 1, skip) if limit is None else fetch(skip + _PAGES_WEIGHED * PAGE, 0)
    short = {hit.id: purchases.too_little(turn, kitchen, coverage, hit) for hit in hits}
    if limit is not None:
        within = [hit for hit in hits if len(hit.missing) + len(short[hit.id]) <= limit]
        hits = within[skip:][: PAGE + 1]
    return hits, short


def _digest(query: Query) -> str:
    filters, barred = query.filters, query.filters.restrictions
    foods = (query.foods, query.staples, query.named, query.urgent, barred.foods)
    parts = [sorted(food.number for food in group) for group in foods]
    rest = query.typed, sorted(barred.tags | barred.words), _facets(filters), query.nudges
    return ref(f"{parts}{rest}{query.rotation}")[:6]


def _results(
    turn: Turn,
    ours: bool,
    search: Search,
    query: Query,
    hits: list[Hit],
    short: dict[str, list[str]],
    skip: int,
    lead: str,
    also: Iterable[Button | None],
) -> Reply:
    key, shown = key_of(search), hits[:PAGE]
    size = len(query.foods) + len(query.typed)
    # Dates, like the pantry's size, are the owner's business.
    is_private = ours or not turn.group
    due = turn.stock(turn.kitchen(ours)).due_soon() if is_private and query.urgent else None
    if not lead and not size and not search.title:
        lead = "The pantry is empty, so here are some simple dishes. Tell me what you have!"
    elif not lead and (turn.group or ours) and not (search.named or search.title):
        lead = f"From {turn.whose(ours)} pantry:"
    entries = [
        queries.describe(turn, number, hit, size * is_private, due, short.get(hit.id, ()))
        for number, hit in enumerate(shown, skip + 1)
    ]
    has_more = len(hits) > PAGE and skip + PAGE < limits.RESULTS
    controls = [
        Results(ours, key, skip + PAGE, _digest(query)).button("More") if has_more else None
    ]
    for facet, words in _facets(query.filters).items():
        controls.append(Narrow(ours, key, facet).button(f"✕ {capitalized(words)}"))
    if not search.title and not query.filters.categories:
        kinds = dict.fromkeys(c for hit in hits for c in hit.categories if c not in _TOO_BROAD)
        controls += [
            Narrow(ours, key, "categories", ref(name)).button(capitalized(name))
            for name in [*kinds][:2]
        ]
        controls.append(Choices(ours, key, "categories").button("Categories"))
    mine = (
        Results(False).button("From my pantry") if turn.group and (ours or search.named) else None
    )
    return turn.reply(
        paragraphs(lead, lines(*entries), filters_note(turn, ours, search, query)),
        [Card(ours, hit.id).button(str(number)) for number, hit in enumerate(shown, skip + 1)],
        controls,
        [*also, mine],
        recipes=queries.offers(shown),
    )


def _wishes_in_words(search: Search) -> dict[str, str]:
    """By the field to drop to loosen it."""
    wishes, missing = search.wishes, search.wishes.most_missing
    words = {
        "most_minutes": wishes.most_minutes is not None and f"up to {wishes.most_minutes} min",
        "most_calories": wishes.most_calories is not None and f"up to {wishes.most_calories} kcal",
        "high_protein": wishes.high_protein and "high protein",
        "most_missing": missing is not None
        and (f"up to {missing} missing" if missing else "nothing to buy"),
        "must_use": bool(search.must_use) and f"must use {listing(search.must_use)}",
        "diets": bool(wishes.diets) and listing(wishes.diets),
        "without": bool(search.without) and f"without {listing(search.without, 'or')}",
    }
    return {field: said for field, said in words.items() if said}


def _in_force(turn: Turn, ours: bool, search: Search, query: Query) -> str:
    said = [*_facets(query.filters).values(), *_wishes_in_words(search).values()]
    if not turn.group:
        said += restrictions.describe(turn.index.lexicon, turn.me)
    if ours and turn.has_home:
        said.append("fits everyone")
    filters = " · ".join(filter(None, said))
    return filters and f"Filters: {filters}"


def filters_note(turn: Turn, ours: bool, search: Search, query: Query) -> Span | str:
    in_force = _in_force(turn, ours, search, query)
    return italic(in_force) if in_force else ""


def _loosened(search: Search, field: str) -> Search:
    if field in Wishes.__struct_fields__:
        wishes = structs.replace(search.wishes, **{field: getattr(Wishes(), field)})
        return structs.replace(search, wishes=wishes)
    return structs.replace(search, **{field: ()}) if field in ("must_use", "without") else search


def _looser_queries(turn: Turn, search: Search, query: Query) -> Iterator[tuple[str, str, Query]]:
    filters = query.filters
    for field, words in (*_facets(filters).items(), *_wishes_in_words(search).items()):
        if field not in ("diets", "without"):
            looser = replace(filters, **{field: getattr(Filters(), field)})
            yield field, words, replace(query, filters=looser)


def _way_out(
    turn: Turn, ours: bool, search: Search, query: Query, skip: int
) -> tuple[str, list[Button]]:
    """No dead ends: names the filter to loosen, or the one purchase that opens the most."""
    key, again = key_of(search), Run("cook").button("What can I cook?")
    if skip:
        return "That's all I found.", [again]
    suits = " that fits the filters" if query.filters.restrictions else ""
    if search.title and suits and turn.index.find(search.title, Query(()), 1):
        return f"I have {quoted([search.title])}, but no recipe for it{suits}.", [again]
    if search.title:
        return f"I found no recipe called {quoted([search.title])}. Try fewer words.", [again]
    if not turn.index.size:
        return "The cookbook is empty. Its owner can add to it with “pantrybot recipes add”.", []

    def button(field: str, words: str) -> Button:
        facet = next((facet for facet in _facets(query.filters) if facet == field), None)
        action = Narrow(ours, key, facet) if facet else Loosen(ours, key, field)
        return action.button(f"Drop “{words}”")

    every = list(_looser_queries(turn, search, query))
    helping = [(field, words) for field, words, looser in every if turn.index.search(looser, 1)]
    one_off = [item for item in _wishes_in_words(search).items() if item[0] in ("diets", "without")]
    choices = helping or [(field, words) for field, words, _ in every] + one_off
    said = "Nothing fits."
    if choices:
        said += f" Try dropping {quoted([words for _, words in choices], 'or')}."
    else:
        said = f"No recipe{suits} uses that. Tell me what else you have, or /find a dish by name."
    if query.filters.most_missing is not None and (purchase := turn.index.best_purchase(query)):
        said += f" Buying {purchase[0]} would open {counted(purchase[1], 'recipe')}."
    return said, [button(*choice) for choice in choices[:4]]


@on_press(Results)
async def _more(turn: Turn, action: Results) -> Replies:
    return await show(turn, action.ours, recalled(turn, action.ours, action.search), page=action)


@on_press(Loosen)
async def _loosen(turn: Turn, action: Loosen) -> Replies:
    search = _loosened(recalled(turn, action.ours, action.search), action.wish)
    await remember(turn, action.ours, search)
    return await show(turn, action.ours, search)
