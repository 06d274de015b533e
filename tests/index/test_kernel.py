import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from search.index import kernel
from search.index.rowsets import BLOCK_ROWS, MAX_SIZE, RowSets, pack, word_count

GRADES = 4


def reference(tiers, mask, sizes, grades, priors, gains, costs, least_used, most_missing, limit):
    """`tiers` are tables of which food serves which row."""
    counts = np.minimum(np.cumsum([tier.sum(axis=0) for tier in tiers], axis=0), sizes)
    missing = sizes - counts[kernel.STAPLE]
    scores = priors[grades] + np.take_along_axis(gains, counts, 1).sum(axis=0) - costs[missing]
    rows = np.flatnonzero(mask & (counts[kernel.MINOR] >= least_used) & (missing <= most_missing))
    return np.sort(rows[np.argsort(-scores[rows], kind="stable")[:limit]])


def frozen(*arrays):
    """As a segment's are, so that the kernel is not compiled a second time."""
    for array in arrays:
        array.flags.writeable = False
    return arrays


@settings(max_examples=120)
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([1, 63, 64, 65, 700, BLOCK_ROWS, BLOCK_ROWS + 1, 5 * BLOCK_ROWS - 7]),
    foods=st.tuples(*[st.sampled_from([0, 1, 2, 5, 18])] * kernel.TIERS),
    typed=st.integers(0, 2),
    largest=st.sampled_from([3, 12, MAX_SIZE]),
    allowed=st.sampled_from([1, 0.5, 0.001]),
    least_used=st.integers(0, 1),
    most_missing=st.sampled_from([MAX_SIZE, 0, 2]),
    limit=st.sampled_from([1, 5, 400]),
)
def test_the_kernel_picks_the_rows_that_plain_numpy_does(
    seed, rows, foods, typed, largest, allowed, least_used, most_missing, limit
):
    chance = np.random.default_rng(seed)
    densities = chance.choice(
        chance.choice([0, 0.002, 0.05, 0.4, 0.98], 3), (sum(foods) + typed, 1)
    )
    serves = chance.random((len(densities), rows), np.float32) < densities
    sizes = np.sort(chance.integers(0, largest + 1, rows))
    grades = chance.integers(0, GRADES, rows)
    grades = grades[np.lexsort((grades, sizes))]
    block_grades = np.zeros((-(-rows // BLOCK_ROWS), GRADES), bool)
    block_grades[np.arange(rows) // BLOCK_ROWS, grades] = True
    mask, priors = chance.random(rows) < allowed, chance.integers(-60, 1, GRADES)
    gains = chance.integers(0, 12, (kernel.TIERS, MAX_SIZE + 1)).cumsum(axis=1)
    costs = chance.integers(0, 30, MAX_SIZE + 1).cumsum()
    rule = priors, gains, costs, least_used, most_missing, limit

    found = kernel.top_rows(
        *frozen(*RowSets.build(map(np.flatnonzero, serves[typed:]), rows)),
        np.arange(sum(foods)),
        np.cumsum(foods),
        np.array([*map(pack, serves[:typed])], np.uint64).reshape(typed, word_count(rows)),
        pack(mask),
        *frozen(sizes.astype(np.uint8), grades.astype(np.uint8), block_grades),
        *rule,
    )

    tiers = np.split(serves, typed + np.cumsum(foods)[:-1])
    assert found.tolist() == reference(tiers, mask, sizes, grades, *rule).tolist()
