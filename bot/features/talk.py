"""Plain words, and the commands that are only plain words with a cue: /add, /remove and /cook."""

from contextlib import suppress
from dataclasses import replace

from bot import restrictions
from bot.actions import Keep, Run
from bot.features import cook as cooking
from bot.features import diet, restock
from bot.messages import Reply
from bot.state import Search
from bot.text import bold, lines, paragraphs, quoted, text
from bot.turn import Replayed, Replies, Turn
from bot.understand.meaning import Avoided, Item, Meaning

_EXAMPLE = "I have rice, chicken, lemon"


def welcome(turn: Turn, greeting: str = "") -> Reply:
    words = lines(
        "Tell me what you have, and I'll find dishes to cook. For example:", bold(_EXAMPLE)
    )
    more = "I remember your pantry, diet and allergies. /help shows the rest."
    if turn.group:
        more = "Here, “we have ...” stocks the household's pantry, and /dinner settles what to eat."
    return turn.reply(paragraphs(greeting, words, more), [Run("cook").button("Show me ideas")])


async def add(turn: Turn, argument: str) -> Replies:
    if not argument:
        return [turn.reply("What do you have? For example: rice, 6 eggs, lemon", asks=True)]
    return await respond(turn, await turn.understand(argument, "have"))


async def remove(turn: Turn, argument: str) -> Replies:
    if not argument:
        return await restock.offer_removal(turn)
    return await respond(turn, await turn.understand(argument, "gone"))


async def cook(turn: Turn, argument: str) -> Replies:
    if not argument:
        return await cooking.show(turn, cooking.default_kitchen(turn), Search())
    meaning = await turn.understand(argument, "ask")
    return await respond(turn, replace(meaning, wants_ideas=True))


async def respond(turn: Turn, meaning: Meaning, is_whole_message: bool = True) -> Replies:
    """Restrictions first, so that they bind the dishes that the same message asks for."""
    replies: Replies = []
    if diet.is_about_restrictions(meaning):
        with suppress(Replayed):
            # A change of its own, which the pantry's must neither pass for nor take back.
            message_id = turn.message_id and f"{turn.message_id}!"
            apart = replace(turn, event_id=f"{turn.event_id}!", message_id=message_id)
            replies += await diet.respond(apart, meaning)
    if meaning.has_unclear_allergy:
        replies.append(diet.ask_which_allergy(turn, meaning))
    search = _search(meaning)
    gained = [*meaning.have, *meaning.bought]
    # Dates and a restock from the list are housekeeping; the dishes are one tap away.
    wants_ideas = meaning.wants_ideas or any(not item.dates for item in gained)
    wants_ideas = (wants_ideas or bool(meaning.without)) and is_whole_message

    if restock.changes_pantry(meaning):
        done = await restock.apply(turn, meaning, search if wants_ideas else None)
        buttons = [done.undo]
        if meaning.is_everything and done.others_remain:
            buttons.append(Keep(done.ours, cooking.key_of(search)).button("Replace my pantry"))
        if wants_ideas:
            replies += await cooking.show(turn, done.ours, search, lead=done.words, also=buttons)
        else:
            ideas = Run("cook").button("What can I cook?")
            replies.append(turn.reply(done.words, [ideas, *buttons]))
        replies += done.further
    elif wants_ideas:
        ours = turn.means_ours(True) if meaning.is_ours else cooking.default_kitchen(turn)
        search = cooking.continuing(turn, ours, search)
        await cooking.remember(turn, ours, search)
        replies += await cooking.show(turn, ours, search, lead=_doubts(meaning))
    replies += restock.ask_which(turn, meaning)
    if replies or not is_whole_message:
        return replies
    return [_shrug(turn, meaning)]


def _search(meaning: Meaning) -> Search:
    named = [*meaning.have, *meaning.bought, *meaning.asked, *meaning.must_use]
    return Search(
        named=tuple(dict.fromkeys(item.name for item in named)),
        only_named=meaning.is_everything,
        must_use=tuple(item.name for item in meaning.must_use if item.food),
        without=tuple(restrictions.names_of(meaning.without)),
        wishes=meaning.wishes,
    )


def _doubts(meaning: Meaning) -> str:
    items: list[Item | Avoided] = [*meaning.asked, *meaning.must_use, *meaning.without]
    said = [f"I took “{item.guessed_from}” for {item.name}." for item in items if item.guessed_from]
    if meaning.unknown:
        said.append(f"I don't know {quoted(meaning.unknown, 'or')}, so I went by the name alone.")
    return " ".join(said)


def _shrug(turn: Turn, meaning: Meaning) -> Reply:
    if meaning.pleasantry == "greeting":
        return welcome(turn, "Hello!")
    if meaning.pleasantry == "thanks":
        return turn.reply("You're welcome. Enjoy your meal!")
    start = (
        f"I don't know {quoted(meaning.unknown, 'or')}" if meaning.unknown else "I didn't get that"
    )
    words = text(f"{start}, so nothing changed. Try ", bold(_EXAMPLE), ", or /help.")
    return turn.reply(words, [Run("cook").button("What can I cook?")])
