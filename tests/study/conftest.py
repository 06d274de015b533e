import pytest

from search.recipe import Recipe
from search.study.sample import Document


@pytest.fixture
def dishes():
    """Makes documents from clean titles."""

    def make(*clean_titles, foods=(), title="Dish"):
        return [Document(Recipe(title, []), clean, list(foods)) for clean in clean_titles]

    return make
