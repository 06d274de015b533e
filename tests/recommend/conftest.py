import pytest

from tests.index.conftest import ask, index_of
from tests.recommend import recipes

__all__ = ["ask", "index_of"]


@pytest.fixture(scope="session")
def mixed(index_of):
    return index_of(recipes.MIXED)
