from datetime import date

import pytest

from bot.understand.reader import Reader

MONDAY = date(2027, 3, 1)


@pytest.fixture(scope="session")
def reader(analyst):
    return Reader(analyst)


@pytest.fixture(scope="session")
def read(reader):
    """Reads a message on Monday 1 March 2027."""
    return lambda text, **options: reader.read(text, MONDAY, **options)
