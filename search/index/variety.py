"""Picks different dishes: each pick removes its near-duplicates and lowers what resembles it."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from search.index.scoring import Floats, Ints

# What a pick takes from a recipe with all its title's words, or with all its foods.
_SAME_TITLE, _SAME_FOODS = 4.5, 6.0
# Recipes from one pantry are bound to share this much.
_USUAL_FOODS = 0.45


@njit(nogil=True, cache=True, inline="always")
def _shared(a: NDArray[np.uint16], b: NDArray[np.uint16]) -> tuple[int, int, int]:
    """The sizes of the intersection and of the smaller and the larger set."""
    both = in_a = in_b = 0
    for i in range(len(a)):
        in_b += b[i] != 0
        if a[i]:
            in_a += 1
            for j in range(len(b)):
                both += a[i] == b[j]
    return both, min(in_a, in_b), max(in_a, in_b)


@njit(nogil=True, cache=True)
def _resemblance(a: Any, b: Any) -> float:
    """What one loses once the other is picked; infinite if they are the same dish."""
    words, shorter, longer = _shared(a.title, b.title)
    both, fewer, more = _shared(a.foods, b.foods)
    foods = both / (fewer + more - both) if more else 1.0
    is_same_title = words == longer and a.serial == b.serial
    # Titles that each have a word of their own name two dishes, however alike.
    alike_enough = 0.3 if is_same_title else 0.5 if shorter > 2 and shorter < longer else 0.85
    if words == shorter and foods >= alike_enough:
        return np.inf
    titles = words * words / (shorter * longer)
    return _SAME_TITLE * titles + _SAME_FOODS * max(foods - _USUAL_FOODS, 0) / (1 - _USUAL_FOODS)


@njit(nogil=True, cache=True)
def next_pick(
    records: NDArray[Any],
    order: Ints,
    scores: Floats,
    lowered: Floats,
    compared: Ints,
    picked: NDArray[Any],
) -> int:
    """The best place left, which it strikes out; -1 if there is none.

    `order` sorts `scores`, best first. `lowered` is each score less its resemblance to the first
    `compared` picks, and is brought up to date only where that could change the answer.
    """
    best, best_score = -1, -np.inf
    for at in order:
        if scores[at] <= best_score:
            break
        while compared[at] < len(picked) and lowered[at] > best_score:
            lowered[at] -= _resemblance(records[at], picked[compared[at]])
            compared[at] += 1
        if lowered[at] > best_score:
            best, best_score = at, lowered[at]
    if best >= 0:
        lowered[best] = -np.inf
    return best
