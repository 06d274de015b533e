import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest

from adapters.cli import logs
from adapters.settings import PREFIX, Settings, Shards

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / ".env.example").read_text()


def test_the_example_lists_every_setting_and_no_other():
    listed = re.findall(r"^(\w+)=", EXAMPLE, re.M)
    assert sorted(listed) == sorted(PREFIX + name.upper() for name in Settings.model_fields)


def test_an_unedited_copy_of_the_example_gives_a_private_bot_on_sqlite(monkeypatch):
    monkeypatch.delenv("PANTRYBOT_DATA_DIR")
    Path(".env").write_text(EXAMPLE)
    settings = Settings.load()
    assert (settings.public, settings.redis_url, settings.secrets) == (False, None, [])
    assert settings.data_dir.name == "pantrybot"


def test_a_file_saved_on_windows_is_read_and_the_environment_wins(monkeypatch):
    lines = ['PANTRYBOT_TELEGRAM_TOKEN = "1:abc "', "PANTRYBOT_PUBLIC=yes", "OTHER=1"]
    Path(".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    for name, value in {
        "PUBLIC": "no",
        "TELEGRAM_TOKEN": "",
        "DISCORD_TOKEN": " ",
        "LOG_LEVEL": "debug",
        "DATA_DIR": "~/pantry",
    }.items():
        monkeypatch.setenv(PREFIX + name, value)
    settings = Settings.load()
    assert (settings.secrets, settings.public, settings.log_level) == (["1:abc"], False, "DEBUG")
    assert settings.data_dir == Path.home() / "pantry"
    assert "abc" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MESSAGES_PER_MINUTE", "-1"),
        ("PUBLIC", "perhaps"),
        ("LOG_LEVEL", "loud"),
        ("TELEGRAM_API_URL", "nowhere"),
        ("TELEGRAM_WEBHOOK_URL", "http://bot.example/hook"),
        ("TELEGRAM_WEBHOOK_URL", "https://bot.example:8080/hook"),
        ("TELEGRAM_WEBHOOK_ADDRESS", "off"),
        ("METRICS_ADDRESS", "localhost"),
        ("METRICS_ADDRESS", "localhost:70000"),
        ("DISCORD_SHARDS", "4/4"),
        ("DISCORD_SHARDS", "3-1/4"),
        ("DISCORD_SHARDS", "0"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(pantrybot, monkeypatch, name, value):
    monkeypatch.setenv(PREFIX + name, value)
    assert PREFIX + name in pantrybot("recipes", "list").failure


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("METRICS_ADDRESS", "", ("127.0.0.1", 9464)),
        ("METRICS_ADDRESS", "OFF", None),
        ("METRICS_ADDRESS", "9000", ("127.0.0.1", 9000)),
        ("METRICS_ADDRESS", "[::1]:9000", ("::1", 9000)),
        ("TELEGRAM_WEBHOOK_ADDRESS", "http://0.0.0.0:80/", ("0.0.0.0", 80)),
        ("DISCORD_SHARDS", "", Shards()),
        ("DISCORD_SHARDS", "0-3/8", Shards(8, range(4))),
        ("DISCORD_SHARDS", "2 of 4", Shards(4, range(2, 3))),
        ("DISCORD_SHARDS", "2", Shards(2, range(2))),
    ],
)
def test_addresses_and_shards_are_read_as_people_write_them(monkeypatch, name, value, read):
    monkeypatch.setenv(PREFIX + name, value)
    assert getattr(Settings.load(), name.lower()) == read


@pytest.mark.parametrize("secret", ["", "s3cret with spaces"])
def test_a_webhook_needs_a_secret_that_telegram_accepts(pantrybot, monkeypatch, secret):
    monkeypatch.setenv(PREFIX + "TELEGRAM_WEBHOOK_URL", "https://bot.example/hook")
    monkeypatch.setenv(PREFIX + "TELEGRAM_WEBHOOK_SECRET", secret)
    failure = pantrybot("run").failure
    assert PREFIX + "TELEGRAM_WEBHOOK_SECRET" in failure and "s3cret" not in failure


def test_an_unreadable_env_file_is_named_in_one_line(pantrybot):
    Path(".env").write_text("PANTRYBOT_PUBLIC=1", encoding="utf-16")
    assert ".env: it is not UTF-8" in pantrybot("recipes", "list").failure


def test_no_secret_reaches_the_log_even_in_a_traceback(capsys):
    settings = Settings(
        telegram_token="12:s3cret", discord_token="s3cret.b", redis_url="redis://:s3%40cret@db"
    )
    logs.configure("DEBUG", settings.secrets)
    try:
        raise ValueError("/bot12%3As3cret s3cret.b s3@cret s3%40cret /webhooks/99/s3cret-9?wait")
    except ValueError:
        logging.getLogger("adapters").exception("Failed with %s", "12:s3cret")
    logging.getLogger("httpx").info("a request")
    logging.getLogger("discord.gateway").debug("a whole event")
    logged = capsys.readouterr().err
    assert "ValueError: /bot[hidden]" in logged
    assert not re.search(
        "s3|cret|request|event", logged.replace(str(ROOT), "").replace("secret", "")
    )


def test_help_loads_no_library():
    code = "import sys, adapters.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"pydantic", "numpy", "spacy", "discord", "telegram"}.intersection(loaded)
