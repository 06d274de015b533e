"""What one person likes, from the traits of the recipes that they have judged."""

from typing import NamedTuple

import numpy as np

from search.recommend.matrices import Sparse, Weights

# At 1, a lone verdict is about half believed.
_PENALTY = 1.0


class Background(NamedTuple):
    """By trait, over a cookbook: its mean, and how much sharing it says."""

    usual: Weights
    rarity: Weights

    @classmethod
    def of(cls, recipes: Sparse) -> Background:
        count, columns = recipes.shape[0], recipes.indices
        rarity = np.log((count + 2) / (np.bincount(columns, minlength=recipes.shape[1]) + 1))
        # So that a recipe's likeness to itself is about 1.
        rarity *= count / (rarity[columns] @ recipes.data**2)
        return cls(recipes.sum(axis=0) / np.float32(count), rarity.astype(np.float32))


class Palate:
    """Ridge regression on how recipes differ from the usual one, which is taken to score 0."""

    def __init__(self, background: Background, judged: Sparse, verdicts: Weights) -> None:
        """`verdicts` run from -1 to 1, one for each row of `judged`."""
        usual, rarity = background
        self._weighted = judged.copy()
        self._weighted.data *= rarity[judged.indices]
        # There are far fewer verdicts than traits, so it is solved in the dual.
        usual_weighted, shared = usual * rarity, self._weighted @ usual
        kernel = (self._weighted @ judged.T).toarray() - shared - shared[:, None]
        kernel += usual_weighted @ usual
        duals = np.linalg.solve(kernel + _PENALTY * np.eye(len(verdicts)), verdicts)
        duals = duals.astype(np.float32)
        self.weights: Weights = duals @ self._weighted - duals.sum() * usual_weighted
        self._offset = self.weights @ usual

    def scores(self, recipes: Sparse) -> Weights:
        scores: Weights = recipes @ self.weights - self._offset
        return scores

    def likeness(self, recipes: Sparse) -> Weights:
        """Of each recipe to each judged one."""
        likeness: Weights = (recipes @ self._weighted.T).toarray()
        return likeness
