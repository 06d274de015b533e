"""The ballot and its result. Neither says whose restriction did what, or lists a pantry."""

from dataclasses import replace

from bot import queries
from bot.actions import Card, Cooked, Dine, Run
from bot.features.dinner.table import AT_HOME, Table
from bot.features.pantry import with_amounts
from bot.messages import Button, Reply, Text
from bot.state import Ballot, Dish
from bot.text import bold, counted, duration, italic, keyboard, lines, listing, paragraphs, text

_CONSENT = (
    "“I'm in” adds your diet and allergies, unseen, and pools your pantry: "
    "foods that a proposed dish uses may be shown here."
)
_MOST_NAMES = 12


def live_name(ballot: Ballot) -> str:
    return f"dinner:{ballot.id}"


def draw(table: Table) -> Reply:
    reply = _result(table) if table.ballot.is_closed else _ballot(table)
    return replace(reply, kind="update", live=live_name(table.ballot))


def _name(ballot: Ballot, id: str) -> str:
    diner = ballot.diners.get(id)
    return (diner and diner.name) or f"Diner {[*ballot.diners, id].index(id) + 1}"


def _cook(table: Table, id: str) -> str:
    member = table.home.members.get(id)
    return (member and member.name) or _name(table.ballot, id)


def _company(ballot: Ballot) -> str:
    names = [_name(ballot, id) for id in ballot.diners]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} more"]
    return f"In ({len(ballot.diners)}): {listing(names)}." if names else "Nobody is in yet."


def _entry(table: Table, number: int, dish: Dish) -> Text:
    hit, votes = table.hit(dish), table.votes(dish)
    to_buy = [f"more {name}" if name in hit.uses else name for name in table.to_buy(dish)]
    uses = f"Uses {queries.some(hit.uses)}. " if hit.uses else ""
    needs = f"Needs {queries.some(to_buy)}." if to_buy else "Nothing to buy."
    tally = bold(f" · {counted(votes, 'vote')}") if votes else ""
    return lines(text(queries.heading(number, hit), tally), f"   {uses}{needs}")


def _ballot(table: Table) -> Reply:
    ballot, dishes = table.ballot, table.standing()

    def button(label: str, verb: str, argument: str = "") -> Button:
        return Dine(ballot.id, verb, argument).button(label)

    facts = [_company(ballot)]
    if ballot.categories:
        facts.append(f"Only {listing(ballot.categories, 'or')}.")
    if ballot.deadline:
        minutes = max(round((ballot.deadline - table.turn.now) / 60), 1)
        if table.turn.settings().timezone:
            closing = replace(table.turn, now=ballot.deadline).local_time
            facts.append(f"Closes at {closing:%H:%M}.")
        else:
            facts.append(f"Closes in {duration(minutes)}.")
    numbered = list(enumerate(dishes, 1))
    entries = lines(*(_entry(table, number, dish) for number, dish in numbered))
    heads = f" who is in, for {len(ballot.diners)}" if ballot.diners else ""
    words = paragraphs(
        lines(bold("What's for dinner?"), " ".join(facts)),
        entries or "I found no dish that fits everyone. Try another category, or other ideas.",
        f"Each fits everyone{heads}. Vote for all that you'd eat." if dishes else "",
        italic(_CONSENT),
    )
    buttons = keyboard(
        [button(f"{number} 👍", "vote", dish.id) for number, dish in numbered],
        [button(f"Veto {number}", "veto", dish.id) for number, dish in numbered],
        [Card(True, dish.id, table.servings(dish)).button(f"Recipe {n}") for n, dish in numbered],
        [
            button("I'm in", "in"),
            button("I'm out", "out"),
            button("I can bring ...", "bring"),
            button("Clear my votes", "unvote"),
        ],
        [
            button("Other ideas", "others", dishes[0].id if dishes else ""),
            button("Category", "category"),
            button("Deadline", "deadline"),
            button("Decide", "decide"),
        ],
    )
    return Reply(words, buttons, recipes=queries.offers(map(table.hit, dishes)))


def _result(table: Table) -> Reply:
    ballot, dish = table.ballot, table.ballot.winner
    again = [Run("dinner").button("Start again")]
    if not dish:
        return Reply(text("No dish fitted everyone this time."), keyboard(again), recipes=())
    if not table.suits(dish):
        warning = "⚠️ The dish that won no longer fits everyone, or has left the cookbook."
        return Reply(text(warning), keyboard(again), recipes=())

    servings, to_buy = table.servings(dish), table.to_buy(dish)
    brings = [
        f"{who if who == AT_HOME else _name(ballot, who) + ' brings'}: {listing(foods)}."
        for who, foods in table.who_brings(dish).items()
    ]
    shopping = listing(with_amounts(name, amounts) for name, amounts in to_buy.items())
    tally = counted(votes, "vote") if (votes := table.votes(dish)) else "No votes, so the first"
    company = _company(ballot) if ballot.diners else ""
    words = paragraphs(
        lines(bold(f"Dinner is {dish.title}"), f"{tally} · serves {servings}", company),
        lines(*brings, f"To buy: {shopping}." if to_buy else "Nothing to buy."),
        f"{_cook(table, ballot.cook)} is cooking." if ballot.cook else "Who cooks?",
    )
    buttons = keyboard(
        [
            Dine(ballot.id, "cook").button("I'll cook"),
            Dine(ballot.id, "shop").button("Add to list") if to_buy else None,
        ],
        [
            Card(True, dish.id, servings).button("Recipe"),
            Cooked(True, dish.id, servings).button("Cooked it"),
        ],
    )
    return Reply(words, buttons, recipes=queries.offers([table.hit(dish)]))
