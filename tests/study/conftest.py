import pytest

from search.study.sample import Document


@pytest.fixture
def dishes():
    """Makes documents from clean titles."""

    def make(*clean_titles, foods=(), title="Dish"):
        return [Document(title, clean, list(foods), [], [], []) for clean in clean_titles]

    return make
