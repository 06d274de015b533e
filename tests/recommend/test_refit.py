import numpy as np
import pytest
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from search.index.identity import show_id
from search.recommend import refit
from search.recommend.crowd import Crowd, confidences
from search.recommend.refit import Verdicts
from search.recommend.taste import Taste, job_for, traits_of


def verdicts_from(lists):
    people = np.arange(len(lists)).repeat(list(map(len, lists)))
    return Verdicts(people, np.concatenate(lists), np.ones(len(people), np.float32))


@pytest.fixture(scope="module")
def ids(index):
    return index.segments[0].arrays["sorted_ids"]


@pytest.fixture(scope="module")
def camps(index, ids):
    """Two camps, each fond of twenty recipes that have nothing else in common."""
    chance = np.random.default_rng(0)
    lists = [chance.choice(ids[20 * (n % 2) :][:20], 10, replace=False) for n in range(60)]
    return refit.fit(job_for(index, verdicts_from(lists)))


def test_a_newcomer_is_folded_into_their_camp_with_no_refit(index, ids, camps):
    taste = Taste(index, dict.fromkeys(map(show_id, ids[:5]), 1.0), camps)
    scores = taste.scores(*traits_of(index, ids))
    assert set(np.argsort(-scores[5:])[:10] + 5) <= set(range(20))


def test_folding_in_agrees_with_the_library(ids, camps):
    verdicts, places = np.array([1, 0.6, -1, 0.25], np.float32), np.array([0, 3, 21, 30])
    with threadpool_limits(1):
        model = AlternatingLeastSquares(camps.factors.shape[1], camps.regularisation)
    model.item_factors = camps.factors
    person = model.recalculate_user(0, csr_matrix((confidences(verdicts), places, [0, 4]), (1, 40)))
    ours = camps.predictions(ids[places], verdicts)
    assert ours == pytest.approx(camps.factors @ person, abs=1e-4)


def test_validation_trusts_the_crowd_only_where_it_predicts(index, ids, camps):
    _, traits = traits_of(index, ids)
    # Each likes one recipe and those most like it, and few like the same.
    nearest = np.argsort(-(traits @ traits.T).toarray(), axis=1)[::5, :10]
    by_content = refit.fit(job_for(index, verdicts_from(list(ids[nearest]))))
    assert by_content.weight < camps.weight


def test_a_recipe_that_fewer_than_three_like_is_not_in_the_model(ids):
    crowd = refit.factorise(verdicts_from([ids[:3], ids[:2], ids[:1]]))
    assert crowd.ids.tolist() == ids[:1].tolist()


def test_a_stored_model_predicts_the_same(ids, camps):
    stored, verdicts = Crowd.from_bytes(camps.to_bytes()), np.ones(3, np.float32)
    assert stored.weight == camps.weight
    expected = camps.predictions(ids[:3], verdicts)
    assert stored.predictions(ids[:3], verdicts) == pytest.approx(expected, abs=1e-3)
