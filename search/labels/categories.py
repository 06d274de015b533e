"""What kinds of dish a recipe is: by its title if that says, else by the weight of evidence."""

from collections import defaultdict

from search.foods.lexicon import Lexicon
from search.labels.anchors import Category
from search.labels.dishes import TITLE_KEYS, Kind, Reading, TitleReader, phrases
from search.labels.evidence import Evidence, plain_words
from search.labels.fitting import Example
from search.labels.makeup import Course, Makeup, Taster
from search.labels.model import Linear
from search.labels.naming import Names, stems

# What a dish of each course is, if it is nothing more particular.
_PLAIN = {Course.MEAL: "main", Course.SIDE: "side", Course.SWEET: "dessert", Course.DRINK: "drink"}
_NOT_PLAIN = {
    Course.MEAL: {"soup", "salad", "breakfast"},
    Course.SIDE: {"salad", "snack", "baked goods"},
    Course.SWEET: {"salad", "breakfast", "muffin"},
    Course.DRINK: set(),
}
# These are side dishes unless there is enough in them.
_LIGHT = {"salad", "casserole"}
_FLESH_THAT_MAKES_A_MEAL = 0.33
_DRINK_THAT_MAKES_A_COCKTAIL = 0.02

# What each sign adds to the model's log-odds. With no model, any one of them is enough.
_TAG, _STEP, _HINT, _FOODS = 4.0, 3.0, 2.5, 1.5
_FOODS_SHARE = 0.6
# The log-odds that the model needs with no sign to back it.
_UNAIDED = 1.0


class Categories:
    def __init__(self, categories: dict[str, Category], lexicon: Lexicon) -> None:
        self._kinds = {name: Kind(name, about, lexicon) for name, about in categories.items()}
        kinds = list(self._kinds.values())
        self._taste, self._read = Taster(lexicon), TitleReader(kinds, lexicon)
        self._tags = Names(_called(categories))
        self.names = _names(categories)
        self._steps = [
            (plain_words(phrase.lower()), kind) for phrase, kind in phrases(kinds, "steps")
        ]
        self._with_foods = [kind for kind in kinds if kind.foods]
        self._made_of = [kind for kind in kinds if kind.made_of]
        self._breads = set(map(stems, categories["cake and bread"].titles))
        self._yeast = lexicon["yeast"]

    def of(self, evidence: Evidence, model: Linear | None) -> tuple[list[str], Course]:
        makeup = self._taste(evidence)
        reading = self._read(evidence, makeup)
        tagged, found = self._tagged(evidence), list(reading.named)
        is_settled = any(kind.about.course for kind in found)
        likely = []
        if not is_settled or tagged.difference(found):
            likely = self._likely(evidence, makeup, reading, tagged, model)
        if not is_settled:
            found += [kind for kind in likely if kind.about.course][:1]
            found += [kind for kind in likely if not kind.about.course]
        courses = (kind.course(makeup) for kind in found)
        course = next((course for course in courses if course is not None), makeup.course)

        vouched = [kind for kind in likely if kind in tagged]
        if course is Course.SIDE and _is_meal(found, vouched, makeup):
            found, course = [kind for kind in found if kind.name != "side"], Course.MEAL
        found += [kind for kind in vouched if kind.course(makeup) in (course, None)]
        return self._completed({kind.name for kind in found}, course, evidence, makeup, reading)

    def example(self, evidence: Evidence) -> Example | None:
        """The words that name the dish are hidden, so the model learns to do without them."""
        makeup = self._taste(evidence)
        reading = self._read(evidence, makeup)
        kinds = reading.named or [
            kind
            for kind, worth in self._signs(evidence, reading, self._tagged(evidence)).items()
            if worth >= _HINT and kind.admits(evidence, makeup)
        ]
        names = {kind.name for kind in kinds}
        if not names and reading.food and makeup.course in _PLAIN:
            names = {_PLAIN[makeup.course]}
        return Example(_features(evidence, makeup, reading), names) if names else None

    def _likely(
        self,
        evidence: Evidence,
        makeup: Makeup,
        reading: Reading,
        tagged: set[Kind],
        model: Linear | None,
    ) -> list[Kind]:
        """Likeliest first."""
        signs = self._signs(evidence, reading, tagged)
        odds = model.log_odds(_features(evidence, makeup, reading)) if model else {}
        scores = {}
        for name, kind in self._kinds.items():
            if kind in signs:
                # What the model has not learnt, such as a rare category, is left to its signs.
                score = odds.get(name, -_FOODS) + signs[kind]
            elif name in odds:
                score = odds[name] - _UNAIDED * (name not in _PLAIN.values())
            else:
                continue
            if score >= 0 and kind.admits(evidence, makeup):
                # A stew is a main dish too, and the narrower name says more.
                scores[kind] = (kind not in tagged or name not in _PLAIN.values(), score)
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _tagged(self, evidence: Evidence) -> set[Kind]:
        parts = (part for tag in evidence.tags for part in tag.split("/"))
        kinds = {self._kinds[name] for name in map(self._tags.as_tag, parts) if name}
        # Publishers tag a recipe with its foods too.
        return kinds.difference(self._made_of)

    def _signs(self, evidence: Evidence, reading: Reading, tagged: set[Kind]) -> dict[Kind, float]:
        words = evidence.step_words
        vocabulary, steps = set(words), f" {' '.join(words)} "
        done = {
            kind
            for phrase, kind in self._steps
            if vocabulary.issuperset(phrase) and f" {' '.join(phrase)} " in steps
        }
        typical = {k for k in self._with_foods if evidence.share_of(k.foods) >= _FOODS_SHARE}
        signs: dict[Kind, float] = defaultdict(float)
        hinted = set(reading.hinted)
        for worth, kinds in (_TAG, tagged), (_STEP, done), (_HINT, hinted), (_FOODS, typical):
            for kind in kinds:
                signs[kind] += worth
        if reading.food and reading.food.role == "protein":
            for kind in self._read.beside(evidence):
                signs[kind] -= _STEP
        return signs

    def _completed(
        self, names: set[str], course: Course, evidence: Evidence, makeup: Makeup, reading: Reading
    ) -> tuple[list[str], Course]:
        """Adds what follows from the course and the foods."""
        # A noodle soup is no pasta dish, but a thick stew is a meat dish.
        solid = 1 - evidence.wetness if "soup" in names else 1
        for kind in self._made_of:
            its_course, least = kind.course(makeup), kind.about.share or _FOODS_SHARE
            is_in_keeping = its_course is None or (its_course is course and not makeup.is_sweet)
            if is_in_keeping and evidence.share_of(kind.made_of) * solid >= least:
                names.add(kind.name)
        if "soup" in names:
            names.discard("pasta")
        if course is Course.MEAL and names <= _LIGHT and names and not makeup.is_filling:
            course = Course.SIDE
        is_of_eggs = "breakfast" in names or evidence.headings[0][-1:] == ("egg",)
        if course is Course.MEAL and makeup.is_dough and not is_of_eggs:
            course = Course.SIDE
        if course is Course.DRINK:
            strong = evidence.share_of(self._kinds["cocktail"].needs)
            names.update(["cocktail"] * (strong > _DRINK_THAT_MAKES_A_COCKTAIL))
        names.update([broad for name in names for broad in self._kinds[name].about.within])
        names.discard("baked goods" if course is Course.MEAL else "main")
        is_bread = "cake and bread" in names and (
            reading.dish in self._breads or self._yeast in evidence.families
        )
        if course in _PLAIN and names.isdisjoint(_NOT_PLAIN[course]) and not is_bread:
            names.add(_PLAIN[course])
        return [name for name in self._kinds if name in names], course


def _called(categories: dict[str, Category]) -> list[tuple[str, str]]:
    others = [(other, name) for name, about in categories.items() for other in about.names]
    return [(name, name) for name in categories] + others


def _names(categories: dict[str, Category]) -> Names:
    dishes = [
        (dish, name)
        for name, about in categories.items()
        for key in TITLE_KEYS
        for dish in getattr(about, key)
    ]
    # In running text, "aloo gobi" is two foods and "dog biscuit" is no wish.
    words = [(dish, name) for dish, name in dishes if " " not in dish and name != "basics"]
    return Names(_called(categories) + words, if_asked=dishes)


def _is_meal(found: list[Kind], vouched: list[Kind], makeup: Makeup) -> bool:
    """Sausages and mash; or a ratatouille that its source calls a main dish."""
    if any(kind.name != "side" for kind in found):
        return False
    return makeup.flesh > _FLESH_THAT_MAKES_A_MEAL or any(kind.name == "main" for kind in vouched)


def _features(evidence: Evidence, makeup: Makeup, reading: Reading) -> set[str]:
    heading = evidence.headings[0]
    features = {*evidence.step_words, f"course {makeup.course.name}"}
    features.update([f"title {word}" for word in heading if word not in reading.dish])
    features.update([f"with {word}" for word in evidence.title[len(heading) :][-1:]])
    features.update([f"food {food.name}" for food in evidence.families])
    features.update([f"much {f.name}" for f, share in evidence.families.items() if share > 0.15])
    roles = evidence.roles.items()
    features.update([f"{role} {int(share**0.5 * 6)}" for role, share in roles if share])
    features.update([f"wet {level}" for level in range(int(evidence.wetness * 8) + 1)])
    return features
