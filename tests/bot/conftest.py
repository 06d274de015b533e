from collections import Counter

import pytest

from bot.cookbook import Cookbook
from search.index.library import Library
from tests.bot import recipes
from tests.doubles.chat import World


@pytest.fixture(scope="session")
def starter_cookbook(library):
    return Cookbook(library)


@pytest.fixture(scope="session")
def cookbook_of(tmp_path_factory):
    """Builds a cookbook of just these recipes. It takes a second, so share the result."""

    def build(*own):
        library = Library(tmp_path_factory.mktemp("own"))
        library.remove("starter")
        library.add("own", own, Counter())
        return Cookbook(library)

    return build


@pytest.fixture(scope="session")
def small_cookbook(cookbook_of):
    return cookbook_of(*recipes.SMALL)


@pytest.fixture
async def world(store, starter_cookbook):
    """The bot over the starter cookbook."""
    async with World(store, starter_cookbook) as world:
        yield world


@pytest.fixture
async def small(store, small_cookbook):
    """The bot over `recipes.SMALL`, whose amounts the tests know."""
    async with World(store, small_cookbook) as world:
        yield world


@pytest.fixture
def ann(world):
    return world.person("Ann")
