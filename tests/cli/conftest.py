import io
import json
import logging
import shutil
import sys
from typing import NamedTuple

import pytest

from adapters.cli import main
from bot.messages import Reply, Span


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def failure(self):
        """The one line that a failed command prints."""
        [line] = self.err.splitlines()
        assert self.status == 1
        return line


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch, _no_outside_settings):
    """Away from the developer's own .env and data, and with logging put back afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PANTRYBOT_DATA_DIR", str(tmp_path / "data"))
    levels = {log: log.level for log in map(logging.getLogger, ("", "discord", "telegram"))}
    handlers = list(logging.root.handlers)
    yield
    logging.captureWarnings(False)
    logging.root.handlers[:] = handlers
    for log, level in levels.items():
        log.setLevel(level)


@pytest.fixture
def data_dir(tmp_path, library):
    """With the starter cookbook already indexed."""
    library.sources()
    shutil.copytree(library.folder, tmp_path / "data" / "recipes")
    return tmp_path / "data"


@pytest.fixture
def pantrybot(monkeypatch, capsys):
    """Runs the command in this process. Lines of input are bytes, text or JSON objects."""

    def as_bytes(line):
        text = json.dumps(line) if isinstance(line, dict) else line
        return (text.encode() if isinstance(text, str) else text) + b"\n"

    def run(*arguments, lines=()):
        typed = io.BytesIO(b"".join(map(as_bytes, lines)))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(typed))
        return Outcome(main(list(map(str, arguments))), *capsys.readouterr())

    return run


class ScriptedBot:
    """Gives replies of every shape, so that their rendering is tested whichever features exist."""

    def __init__(self):
        self.heard, self.replies, self.timers, self.failure = [], [], [], None

    def will_say(self, text="", **fields):
        self.replies.append(Reply((Span(text),), **fields))

    async def handle(self, incoming):
        if self.failure:
            raise self.failure
        self.heard.append(incoming)
        replies, self.replies = self.replies, []
        return replies

    async def due(self, platform):
        assert platform == "local"
        timers, self.timers = self.timers, []
        return timers


@pytest.fixture
def scripted():
    return ScriptedBot()
