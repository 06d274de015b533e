"""Searches across all segments, as if they were one. Any number of threads may call at once."""

from functools import lru_cache

from search.foods.coverage import Coverage, Reach
from search.foods.lexicon import Food
from search.index import browsing, counting, finding, hits, picking
from search.index.identity import parse_id
from search.index.query import Hit, Query
from search.index.ranking import Ranking, Statistics
from search.index.segment import Segment
from search.index.shortlist import Shortlist
from search.labels.profile import Analyst, Profile


class Index:
    def __init__(self, analyst: Analyst, segments: list[Segment]) -> None:
        self.analyst, self.lexicon, self.segments = analyst, analyst.lexicon, segments
        self.reach = Reach(self.lexicon)
        self._statistics = Statistics(self.reach, segments)
        self.size, self.recipes_with = self._statistics.size, self._statistics.recipes_with
        self.profile = lru_cache(512)(self._profile)

    def warm_up(self) -> None:
        """Loads or compiles the kernels, so that no user waits for it."""
        self.search(Query(()), 1)
        counting.warm_up(self.segments)

    def page_in(self) -> None:
        """Maps what searches read. It may wait for the disk, so not before the first reply."""
        for segment in self.segments:
            segment.page_in()

    def ranking(self, query: Query) -> Ranking:
        return Ranking(query, self._statistics)

    def search(self, query: Query, count: int, skip: int = 0) -> list[Hit]:
        """Different dishes, best first. A later page never repeats an earlier one."""
        ranking = self.ranking(query)
        found = picking.different_dishes(self._shortlists(ranking), self._offers(ranking))
        return hits.page(found, count, skip)

    def find(self, title: str, query: Query, count: int, skip: int = 0) -> list[Hit]:
        """Recipes by name that pass the filters, whether or not they use the pantry."""
        ranking = self.ranking(query)
        found = finding.by_name(title, self._shortlists(ranking), self._offers(ranking))
        return hits.page(found, count, skip)

    def explain(self, recipe_id: str, coverage: Coverage) -> Hit | None:
        place = self.locate(recipe_id)
        return place and hits.describe(self.analyst, coverage, place[0], place[0].rows[place[1]])

    def category_counts(self, query: Query) -> dict[str, int]:
        """How many recipes of each category pass the other filters and use the pantry, if any."""
        return counting.category_counts(query, self.shortlists)

    def cuisine_counts(self, query: Query) -> dict[str, int]:
        return counting.cuisine_counts(query, self.shortlists)

    def common_foods(self, query: Query, count: int) -> list[tuple[Food, int]]:
        """The commonest foods in the recipes that pass the filters, whatever the pantry.

        Each comes with how many recipes are left once it is added to `must_use`.
        """
        return browsing.common_foods(query, self.shortlists(query), self.reach, count)

    def best_purchase(self, query: Query) -> tuple[str, int] | None:
        """The one food that brings the most recipes within the limit on missing foods."""
        return counting.best_purchase(query, self.shortlists, self.reach)

    def shortlists(self, query: Query) -> list[Shortlist]:
        return self._shortlists(self.ranking(query))

    def locate(self, recipe_id: str) -> tuple[Segment, int] | None:
        if (number := parse_id(recipe_id)) is not None:
            for segment in self.segments:
                if (row := segment.row_of(number)) is not None:
                    return segment, row
        return None

    def _profile(self, recipe_id: str) -> Profile | None:
        place = self.locate(recipe_id)
        return place and self.analyst.profile(place[0].recipe(place[1]))

    def _shortlists(self, ranking: Ranking) -> list[Shortlist]:
        return [Shortlist(ranking, segment) for segment in self.segments]

    def _offers(self, ranking: Ranking) -> hits.Offers:
        return hits.Offers(self.analyst, ranking.coverage, ranking.query.filters)
