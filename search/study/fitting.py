"""Runs one method, and saves what it found so that it need not run again."""

import logging
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from search.study.errors import MissingExtraError, StudyError
from search.study.methods import METHODS, Groups, Setup
from search.study.sample import digest
from search.study.stopwatch import Seconds, Stopwatch

log = logging.getLogger(__name__)

# The sample is in random order, so its first recipes are a fair part of it to draw.
MAPPED = 3000


class Fit(msgspec.Struct):
    stamp: str
    groups: Groups
    names: list[str] | None
    seconds: Seconds
    # Of the first recipes, a row each.
    vectors: list[bytes]

    @property
    def matrix(self) -> NDArray[np.float32]:
        return np.array([np.frombuffer(row, np.float16) for row in self.vectors], np.float32)


def saved_fit(name: str, setup: Setup) -> Fit | None:
    found = setup.storage.load(name, Fit)
    return found if found and found.stamp == _stamp(name, setup) else None


def fit(name: str, setup: Setup) -> Fit:
    method, count = METHODS[name], len(setup.documents)
    if count < method.fewest_recipes:
        raise StudyError(f"it needs {method.fewest_recipes} recipes, and the sample has {count}.")
    watch = Stopwatch()
    try:
        found = method.fit(setup)
    except StudyError:
        raise
    except ModuleNotFoundError as error:
        raise MissingExtraError from error
    except Exception as error:
        log.debug("%s failed", name, exc_info=True)
        # The libraries have no error of their own for a corpus with too few words or clusters.
        raise StudyError(
            f"it failed on these {count} recipes, which may be too few or too alike "
            f"({type(error).__name__}: {error})."
        ) from error
    if not any(found.groups):
        raise StudyError(f"it found no topic in these {count} recipes.")
    seconds = watch.read() + found.earlier
    result = Fit(_stamp(name, setup), found.groups, found.names, seconds, _rows(found.vectors))
    setup.storage.save(name, result)
    return result


def _stamp(name: str, setup: Setup) -> str:
    return digest(setup.sample_digest, METHODS[name].inputs(setup))


def _rows(vectors: Any) -> list[bytes]:
    if vectors is None:
        return []
    first = vectors[:MAPPED]
    if hasattr(first, "toarray"):
        first = first.toarray()
    return [row.tobytes() for row in first.astype(np.float16)]
