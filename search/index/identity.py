"""Recipe ids that survive a rebuild, a reordered corpus and, where the source allows, an edit."""

import re

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from search.recipe import Recipe

Ids = NDArray[np.uint64]

# The source of the recipes that were imported in a chat.
PERSONAL = "imported in chat"

_ID = re.compile(r"[0-9a-f]{16}")
# A key this long is a UUID or the like. A shorter one is a row number, which every file has.
_SHORTEST_OWN_ID = 12
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")


def show_id(number: int) -> str:
    return f"{number:016x}"


def parse_id(text: str) -> int | None:
    return int(text, 16) if _ID.fullmatch(text) else None


def text_hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


def content_id(recipe: Recipe) -> int:
    return text_hash("\n".join([recipe.title, *recipe.ingredients, "", *recipe.directions]))


def has_own_id(recipe: Recipe) -> bool:
    return len(recipe.key or "") >= _SHORTEST_OWN_ID


def claimed_id(recipe: Recipe, source: str) -> int:
    """The id that its own key or address gives it; 0 if it has neither."""
    if recipe.key and has_own_id(recipe):
        return parse_id(recipe.key) or text_hash(recipe.key)
    if recipe.url:
        return text_hash(_SCHEME.sub("", recipe.url).rstrip("/"))
    return text_hash(f"{source}:{recipe.key}") if recipe.key else 0


def settle_ids(claimed: Ids, content: Ids, taken: Ids) -> Ids:
    """A claim holds if no other recipe makes it, here or in another source."""
    _, inverse, counts = np.unique(claimed, return_inverse=True, return_counts=True)
    holds = (claimed != 0) & (counts[inverse] == 1) & ~np.isin(claimed, taken)
    ids = np.where(holds, claimed, content)
    # An edited export keeps the id that its original's content gave, and the original may return.
    used = np.concatenate([taken, claimed[holds]])
    if len(clashes := np.flatnonzero(~holds & np.isin(ids, used))):
        every = {*taken.tolist(), *ids.tolist()}
        for at in clashes:
            while int(ids[at]) in every:
                ids[at] = text_hash(show_id(ids[at]))
            every.add(int(ids[at]))
    return ids
