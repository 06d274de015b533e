"""Which cuisine a recipe belongs to, if that is clear."""

from collections import Counter
from random import Random

from search.foods.lexicon import Food, Lexicon
from search.labels.anchors import Cuisine, foods_named
from search.labels.evidence import Evidence, Phrasebook
from search.labels.fitting import Example
from search.labels.model import Linear
from search.labels.naming import Names

_POINTS = {"foods": 3, "often": 2, "sometimes": 1}
# A cuisine in the title or tags outweighs any foods; one of its dishes, most.
_NAMED, _DISH = 100, 6
# Points, and lead over the next cuisine, at which the anchors alone decide.
_ENOUGH, _LEAD = 3, 2
# With a model: what a point adds to its log-odds, and the lead that then decides.
_ODDS_PER_POINT, _SURE = 0.7, 1.0
_DROP = 0.35


class Cuisines:
    def __init__(self, cuisines: dict[str, Cuisine], lexicon: Lexicon) -> None:
        called = [(name, name) for name in cuisines]
        called += [(other, name) for name, about in cuisines.items() for other in about.names]
        self.names = Names(called)
        self._titles = Phrasebook(
            [(phrase, (name, _NAMED + len(phrase))) for phrase, name in called]
            + [(dish, (name, _DISH)) for name, about in cuisines.items() for dish in about.titles]
        )
        self._misleading = Phrasebook(
            (phrase, name) for name, about in cuisines.items() for phrase in about.not_titles
        )
        # Each set of foods is filed under one of them, so a recipe tries only a few.
        self._signs: dict[Food, list[tuple[frozenset[Food], str, int]]] = {}
        for name, about in cuisines.items():
            for key, points in _POINTS.items():
                for phrase in getattr(about, key):
                    first = lexicon[phrase.partition("+")[0].strip()]
                    sign = foods_named(phrase, lexicon), name, points
                    self._signs.setdefault(first, []).append(sign)

    def of(self, evidence: Evidence, model: Linear | None) -> str | None:
        points = self._points(evidence)
        if not points:
            return None
        clear = _clear(points)
        if not model or (clear and (points[clear] >= _NAMED or clear not in model.labels)):
            return clear
        odds = model.log_odds(_features(evidence))
        scores = Counter({n: odds[n] + _ODDS_PER_POINT * p for n, p in points.items() if n in odds})
        ranked = [*scores.most_common(2), ("", 0), ("", 0)]
        return ranked[0][0] if ranked[0][1] - max(ranked[1][1], 0) >= _SURE else None

    def example(self, evidence: Evidence, random: Random) -> Example | None:
        """Features are dropped at random, or the model would only learn the anchors back."""
        points = self._points(evidence)
        clear = _clear(points)
        if not clear and max(points.values(), default=0) >= _ENOUGH - 1:
            return None
        features = [feature for feature in _features(evidence) if random.random() >= _DROP]
        return Example(features, [clear] if clear else [])

    def _points(self, evidence: Evidence) -> Counter[str]:
        points: Counter[str] = Counter()
        if named := self._titles.within(evidence.title):
            misleading = self._misleading.within(evidence.title)
            for name, worth in set(named):
                points[name] += worth * (name not in misleading)
        for name in set(filter(None, map(self.names.as_tag, evidence.tags))):
            points[name] += _NAMED
        foods = set(evidence.families)
        for food in evidence.families:
            for together, name, worth in self._signs.get(food, ()):
                if together <= foods:
                    points[name] += worth
        return points


def _clear(points: Counter[str]) -> str | None:
    (name, most), (_, next_most), *_ = [*points.most_common(2), ("", 0), ("", 0)]
    return name if most >= _ENOUGH and most - next_most >= _LEAD else None


def _features(evidence: Evidence) -> list[str]:
    return [food.name for food in evidence.families] + [f"title {w}" for w in evidence.title]
