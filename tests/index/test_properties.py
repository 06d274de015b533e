"""Rules that hold for any pantry, on made-up recipes too many for one round of candidates."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from search.index.picking import FIRST_ROUND
from search.labels.diets import Restrictions
from search.recipe import Recipe

# None of these covers another, so a term is a name.
PLAIN = ["rice", "carrot", "tofu", "shrimp", "lentils", "cumin", "celery", "bacon", "spinach"]
PLAIN += ["mushroom", "ginger", "tuna", "eggplant", "walnuts", "feta", "cucumber"]
RELATED = "lemon, lemon juice, lemon zest, lime, chicken, chicken breast, basmati rice, butter"
FOODS = PLAIN + RELATED.split(", ")
STEPS = ["Cook everything together until it is tender, then season it and serve it hot."]


def made_up(names, count):
    chance = random.Random(count)
    for number in range(count):
        chosen = chance.sample(names[1:], chance.randint(1, 6)) + names[:1] * (number % 4 > 0)
        title = f"{chosen[0]} {chance.choice(['soup', 'salad', 'skillet'])} {number}"
        yield Recipe(title, [f"100 g {name}" for name in chosen], STEPS)


def pantries(names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=10, unique=True).map(", ".join)


@pytest.fixture(scope="module")
def plain(index_of):
    return index_of(made_up(PLAIN, 60))


@pytest.fixture(scope="module")
def mixed(index_of):
    return index_of(made_up(FOODS, FIRST_ROUND + 300))


@given(pantry=pantries(PLAIN))
def test_the_bm25_term_is_rank_bm25s_score(plain, analyst, ask, pantry):
    [shortlist] = plain.shortlists(query := ask(pantry))
    rows = np.arange(plain.size, dtype=np.uint32)
    documents = [analyst.profile(shortlist.segment.recipe(row)).foods for row in rows]
    expected = BM25Okapi(documents).get_scores(query.foods)
    assert shortlist.score(rows, 0).terms["bm25"] == pytest.approx(expected)


@settings(max_examples=12)
@given(pantry=pantries(FOODS), most=st.integers(0, 2))
def test_a_limit_on_missing_foods_keeps_exactly_the_recipes_within_it(mixed, ask, pantry, most):
    [shortlist] = mixed.shortlists(query := ask(pantry, most_missing=most))
    hits = [
        mixed.explain(f"{n:016x}", shortlist.ranking.coverage) for n in shortlist.segment.rows["id"]
    ]
    within = {hit.id for hit in hits if hit.uses and len(hit.missing) <= most}
    assert {f"{n:016x}" for n in shortlist.segment.rows["id"][shortlist.every()]} == within
    scored = shortlist.score(shortlist.possible(), shortlist.ranking.least_used)
    assert scored.rows[scored.scores > -np.inf].tolist() == shortlist.every().tolist()
    offered = {hit.id for hit in mixed.search(query, 30)}
    assert offered <= within
    assert bool(offered) == bool(within)


@settings(max_examples=15)
@given(pantry=pantries(FOODS), rotation=st.integers(0, 3))
def test_more_continues_the_list_and_never_repeats(mixed, ask, pantry, rotation):
    query = replace(ask(pantry), rotation=rotation)
    paged = [hit.id for skip in range(0, 50, 5) for hit in mixed.search(query, 5, skip)]
    assert paged == [hit.id for hit in mixed.search(query, 50)]
    assert len(set(paged)) == len(paged) > 20


@given(pantry=pantries(FOODS), barred=st.sampled_from(["fish", "milk", "meat", "soy"]))
def test_filters_hold_for_every_result(mixed, ask, pantry, barred):
    restrictions = Restrictions(tags=frozenset({barred}))
    query = ask(
        f"{pantry}, carrot", must_use="carrot", categories=("soup",), restrictions=restrictions
    )
    hits = mixed.search(query, 8)
    assert hits
    for hit in hits:
        assert "carrot" in hit.uses
        assert "soup" in hit.categories
        assert barred not in mixed.profile(hit.id).tags
