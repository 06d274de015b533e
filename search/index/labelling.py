"""When the library fits a model of categories and cuisines, and on which recipes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from search.foods.lexicon import Lexicon
from search.index.identity import Ids
from search.index.manifest import Source
from search.labels import labeller
from search.labels.model import Model
from search.labels.profile import Analyst


class Knowledge(NamedTuple):
    """The files from which any process can make the same analyst."""

    own_foods: Path
    own_anchors: Path
    model: Path | None = None

    def analyst(self) -> Analyst:
        analyst = Analyst(Lexicon.load(self.own_foods), self.own_anchors)
        return analyst.with_model(Model.load(self.model)) if self.model else analyst


def model_to_keep(before: list[Source], sources: list[Source], stamp: str) -> str | None:
    """None if a new one is due, and "" if there are too few recipes for one.

    A new model means labelling everything again, so it waits for a change to half of the recipes.
    """
    if (total := _count(sources)) < labeller.FEWEST_TO_FIT:
        return ""
    current = [source for source in sources if source.stamp == stamp and source.model]
    return current[0].model if _count(current) * 2 > max(total, _count(before)) else None


def sampled(ids: list[Ids]) -> list[tuple[int, int]]:
    """(source, position) of each recipe to fit on.

    Ids are hashes, so the lowest are a fair sample that does not depend on the files' order.
    """
    chosen = np.argsort(np.concatenate(ids))[: labeller.MOST_TO_FIT]
    starts = np.cumsum([0, *map(len, ids)])
    owners = starts.searchsorted(chosen, "right") - 1
    return list(zip(owners.tolist(), (chosen - starts[owners]).tolist(), strict=True))


def _count(sources: list[Source]) -> int:
    return sum(source.count for source in sources)
