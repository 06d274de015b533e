"""The one table of commands. It feeds dispatch, /help and both platforms' menus."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace

from rapidfuzz import process

from bot.actions import Run
from bot.features import (
    access,
    browse,
    buy,
    card,
    category,
    cook,
    cooked,
    diet,
    dinner,
    foryou,
    household,
    importing,
    own_recipes,
    pair,
    pantry,
    plan,
    privacy,
    rate,
    remind,
    saved,
    settings,
    shopping,
    staples,
    swap,
    talk,
    undo,
)
from bot.limits import Refusal
from bot.text import bold, lines, paragraphs, quoted
from bot.turn import Replies, Turn, on_press
from search.foods.text import fold
from search.labels.diets import ALLERGENS, DIETS

# These have buttons and no command; importing them registers their handlers.
__all__ = ["COMMANDS", "card", "converse", "cooked", "run", "split", "suggest"]

_SLASH = re.compile(r"\s*/(\w+)(?:@\w+)?(?:\s+|$)(.*)", re.S)
Choices = Callable[[Turn], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    summary: str
    handler: Callable[[Turn, str], Awaitable[Replies]]
    # What its one free-text argument is, if it takes one.
    argument: str = ""
    choices: Choices | None = None
    everyday: bool = False
    takes_file: bool = False

    @property
    def completes(self) -> bool:
        return self.choices is not None


async def _start(turn: Turn, _argument: str) -> Replies:
    return [talk.welcome(turn)]


async def _help(turn: Turn, _argument: str) -> Replies:
    def rows(everyday: bool) -> list[str]:
        return [f"/{c.name} - {c.summary}" for c in COMMANDS if c.everyday == everyday]

    examples = lines(
        bold("Just tell me"),
        "I have rice, chicken, lemon",
        "I'm out of milk, and the spinach expires tomorrow",
        "A quick vegetarian soup, nothing to buy",
        "My son can't have nuts",
    )
    return [
        turn.reply(
            paragraphs(
                examples, lines(bold("Every day"), *rows(True)), lines(bold("More"), *rows(False))
            )
        )
    ]


def _foods(turn: Turn) -> list[str]:
    counts = turn.index.recipes_with
    return [food.name for food in sorted(turn.index.lexicon.foods, key=lambda f: -counts[f.number])]


def _own_foods(turn: Turn) -> Iterable[str]:
    return turn.kitchen(turn.means_ours(False)).pantry


COMMANDS = (
    Command("cook", "Dishes from what you have", talk.cook, "Foods or wishes", _foods, True),
    Command("add", "Add foods to your pantry", talk.add, "Foods", _foods, True),
    Command("remove", "Take foods out of your pantry", talk.remove, "Foods", _own_foods, True),
    Command("pantry", "See what you have", pantry.show, everyday=True),
    Command(
        "category",
        "Only soups, salads, cakes ...",
        category.category,
        "Categories, or off",
        lambda turn: [*category.choices(turn, "categories"), "off"],
        True,
    ),
    Command("find", "Find a dish by name", cook.find, "A dish", everyday=True),
    Command("list", "The shopping list", shopping.command, "Things to buy", _foods, True),
    Command(
        "dinner", "Settle dinner as a group", dinner.command, "A category or deadline", None, True
    ),
    Command("plan", "Plan several dinners", plan.command, "How many", everyday=True),
    Command("undo", "Undo your last change", undo.command, everyday=True),
    Command("help", "What I can do", _help, everyday=True),
    Command(
        "diet", "Vegetarian, vegan, gluten-free ...", diet.diet, "Diets, or off", lambda _: DIETS
    ),
    Command(
        "allergy",
        "What must never be in a dish",
        diet.allergy,
        "Allergens or foods",
        lambda turn: [*ALLERGENS, "nuts", "shellfish", *_foods(turn)],
    ),
    Command("dislike", "Foods you would rather not see", diet.dislike, "Foods", _foods),
    Command(
        "staples", "What I assume you always have", staples.command, "Foods, or remove ...", _foods
    ),
    Command(
        "cuisine",
        "Only Italian, Thai, Mexican ...",
        category.cuisine,
        "Cuisines, or off",
        lambda turn: [*category.choices(turn, "cuisines"), "off"],
    ),
    Command("browse", "The whole cookbook, by section", browse.command, "A section"),
    Command("pair", "What goes with what", pair.command, "Foods, or surprise", _foods),
    Command("swap", "What to use instead of a food", swap.command, "A food", _foods),
    Command("buy", "The purchases that open the most recipes", buy.command, "A category"),
    Command("foryou", "Dishes that you should like", foryou.command, "A category or wishes"),
    Command("rate", "Teach me your taste", rate.command, "A recipe's id and 1 to 5 stars"),
    Command("saved", "Your favourite recipes", saved.command, "A page number"),
    Command(
        "import",
        "Add your own recipe: a link, its text or a file",
        importing.command,
        "A link, or the recipe",
        takes_file=True,
    ),
    Command("cookbook", "The recipes you imported", own_recipes.command, "A page, or export"),
    Command("remind", "A daily note when food is due", remind.command, "A time, or off"),
    Command("household", "Share a group's pantry", household.command, "join, leave or share"),
    Command(
        "settings", "Units, servings and time zone", settings.command, "metric, 4, Europe/Paris"
    ),
    Command("clear", "Empty your pantry", pantry.clear),
    Command("invite", "Let a person or a group use this bot", access.invite),
    Command("export", "Get everything I store about you", privacy.export),
    Command("forget", "Delete everything I store about you", privacy.forget),
    Command("start", "Say hello, or use an invitation", _start, "An invitation code"),
)
_BY_NAME = {command.name: command for command in COMMANDS}


def split(message: str) -> tuple[str | None, str]:
    match = _SLASH.match(message)
    return (match[1].lower(), match[2].strip()) if match else (None, "")


async def run(turn: Turn, name: str, argument: str) -> Replies:
    if command := _BY_NAME.get(name):
        return await command.handler(turn, argument)
    near = process.extractOne(name, list(_BY_NAME), score_cutoff=70)
    hint = f"Did you mean /{near[0]}?" if near else "/help lists what I can do."
    raise Refusal(f"I don't know {quoted(['/' + name])}. {hint}")


async def converse(turn: Turn, message: str) -> Replies:
    meaning = await turn.understand(message)
    if meaning.command not in _BY_NAME:
        return await talk.respond(turn, meaning)
    replies = await talk.respond(turn, meaning, is_whole_message=False)
    # The command is a second change, which the first one's record must not pass for.
    second = replace(turn, event_id=turn.event_id + "+", is_edit=turn.is_edit and not replies)
    return replies + await run(second, meaning.command, meaning.argument)


@on_press(Run)
async def _run_pressed(turn: Turn, action: Run) -> Replies:
    return await run(turn, action.command, action.argument)


def suggest(turn: Turn, name: str, typed: str) -> list[str]:
    """Completes the last item of a comma-separated list."""
    command = _BY_NAME.get(name)
    if not command or not command.choices:
        return []
    earlier, comma, last = typed.rpartition(",")
    start = fold(last).strip()
    choices = [(fold(choice), choice) for choice in dict.fromkeys(command.choices(turn))]
    fitting = [choice for folded, choice in choices if folded.startswith(start)]
    fitting += [choice for folded, choice in choices if start and f" {start}" in folded]
    return [f"{earlier}{comma} {choice}".strip() for choice in fitting]
