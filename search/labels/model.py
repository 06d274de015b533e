"""A fitted linear model. Using one needs only numpy."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Weights are whole numbers, so that a sum is the same in any order and on any machine.
SCALE = 256


class Linear:
    """Scores a set of features for each label."""

    def __init__(self, labels: list[str], features: list[str], weights: NDArray[np.int32]) -> None:
        """`weights` has a row for each feature, then one for the bias."""
        self.labels, self.features, self.weights = labels, features, weights
        self._rows = {feature: row for row, feature in enumerate(features)}

    def log_odds(self, features: Iterable[str]) -> dict[str, float]:
        rows = set(map(self._rows.get, features))
        rows.discard(None)
        total = self.weights.take(np.fromiter(rows, np.intp, len(rows)), 0).sum(0)
        scores = (total / max(len(rows), 1) ** 0.5 + self.weights[-1]) / SCALE
        return dict(zip(self.labels, scores.tolist(), strict=True))


class Model(NamedTuple):
    """A part is None where the corpus was too small to learn from; the anchors then decide."""

    categories: Linear | None = None
    cuisines: Linear | None = None

    def save(self, folder: Path) -> None:
        for name, part in self._asdict().items():
            labels, features = (part.labels, part.features) if part else ([], [])
            weights = part.weights if part else np.empty(0, np.int32)
            np.savez(folder / name, labels=labels, features=features, weights=weights)

    @classmethod
    def load(cls, folder: Path) -> Model:
        return cls(*(_load(folder / f"{name}.npz") for name in cls._fields))


def _load(path: Path) -> Linear | None:
    with path.open("rb") as file, np.load(file) as saved:
        labels = saved["labels"].tolist()
        return Linear(labels, saved["features"].tolist(), saved["weights"]) if labels else None
