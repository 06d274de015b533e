"""What a recipe's foods alone say about it."""

from enum import IntEnum
from typing import NamedTuple

from search.foods.lexicon import Lexicon
from search.labels.evidence import Evidence

_FLESH = frozenset({"meat", "fish", "crustacean", "mollusc"})
# No pudding has these, however little of them there is.
_SAVOURY_SIGNS = (
    "onion", "spring onion", "shallot", "leek", "garlic", "garlic powder", "onion powder", "chives",
    "parsley", "mustard", "soy sauce", "stock", "Parmesan", "Worcestershire sauce", "ketchup",
    "cumin", "oregano", "barbecue sauce", "hot sauce", "dried onion", "capers",
)  # fmt: skip
_SWEET_SIGNS = ("vanilla extract", "vanilla bean", "cocoa powder", "chocolate", "sweetener")
_POURABLE = ("milk", "plant milk", "cream", "simple syrup", "lemon juice", "lime juice")
_DOUGH = ("flour", "self-rising flour", "semolina", "egg", "egg yolk", "egg white", "milk", "cream")


class Course(IntEnum):
    MEAL = 0
    SIDE = 1
    SWEET = 2
    DRINK = 3
    COMPONENT = 4


class Makeup(NamedTuple):
    # A plain loaf is neither.
    is_sweet: bool
    is_savoury: bool
    # The share of meat and fish.
    flesh: float
    # Enough for a dinner.
    is_filling: bool
    # Nearly all flour, sugar, fat, eggs and milk.
    is_dough: bool
    could_be_drunk: bool
    course: Course


class Taster:
    def __init__(self, lexicon: Lexicon) -> None:
        self._savoury, self._sweet, self._pourable = (
            frozenset(lexicon[name] for name in names)
            for names in (_SAVOURY_SIGNS, _SWEET_SIGNS, _POURABLE)
        )
        self._flesh = frozenset(
            food for food in lexicon.foods if food.role == "protein" and food.tags & _FLESH
        )
        dough = {lexicon[name] for name in _DOUGH}
        self._dough = frozenset(
            food
            for food in lexicon.foods
            if food.role in ("sweet", "fat", "baking") or dough & {food, *food.ancestors}
        )
        self._cheese = lexicon["cheese"]
        self._pasta = frozenset({lexicon["pasta"], lexicon["noodles"]})
        self._bacon = frozenset({lexicon["bacon"], lexicon["pancetta"]})

    def __call__(self, evidence: Evidence) -> Makeup:
        roles, shares = evidence.roles, evidence.shares
        flesh = sum(share for food, share in shares.items() if food in self._flesh)
        signs = len(self._savoury.intersection(evidence.families))
        sweetness = roles["sweet"] + roles["fruit"] / 3
        sweetness += 0.06 * (not self._sweet.isdisjoint(evidence.families))
        # With enough sugar, a pumpkin is a pie and a carrot a cake.
        is_sugared = roles["sweet"] > 0.08 and not signs
        savour = flesh * 2 + roles["vegetable"] / (16 if is_sugared else 4) + 0.15 * signs
        cheese = evidence.families.get(self._cheese, 0)
        is_sweet = sweetness > 0.05 + savour
        is_savoury = not is_sweet and savour + cheese > 0.08 and not (is_sugared and flesh < 0.05)

        poured = roles["drink"] + evidence.share_of(self._pourable)
        solid = roles["starch"] + roles["fat"] + flesh
        could_be_drunk = solid < 0.06 and signs < 3 and poured + evidence.wetness > 0.1
        flesh -= evidence.share_of(self._bacon) / 2
        pasta = evidence.share_of(self._pasta)
        is_filling = flesh > 0.1 or roles["protein"] > 0.25 or pasta > 0.2
        is_filling = is_filling or (flesh > 0.04 and flesh + cheese > 0.25)
        is_dough = sum(share for food, share in shares.items() if food in self._dough) > 0.9
        is_dough = is_dough and not (flesh or cheese or roles["vegetable"])
        if could_be_drunk and roles["drink"] > 0.4 and not signs and roles["baking"] < 0.005:
            course = Course.DRINK
        elif is_sweet:
            course = Course.SWEET
        elif is_filling:
            course = Course.MEAL
        elif roles["vegetable"] + roles["starch"] + roles["protein"] > 0.45:
            course = Course.SIDE
        else:
            course = Course.COMPONENT
        return Makeup(is_sweet, is_savoury, flesh, is_filling, is_dough, could_be_drunk, course)
