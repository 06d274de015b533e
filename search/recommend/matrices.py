"""Array types and helpers that the models share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.index.identity import Ids

Numbers = NDArray[np.intp]
Weights = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
# A scipy.sparse.csr_array. Importing it would add a tenth of a second to every start.
Sparse = Any


def sparse(down: NDArray[Any], across: NDArray[Any], values: Any, shape: tuple[int, int]) -> Sparse:
    """Values that fall in one cell add up."""
    from scipy.sparse import csr_array  # noqa: PLC0415

    cells = np.broadcast_to(np.asarray(values, np.float32), len(down)).copy()
    return csr_array((cells, (down.astype(np.int32), across.astype(np.int32))), shape)


def columns_of(matrix: Sparse, row: int) -> NDArray[np.int32]:
    """Or, of a matrix that is stored by column, the rows of a column."""
    held: NDArray[np.int32] = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return held


def places_in(ordered: Ids, ids: Ids) -> tuple[Flags, Numbers]:
    """Which of the ids are there, and where those are."""
    places = ordered.searchsorted(ids)
    is_there = places < len(ordered)
    is_there[is_there] = ordered[places[is_there]] == ids[is_there]
    return is_there, places[is_there]
