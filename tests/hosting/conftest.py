import shutil

import pytest

from tests.cli.conftest import _isolated, pantrybot  # noqa: F401 - fixtures
from tests.conftest import free_port
from tests.hosting.folders import FIRST


@pytest.fixture(autouse=True)
def _never_the_real_platforms(monkeypatch, _isolated):  # noqa: F811
    for name in ("TELEGRAM", "DISCORD"):
        monkeypatch.setenv(f"PANTRYBOT_{name}_API_URL", f"http://127.0.0.1:{free_port()}")


@pytest.fixture
def data(tmp_path):
    """The data folder that commands use. It does not exist yet."""
    return tmp_path / "data"


@pytest.fixture
def lived_in(tmp_path):
    return shutil.copytree(FIRST / "data", tmp_path / "lived in")


@pytest.fixture(params=["sqlite", "redis"])
def place(request, data, monkeypatch):
    """Where the commands' store is."""
    if request.param == "sqlite":
        return data
    monkeypatch.setenv("PANTRYBOT_REDIS_URL", url := request.getfixturevalue("redis_url"))
    return url
