"""What everyone's ratings say together: ALS factors for recipes. It holds nothing of any person."""

import io
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from search.index.identity import Ids
from search.recommend.matrices import Numbers, Weights, places_in

# With fewer, a suggestion could give away what one person thinks.
LEAST_LIKERS = 3
# How many times surer five stars are than silence.
_MOST_CONFIDENCE = 4
# ALS predicts about 1 for a sure like. Below this, it is noise.
_FAINT = 0.02
# With this many of its recipes judged, the crowd has half its say about a person.
_HALF_KNOWN = 20


def confidences(verdicts: Weights) -> Weights:
    """As `implicit` takes them: a negative one is confidence in a dislike."""
    signed: Weights = np.sign(verdicts) + (_MOST_CONFIDENCE - 1) * verdicts
    return signed


@dataclass(frozen=True, eq=False)
class Crowd:
    # In order, and for each: its factors, and how many like it.
    ids: Ids
    factors: Weights
    likers: Numbers
    regularisation: float
    # Of its appeals, beside a content score's 1.
    weight: float

    @cached_property
    def _gram(self) -> Weights:
        return self.factors.T @ self.factors + self.regularisation * np.eye(self.factors.shape[1])

    def predictions(self, ids: Ids, verdicts: Weights) -> Weights:
        """For each of its recipes. The person is folded in: half a step of ALS, for them alone."""
        is_known, places = places_in(self.ids, ids)
        judged, sure = self.factors[places], confidences(verdicts[is_known])
        extra = np.maximum(np.abs(sure) - 1, 0)
        person = np.linalg.solve(
            self._gram + (judged.T * extra) @ judged, np.maximum(sure, 0) @ judged
        )
        return self.factors @ person.astype(np.float32)

    def appeals(self, ids: Ids, verdicts: Weights) -> Weights:
        """Predictions on a log scale, since content multiplies a recipe's chance of being liked."""
        known = len(places_in(self.ids, ids)[1])
        logs = np.log1p(np.maximum(self.predictions(ids, verdicts), 0) / _FAINT)
        return logs * (known / (known + _HALF_KNOWN))

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays["factors"] = self.factors.astype(np.float16)
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, raw: bytes) -> Self:
        with np.load(io.BytesIO(raw)) as saved:
            settings = float(saved["regularisation"]), float(saved["weight"])
            return cls(
                saved["ids"], saved["factors"].astype(np.float32), saved["likers"], *settings
            )
