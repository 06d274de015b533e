"""Fits logistic regressions to weak labels."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.labels.model import SCALE, Linear

_FEWEST_EXAMPLES = 300
_FEWEST_OF_A_LABEL = 15
_FEWEST_OF_A_FEATURE = 5
_MOST_FEATURES = 6000
_ITERATIONS = 60
_PENALTY = 0.05


class Example(NamedTuple):
    features: set[str]
    labels: Collection[str]


def fit(examples: list[Example], evenness: float = 0) -> Linear | None:
    """One regression for each label with enough examples, all solved at once.

    With an `evenness` of 1, a common label is no likelier at the outset than a rare one.
    """
    from scipy import optimize, sparse, special  # noqa: PLC0415 - only a build needs it

    sizes = Counter(label for example in examples for label in example.labels)
    labels = sorted(label for label, size in sizes.items() if size >= _FEWEST_OF_A_LABEL)
    if len(examples) < _FEWEST_EXAMPLES or len(labels) < 2:
        return None
    uses = Counter(feature for example in examples for feature in example.features)
    common = sorted((-n, feature) for feature, n in uses.items() if n >= _FEWEST_OF_A_FEATURE)
    columns = {feature: at for at, (_, feature) in enumerate(common[:_MOST_FEATURES])}

    rows = [sorted(columns[f] for f in example.features if f in columns) for example in examples]
    values = [value for row in rows for value in [max(len(row), 1) ** -0.5] * len(row)]
    indices = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    inputs = sparse.csr_array(
        (np.array(values, np.float32), np.array(indices, np.int32), starts),
        (len(rows), len(columns)),
    )
    wanted = np.array([[label in e.labels for label in labels] for e in examples], np.float32)
    shape = (len(columns) + 1, len(labels))
    # Rare features and labels take longer steps, which saves most of the iterations.
    strength = np.append(inputs.power(2).sum(0), len(rows) / 8)
    stride = (np.outer(strength, wanted.mean(0) / 8) + _PENALTY) ** -0.5

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = (flat.reshape(shape) * stride).astype(np.float32)
        scores = inputs @ weights[:-1] + weights[-1]
        errors = special.expit(scores) - wanted
        losses = np.log1p(np.exp(-abs(scores))) + np.maximum(scores, 0) - wanted * scores
        penalty = _PENALTY / 2 * np.square(weights[:-1]).sum(dtype=float)
        slope = np.vstack([inputs.T @ errors + _PENALTY * weights[:-1], errors.sum(0)])
        return losses.sum(dtype=float) + penalty, (slope * stride).ravel()

    start = np.zeros(shape)
    start[-1] = special.logit(wanted.mean(0).clip(1e-4, 1 - 1e-4)) / stride[-1]
    best = optimize.minimize(
        loss,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _ITERATIONS, "maxcor": 5},
    )
    weights = best.x.reshape(shape) * stride
    commonness = np.log(wanted.sum(0))
    weights[-1] -= evenness * (commonness - commonness.mean())
    return Linear(labels, list(columns), (weights * SCALE).round().astype(np.int32))
