"""The methods' scores side by side: what `topics` prints and the report draws."""

from statistics import median

import msgspec

from search.study import measures
from search.study.fitting import Fit, saved_fit
from search.study.gaps import Gap, find_gaps
from search.study.measures import Incidence
from search.study.methods import METHODS, Setup
from search.study.stopwatch import Seconds
from search.study.storage import Storage
from search.study.topics import Topic, named_topics

_NAME = "comparison"
_SHOWN_FOODS = 5
# The map shows the first of these that has run.
_MAPPABLE = ("bertopic", "top2vec-clean", "top2vec-raw", "kmeans")

HEADINGS = (
    "Method", "Clusters", "Topics", "Concentration", "Random", "Ratio", "NPMI", "Tags",
    "In none", "In several", "Wall s", "CPU s",
)  # fmt: skip


class ScoredTopic(msgspec.Struct):
    name: str
    size: int
    concentration: float
    chance: float
    foods: list[str]


class Result(msgspec.Struct):
    method: str
    # Before those of the same name merge.
    clusters: int
    # The largest first.
    topics: list[ScoredTopic]
    coherence: float | None
    tag_agreement: float | None
    # How many recipes are in no topic, in one, in two, and so on.
    topics_per_recipe: list[int]
    seconds: Seconds

    @property
    def cells(self) -> list[str]:
        concentration = median(topic.concentration for topic in self.topics)
        chance = median(topic.chance for topic in self.topics)
        in_none, _, *in_several = self.topics_per_recipe
        recipes = sum(self.topics_per_recipe)
        return [
            self.method,
            str(self.clusters),
            str(len(self.topics)),
            f"{concentration:.3f}",
            f"{chance:.3f}",
            f"{concentration / chance:.2f}",
            "-" if self.coherence is None else f"{self.coherence:.3f}",
            "-" if self.tag_agreement is None else f"{self.tag_agreement:.3f}",
            f"{in_none / recipes:.0%}",
            f"{sum(in_several) / recipes:.0%}",
            f"{self.seconds.wall:.0f}",
            f"{self.seconds.cpu:.0f}",
        ]


class Map(msgspec.Struct):
    method: str
    fit: Fit
    # For each of the fit's vectors; None if the recipe is in no topic.
    topics: list[str | None]


class Comparison(msgspec.Struct):
    sampled: int
    seed: int
    # How many recipes the sample was drawn from.
    recipes: int
    results: list[Result]
    gaps: list[Gap]
    map: Map | None

    def save(self, storage: Storage) -> None:
        storage.save(_NAME, self)

    @classmethod
    def saved(cls, storage: Storage) -> Comparison | None:
        return storage.load(_NAME, cls)


def compare(setup: Setup, recipes: int) -> Comparison:
    """Of every method that has run on this sample, now or earlier."""
    documents = setup.documents
    fits = {name: fit for name in METHODS if (fit := saved_fit(name, setup))}
    foods = Incidence(document.foods for document in documents)
    tags = Incidence(map(str.casefold, document.recipe.tags) for document in documents)
    topics = {name: _topics(fit, setup) for name, fit in fits.items()}
    results = [
        _result(METHODS[name].title, fit, topics[name], foods, tags, setup.seed)
        for name, fit in fits.items()
    ]
    clusters = [group for fit in fits.values() if not fit.names for group in fit.groups]
    maps = (_map(name, fits[name], topics[name]) for name in _MAPPABLE if name in fits)
    gaps = find_gaps(clusters, documents, foods, setup.analyst.labels)
    return Comparison(len(documents), setup.seed, recipes, results, gaps, next(maps, None))


def _topics(fit: Fit, setup: Setup) -> list[Topic]:
    if fit.names:
        topics = list(map(Topic, fit.names, fit.groups, strict=True))
    else:
        topics = named_topics(fit.groups, setup.documents)
    return sorted(topics, key=lambda topic: -len(topic.members))


def _result(
    title: str, fit: Fit, topics: list[Topic], foods: Incidence, tags: Incidence, seed: int
) -> Result:
    groups = [topic.members for topic in topics]
    scored = [
        ScoredTopic(
            name,
            len(members),
            measures.concentration(foods, members),
            measures.chance_concentration(foods, len(members), seed),
            [foods.names[food] for food in foods.telling(members, _SHOWN_FOODS)],
        )
        for name, members in topics
    ]
    return Result(
        method=title,
        clusters=sum(map(bool, fit.groups)),
        topics=scored,
        coherence=measures.coherence(foods, groups),
        tag_agreement=measures.tag_agreement(tags, groups),
        topics_per_recipe=measures.topics_per_recipe(groups, foods.size),
        seconds=fit.seconds,
    )


def _map(name: str, fit: Fit, topics: list[Topic]) -> Map:
    topic_of = {at: topic.name for topic in topics for at in topic.members}
    return Map(METHODS[name].title, fit, [topic_of.get(at) for at in range(len(fit.vectors))])
