"""How much an amount of a food weighs, and conversions that need to know the food."""

from search.foods.lexicon import Food, Lexicon, Nutrients
from search.foods.phrases import State
from search.foods.units import UNITS, Amount

_CUP_BY_ROLE = {"seasoning": 100, "vegetable": 130, "fruit": 150, "nut": 130, "starch": 120}
_CUP_OTHERWISE = 225
_COUNTED_AS = ("fillet", "slice", "clove", "stalk", "sheet", "cube", "ear", "stick", "leaf", "head")
_LIQUIDS = frozenset(
    {
        "oil",
        "milk",
        "buttermilk",
        "cream",
        "half-and-half",
        "juice",
        "vinegar",
        "sauce",
        "syrup",
        "water",
    }
    | {"dressing", "vinaigrette", "extract", "kefir", "creamer", "passata", "soup", "nectar"}
)
_SPOONED = ("sour cream", "ice cream", "whipped cream", "clotted cream")


def is_poured(food: Food) -> bool:
    """Whether a metric cook measures it in millilitres."""
    if food.name.endswith((*_SPOONED, "powder", "mix", "cube", "granules")):
        return False
    return food.role in ("liquid", "drink") or food.name.rpartition(" ")[2] in _LIQUIDS


def nutrients_of(lexicon: Lexicon, food: Food, state: State = None) -> Nutrients | None:
    entry = food.entry
    in_state = {"cooked": entry.usda_cooked, "dried": entry.usda_dried, None: None}[state]
    return lexicon.nutrients.get(in_state or entry.usda or "")


def grams_of(lexicon: Lexicon, food: Food, amount: Amount, state: State = None) -> float | None:
    if (grams := amount.grams) is not None:
        return grams
    entry = food.entry
    if cups := amount.to("cup"):
        nutrients = nutrients_of(lexicon, food, state)
        measured = nutrients and nutrients.cup
        is_usual_state = nutrients is nutrients_of(lexicon, food)
        cup = (entry.cup or measured) if is_usual_state else (measured or entry.cup)
        return cups.quantity * (cup or _CUP_BY_ROLE.get(food.role, _CUP_OTHERWISE))
    portions: dict[str, float] = {str(unit): grams for unit, grams in (entry.units or {}).items()}
    if amount.unit in (None, "piece"):
        one = entry.piece or next((portions[u] for u in _COUNTED_AS if u in portions), None)
    else:
        one = portions.get(amount.unit)
        if one is None and amount.unit in ("envelope", "package"):
            one = portions.get("envelope") or portions.get("package")
        if one is None and amount.unit in ("fillet", "head", "ear", "stalk", "loaf", "leaf"):
            one = entry.piece if amount.unit != "leaf" or food.role == "seasoning" else None
        one = one or UNITS[amount.unit].grams
    return None if one is None else one * amount.quantity


def convert(lexicon: Lexicon, food: Food | None, amount: Amount, unit: str | None) -> Amount | None:
    """The amount in another unit, through the food's weight if need be."""
    if (direct := amount.to(unit)) or food is None:
        return direct
    grams, one = grams_of(lexicon, food, amount), grams_of(lexicon, food, Amount(1, unit))
    return Amount(grams / one, unit) if grams is not None and one else None
