"""Fits logistic regressions to weak labels."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.labels.model import SCALE, Linear

_FEWEST_EXAMPLES, _FEWEST_OF_A_LABEL, _FEWEST_OF_A_FEATURE = 300, 15, 5
_MOST_FEATURES = 6000
_SOLVER: Any = {"maxiter": 60, "maxcor": 5}
_PENALTY = 0.05


class Example(NamedTuple):
    features: Iterable[str]
    labels: Collection[str]


class Examples:
    """Holds them as numbers, since as text a full sample takes hundreds of megabytes."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._features, self._starts = array("i"), array("i", [0])
        self._labels: list[Collection[str]] = []

    def add(self, example: Example | None) -> None:
        if example:
            numbers = self._numbers
            self._features.extend({numbers.setdefault(f, len(numbers)) for f in example.features})
            self._starts.append(len(self._features))
            self._labels.append(example.labels)

    def fit(self, evenness: float = 0) -> Linear | None:
        """One regression for each label with enough examples.

        With an `evenness` of 1, a common label is no likelier at the outset than a rare one.
        """
        sizes = Counter(label for labels in self._labels for label in labels)
        labels = sorted(label for label, size in sizes.items() if size >= _FEWEST_OF_A_LABEL)
        if len(self._labels) < _FEWEST_EXAMPLES or len(labels) < 2:
            return None
        features, inputs = self._inputs()
        wanted = np.array([[label in its for label in labels] for its in self._labels], np.float32)
        weights = _solve(inputs, wanted)
        commonness = np.log(wanted.sum(0))
        weights[-1] -= evenness * (commonness - commonness.mean())
        return Linear(labels, features, (weights * SCALE).round().astype(np.int32))

    def _inputs(self) -> tuple[list[str], Any]:
        """The commonest features, and a sparse row of length 1 for each example."""
        from scipy.sparse import csr_array  # noqa: PLC0415 - only a build needs it

        numbers = np.array(self._features)
        uses = np.bincount(numbers, minlength=len(self._numbers)).tolist()
        common = sorted(zip((-n for n in uses), self._numbers, strict=True))[:_MOST_FEATURES]
        features = [feature for n, feature in common if -n >= _FEWEST_OF_A_FEATURE]
        cells = np.ones(len(numbers), np.float32), numbers, np.array(self._starts)
        every: Any = csr_array(cells, (len(self._labels), len(uses)))
        inputs = every[:, [self._numbers[feature] for feature in features]].sorted_indices()
        lengths = np.diff(inputs.indptr)
        inputs.data /= np.sqrt(lengths).repeat(lengths)
        return features, inputs


def _solve(inputs: Any, wanted: NDArray[np.float32]) -> NDArray[np.float64]:
    """All labels at once. A row of weights for each feature, then one of biases."""
    from scipy import optimize, special  # noqa: PLC0415 - only a build needs it

    # Rare features and labels take longer steps, which saves most of the iterations.
    strength = np.append(inputs.power(2).sum(0), len(wanted) / 8)
    stride: NDArray[np.float64] = (np.outer(strength, wanted.mean(0) / 8) + _PENALTY) ** -0.5

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = (flat.reshape(stride.shape) * stride).astype(np.float32)
        scores = inputs @ weights[:-1] + weights[-1]
        errors = special.expit(scores) - wanted
        losses = np.log1p(np.exp(-abs(scores))) + np.maximum(scores, 0) - wanted * scores
        penalty = _PENALTY / 2 * np.square(weights[:-1]).sum(dtype=float)
        slope = np.vstack([inputs.T @ errors + _PENALTY * weights[:-1], errors.sum(0)])
        return losses.sum(dtype=float) + penalty, (slope * stride).ravel()

    start = np.zeros(stride.shape)
    start[-1] = special.logit(wanted.mean(0).clip(1e-4, 1 - 1e-4)) / stride[-1]
    best = optimize.minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=_SOLVER)
    return best.x.reshape(stride.shape) * stride
