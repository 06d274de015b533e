"""/import: a link, a pasted recipe or a file becomes part of the sender's own cookbook."""

import asyncio
import mimetypes
import re
from collections import Counter
from dataclasses import dataclass, field

import msgspec
from anyio import BrokenWorkerProcess, to_process

from bot import limits, queries, restrictions
from bot.actions import Card, Run
from bot.features import card, own_recipes
from bot.limits import Refusal
from bot.messages import Attachment, DownloadError, File, Reply
from bot.state import Kitchen, OwnRecipes
from bot.text import bold, clipped, counted, duration, joined, lines, paragraphs, quoted
from bot.turn import Replies, Turn
from search.index.identity import content_id
from search.index.personal import personal_id
from search.labels.profile import Profile
from search.recipe import Recipe
from search.sources.pasted import read_pasted
from search.sources.rows import SourceError
from search.sources.uploads import Parsed, read_upload

# Discord's users put a link in angle brackets to hide its preview.
_LINK = re.compile(r"<?((?:https?://|www\.)[^\s<>]+)>?", re.I)
_INGREDIENTS_HEADING = re.compile(r"^\W{0,6}ingredients\b[^\n]{0,30}$", re.I | re.M)
_METHOD_HEADING = re.compile(r"^\W{0,6}(?:method|directions|instructions|steps)\b", re.I | re.M)
_ANSWER_SECONDS = 600
# A phone's "share" puts the page's title beside the link.
_MOST_WORDS_BESIDE_A_LINK = 25
_MOST_SHOWN = 5
_SAME = "already in the cookbook"


@dataclass(slots=True)
class _Outcome:
    # By id, whether new, changed or already there.
    read: dict[str, Recipe] = field(default_factory=dict)
    added: int = 0
    updated: int = 0
    repeated: int = 0
    # Older recipes with the title of a new one. Only their owner knows if they are the same dish.
    namesakes: list[str] = field(default_factory=list)


def is_meant(turn: Turn, message: str) -> bool:
    """Whether plain words are a recipe. Its ingredients must not be taken for a pantry."""
    if any(map(_may_hold_recipes, turn.attachments)) or _LINK.fullmatch(message.strip()):
        return True
    if turn.me.importing_until > turn.now and (_LINK.search(message) or message.count("\n") > 1):
        return True
    return bool(_INGREDIENTS_HEADING.search(message) and _METHOD_HEADING.search(message))


def _may_hold_recipes(attachment: Attachment) -> bool:
    kind = mimetypes.guess_type(attachment.name)[0] or ""
    return not kind.startswith(("image/", "audio/", "video/"))


async def command(turn: Turn, argument: str) -> Replies:
    if not argument and not turn.attachments:
        await _await_answer(turn, turn.now + _ANSWER_SECONDS)
        words = (
            f"Send a link, paste a recipe or attach a file, to add it to {own_recipes.name(turn)}. "
            "I read Mealie, Tandoor, Paprika and Nextcloud exports, Cooklang and spreadsheets."
        )
        return [turn.reply(words, asks=True)]
    try:
        recipes, skipped, reasons = await _gather(turn, argument)
    except SourceError as error:
        raise Refusal(f"{error} Nothing changed.") from None
    ours = own_recipes.is_ours(turn)
    outcome = await own_recipes.edit(turn, turn.owner(ours), lambda own: _merge(own, recipes))
    await _await_answer(turn, 0)
    await turn.open_cookbooks()
    profiles = await asyncio.to_thread(
        lambda: {id: turn.index.analyst.profile(recipe) for id, recipe in outcome.read.items()}
    )
    if len(recipes) == 1 and not skipped:
        return [await _report_one(turn, outcome, *profiles.popitem())]
    reasons += [f"{outcome.repeated} {_SAME}"] * bool(outcome.repeated)
    return [_report_many(turn, outcome, list(profiles.values()), skipped, reasons)]


async def _await_answer(turn: Turn, until: float) -> None:
    def note(kitchen: Kitchen) -> None:
        kitchen.importing_until = until

    if turn.sender:
        await turn.ensure(turn.sender.owner, note)


async def _gather(turn: Turn, argument: str) -> tuple[list[Recipe], int, list[str]]:
    """The recipes, how many were skipped, and why."""
    attached = list(filter(_may_hold_recipes, turn.attachments))
    link = _LINK.search(argument)
    if attached:
        size = sum(attachment.size for attachment in attached)
        limits.check_size(-(-size // 10**6), limits.UPLOAD_BYTES // 10**6, "MB at once")
        files = [await _download(attachment) for attachment in attached]
    elif link and len(argument.split()) <= _MOST_WORDS_BESIDE_A_LINK and argument.count("\n") < 3:
        url = link[1] if "://" in link[1] else f"https://{link[1]}"
        files = [await turn.fetch(url)]
    elif argument:
        return [await asyncio.to_thread(read_pasted, argument)], 0, []
    else:
        raise Refusal("I can't read pictures or sound. Send the recipe's link, text or file.")
    parsed = [await _parse(file) for file in files]
    return (
        [recipe for each in parsed for recipe in each.recipes],
        sum(each.skipped.total for each in parsed),
        [reason for each in parsed for reason in each.skipped.descriptions()],
    )


async def _download(attachment: Attachment) -> File:
    try:
        return File(attachment.name, await attachment.read())
    except DownloadError:
        raise Refusal("I couldn't download that file. Please send it again.") from None


async def _parse(file: File) -> Parsed:
    """In another process, which holds nobody up and can be stopped."""
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            return await to_process.run_sync(read_upload, file.name, file.content, cancellable=True)
    except TimeoutError, BrokenWorkerProcess:
        raise Refusal("That file takes me too long to read. Try it in parts.") from None


def _merge(own: OwnRecipes, recipes: list[Recipe]) -> _Outcome:
    outcome = _Outcome()
    by_content = {content_id(recipe): id for id, recipe in own.recipes.items()}
    for recipe in recipes:
        if id := by_content.get(content_id(recipe)):
            # Its servings, times or notes may still have been edited.
            is_edited = id not in outcome.read and own.recipes[id] != recipe
            if is_edited and id == personal_id(recipe):
                own.recipes[id] = recipe
                outcome.updated += 1
            else:
                outcome.repeated += 1
        else:
            id = personal_id(recipe)
            if id in outcome.read:
                id = personal_id(recipe, by_content=True)
            if older := own.recipes.pop(id, None):
                by_content.pop(content_id(older), None)
            outcome.updated += bool(older)
            outcome.added += not older
            own.recipes[id], by_content[content_id(recipe)] = recipe, id
        outcome.read[id] = own.recipes[id]
    titles = {recipe.title.lower() for recipe in outcome.read.values()}
    rest = ((id, recipe) for id, recipe in own.recipes.items() if id not in outcome.read)
    outcome.namesakes = [id for id, recipe in rest if recipe.title.lower() in titles]
    limits.check_size(len(own.recipes), limits.OWN_RECIPES, "recipes in one cookbook")
    megabytes = -(-len(msgspec.json.encode(own)) // 10**6)
    limits.check_size(megabytes, limits.OWN_RECIPES_BYTES // 10**6, "MB in one cookbook")
    return outcome


def _not_understood(profiles: list[Profile]) -> str:
    counts = Counter(line for profile in profiles for line in profile.unresolved)
    if not counts:
        return ""
    affected = sum(bool(profile.unresolved) for profile in profiles)
    what = "it" if len(profiles) == 1 else counted(affected, "recipe")
    commonest = quoted((line for line, _ in counts.most_common(_MOST_SHOWN)), "or")
    return f"I don't understand {commonest}, so I won't offer {what} under a diet or allergy."


async def _report_one(turn: Turn, outcome: _Outcome, id: str, profile: Profile) -> Reply:
    recipe, place = profile.recipe, own_recipes.name(turn)
    facts = [
        f"serves {profile.servings:g}" * profile.servings_are_stated,
        "about " * (not recipe.total_time) + duration(profile.minutes),
        counted(len(recipe.directions), "step"),
        *profile.categories[:2],
    ]
    fits = not profile.conflicts(await restrictions.binding(turn, turn.has_home))
    verdict = f"Saved to {place}." if outcome.added else f"Updated in {place}."
    words = paragraphs(
        lines(bold(clipped(recipe.title, 200)), joined(" · ", facts)),
        lines(
            f"Foods: {', '.join(need.name for need in profile.needs if need.foods)}.",
            card.allergens(profile),
            _not_understood([profile]),
        ),
        lines(
            f"That's in {place} already." if outcome.repeated else verdict,
            # In a group this would tell of someone's restriction.
            "" if fits or turn.group else "⚠️ It doesn't fit your filters, so I won't suggest it.",
        ),
    )
    buttons = [Card(turn.has_home, id).button("Open"), own_recipes.Discard(id).button("Delete")]
    namesakes = [own_recipes.Discard(id).button("Delete the older one") for id in outcome.namesakes]
    return turn.reply(words, buttons, namesakes[:1])


def _report_many(
    turn: Turn, outcome: _Outcome, profiles: list[Profile], skipped: int, reasons: list[str]
) -> Reply:
    updated = f", {outcome.updated} updated" if outcome.updated else ""
    titles = queries.some([clipped(profile.recipe.title, 60) for profile in profiles])
    words = paragraphs(
        lines(
            bold(f"{outcome.added} added{updated}, {skipped + outcome.repeated} skipped"),
            *(clipped(reason, 200) for reason in reasons[: 2 * _MOST_SHOWN]),
        ),
        f"In {own_recipes.name(turn)}: {titles}." if titles else "",
        _not_understood(profiles),
    )
    return turn.reply(words, [Run("cookbook").button("Cookbook"), Run("cook").button("Cook")])
