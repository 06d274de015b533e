"""A recipe as its source gave it."""

import msgspec


class Recipe(msgspec.Struct, omit_defaults=True):
    title: str
    ingredients: list[str]
    directions: list[str] = []
    url: str | None = None
    tags: list[str] = []
    servings: float | None = None
    # Minutes.
    total_time: float | None = None
    notes: str | None = None
    image: str | None = None
    # Who wrote it and under what licence; shown on its card.
    credit: str | None = None
    # RecipeNLG's NER column.
    named_foods: list[str] = []
    # The source's own id for it, so that an edited recipe stays the same recipe.
    key: str | None = None
