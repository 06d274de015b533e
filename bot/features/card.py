"""A recipe's card."""

import re
from urllib.parse import urlsplit

from bot import limits, purchases, queries, restrictions
from bot.actions import Card, Cooked, Correct, Have, Never, OutOf, Rescale, Save, Shop, ref
from bot.features import rate, swap
from bot.limits import Refusal
from bot.messages import Button, Reply, Span, Text
from bot.state import Kitchen
from bot.text import bold, duration, in_rows, italic, joined, lines, listing, paragraphs, text
from bot.turn import Replies, Turn, on_press
from search.foods.coverage import Coverage, Match
from search.foods.lexicon import Food
from search.foods.lines import Line
from search.foods.scaling import scaled_line
from search.foods.units import System
from search.index.query import Filters, Hit
from search.labels.diets import ALLERGENS
from search.labels.profile import Profile

_CHECK_LABELS = (
    "I go by what foods usually contain, and brands differ. "
    "With an allergy, always check the labels."
)
_MOST_FOOD_BUTTONS = 20
_COOKED = re.compile(r"\b(?:cooked|left-?over|rotisserie)\b", re.I)


def servings_for(turn: Turn, ours: bool, profile: Profile, wanted: int) -> int:
    """A household's usual number suits a dinner, not a batch of 36 cookies."""
    own = max(round(profile.servings), 1)
    usual = turn.settings(ours).servings if profile.servings_are_stated and own <= 8 else None
    return min(max(wanted or usual or own, 1), max(limits.SERVINGS, own))


def factor_for(profile: Profile, servings: int) -> float:
    return servings / max(round(profile.servings), 1)


async def covered(
    turn: Turn, ours: bool, recipe_id: str, with_pantry: bool = True
) -> tuple[Profile, Coverage, Hit]:
    profile = await turn.profile(recipe_id)
    filters = Filters(await restrictions.binding(turn, ours))
    query = queries.build(turn, [turn.kitchen(ours)], filters, only_named=not with_pantry)
    coverage = queries.coverage(turn, query)
    hit = turn.index.explain(recipe_id, coverage)
    assert hit, "it has a profile"
    return profile, coverage, hit


@on_press(Card, Rescale)
async def show(turn: Turn, action: Card) -> Replies:
    ours = action.ours
    # A group must not learn from the ticks what is in someone's own pantry.
    with_pantry = ours or not turn.group
    profile, coverage, hit = await covered(turn, ours, action.recipe, with_pantry)
    servings = servings_for(turn, ours, profile, action.servings)
    factor = factor_for(profile, servings)
    short = purchases.too_little(turn, turn.kitchen(ours), coverage, hit, factor)
    to_buy = [*hit.missing, *(f"more {name}" for name in short)] if with_pantry else []
    units = turn.settings(ours).units
    system: System | None = (
        "metric" if action.units == "metric" else "us" if action.units == "us" else units
    )
    barred = await restrictions.binding(turn, ours)
    own_conflicts = profile.conflicts(restrictions.of(turn.index.lexicon, turn.me))
    warning = ""
    if own_conflicts:
        warning = (
            f"⚠️ This doesn't fit your diet, allergies or dislikes: {queries.some(own_conflicts)}."
        )
    elif profile.conflicts(barred):
        warning = "⚠️ This doesn't fit everyone in the household."

    ingredients = [
        _ingredient(turn, line, factor, system, coverage if with_pantry else None)
        for line in profile.lines
    ]
    steps = [f"{number}. {step}" for number, step in enumerate(profile.recipe.directions, 1)]
    words = paragraphs(
        bold(warning) if warning else "",
        lines(bold(profile.recipe.title), _facts(profile, servings), nutrition(profile)),
        lines(*ingredients),
        lines(
            f"To buy: {', '.join(to_buy)}." if to_buy else "",
            _only_in_steps(profile, coverage),
            allergens(profile),
        ),
        lines(*steps),
        lines(profile.recipe.notes or "", _rennet(profile), _source(profile, hit)),
    )
    # The warning names a restriction, which a group must not see.
    send = turn.privately if own_conflicts else turn.reply
    card = send(
        words,
        *_buttons(action, hit, servings, system, factor),
        kind="update"
        if isinstance(action, Rescale) and not (own_conflicts and turn.group)
        else "message",
        recipes=queries.offers([hit]),
    )
    return [card, *await _remind_of_labels(turn)]


def _facts(profile: Profile, servings: int) -> Text:
    serves = f"Serves {'' if profile.servings_are_stated else 'about '}{servings}"
    if factor_for(profile, servings) != 1:
        serves += f" (scaled from {profile.servings:g}; amounts in the steps are not)"
    time = ("" if profile.recipe.total_time else "about ") + duration(profile.minutes)
    return joined(" · ", [serves, time, profile.cuisine or "", *profile.categories[:2]])


def allergens(profile: Profile) -> str:
    found = [tag for tag in ALLERGENS if tag in profile.tags]
    return f"Allergens: {', '.join(found)}." if found else ""


def _only_in_steps(profile: Profile, coverage: Coverage) -> str:
    listed = {food for line in profile.lines for food in line.phrase.traces}.union(profile.foods)
    covers = {food: coverage.cover([food]) for food in profile.mentioned - listed}
    names = [f.name for f, cover in covers.items() if not cover or cover.match != Match.STAPLE]
    return f"The steps also mention {listing(sorted(names))}." if names else ""


def nutrition(profile: Profile) -> Span | str:
    if not (n := profile.nutrition):
        return ""
    macros = f"{n.protein:.0f} g protein, {n.fat:.0f} g fat, {n.carbs:.0f} g carbs"
    return italic(f"Estimated per serving: {round(n.calories, -1):.0f} kcal, {macros}")


def _ingredient(
    turn: Turn, line: Line, factor: float, system: System | None, coverage: Coverage | None
) -> Text:
    if not line.is_ingredient:
        return text(bold(line.text) if line.is_heading else line.text)
    words = scaled_line(turn.index.lexicon, line, factor, system)
    if not coverage:
        return text("• ", words)
    covers = [coverage.cover(need) for need in line.phrase.needs]
    swaps = [cover.by.name for cover in covers if cover and cover.match == Match.SWAP]
    has = all(covers) if covers else bool(coverage.typed_in(line.text))
    remark = f" (use your {listing(swaps)})" if swaps else ""
    if _COOKED.search(line.text) and any(c and _is_raw_meat(c.by) for c in covers):
        remark += " (if yours is raw, cook it through first)"
    if not has and line.optional and "optional" not in words.lower():
        remark = " (optional)"
    return text("✓ " if has else "○ ", words, italic(remark) if remark else "")


def _is_raw_meat(food: Food) -> bool:
    return food.entry.aisle in ("meat", "seafood") and not _COOKED.search(food.name)


def _rennet(profile: Profile) -> str:
    cheeses = sorted(food.name for food in profile.foods if "rennet" in food.tags)
    if not cheeses or "vegetarian" not in profile.diets:
        return ""
    return f"Vegetarians: look for {listing(cheeses)} made without animal rennet."


def _source(profile: Profile, hit: Hit) -> Text:
    recipe = profile.recipe
    url = recipe.url or ""
    is_link = url.startswith(("http://", "https://")) and not any(map(str.isspace, url))
    try:
        link = Span(urlsplit(url).hostname or url, url=url) if is_link else url
    except ValueError:
        link = url
    return text("Source: ", joined(" · ", [recipe.credit or "", link]) or hit.source)


def _buttons(
    action: Card, hit: Hit, servings: int, system: System | None, factor: float
) -> list[list[Button | None]]:
    ours, recipe, units = action.ours, action.recipe, system or ""
    step = 1 if servings < 8 else 2 if servings < 16 else servings // 4
    sizes = [n for n in (servings - step, servings + step) if 0 < n <= limits.SERVINGS]
    systems = [s for s in (("metric", "Metric"), ("us", "US units")) if s[0] != system]
    return [
        [
            Cooked(ours, recipe, servings).button("Cooked it"),
            Shop(ours, recipe, servings).button("Add to list"),
            Save(recipe).button("Save"),
        ],
        [
            *(Rescale(ours, recipe, n, units).button(f"Serves {n}") for n in sizes),
            *(Rescale(ours, recipe, servings, name).button(label) for name, label in systems),
        ],
        [
            Correct(ours, recipe, True).button("I have that") if hit.missing else None,
            Correct(ours, recipe, False).button("I'm out of ...") if hit.uses else None,
            swap.button(ours, recipe, factor),
            Never(ours, recipe).button("Never again"),
        ],
        [*rate.stars(recipe)],
    ]


async def _remind_of_labels(turn: Turn) -> list[Reply]:
    if not turn.me.allergies or turn.me.was_told_to_check_labels:
        return []

    def tell(kitchen: Kitchen) -> None:
        kitchen.was_told_to_check_labels = True

    await turn.ensure(turn.person.owner, tell)
    return [turn.privately(_CHECK_LABELS)]


@on_press(Correct)
async def _correct(turn: Turn, action: Correct) -> Replies:
    profile, coverage, hit = await covered(turn, action.ours, action.recipe)
    if action.has:
        lacking = [need for need in profile.needs if not coverage.cover(need.foods)]
        names = dict.fromkeys(food.name for need in lacking for food in need.foods)
        buttons = [Have(action.ours, ref(name)).button(name) for name in names]
    else:
        buttons = [OutOf(action.ours, ref(name)).button(name) for name in hit.uses]
    if not buttons:
        raise Refusal("There's nothing on this card to change.")
    shown = buttons[:_MOST_FOOD_BUTTONS]
    question = "Which do you have?" if action.has else "Which are you out of?"
    send = turn.reply if action.ours else turn.privately
    return [send(question, *in_rows(shown, 3 if len(shown) <= 15 else 4))]
