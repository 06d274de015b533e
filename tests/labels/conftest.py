import pytest

from search.recipe import Recipe


@pytest.fixture(scope="session")
def recipe():
    def written(title, lines, steps="Cook it and serve it.", tags=()):
        return Recipe(title, lines.split("; "), [steps], tags=list(tags))

    return written
