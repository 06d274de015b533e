import asyncio
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
import redis
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from adapters import monitoring
from adapters.backup.errors import restore_mark
from adapters.doctor import discord, folder, health, telegram
from adapters.doctor.finding import Level
from adapters.settings import Address, Settings
from bot.state import kitchen_key
from tests.conftest import free_port
from tests.doubles.bot_api import ME, TOKEN, Refused, bot_api
from tests.hosting.folders import FIRST, NEWER_DOCUMENT, files_in, using

HOOK = "https://bot.example.org/telegram"
DISCORD_TOKEN = "made-up.bot.token"


def said(findings, level):
    """Every problem comes with its fix."""
    assert all(finding.fix for finding in findings if finding.level is not Level.OK)
    return " ".join(f"{each.fact} {each.fix}" for each in findings if each.level is level)


def failures(outcome):
    """Each FAIL line with the fix under it."""
    lines = outcome.out.splitlines()
    found = [line + lines[at + 1] for at, line in enumerate(lines) if line.startswith("FAIL")]
    assert all("Fix: " in each for each in found) and outcome.status == bool(found)
    return " ".join(found)


@pytest.fixture
def indexed(data, library):
    library.sources()
    shutil.copytree(library.folder, data / "recipes")
    return data


def test_a_new_set_up_passes_and_is_not_created(pantrybot, tmp_path):
    outcome = pantrybot("doctor")
    assert not failures(outcome) and "No token is set" in outcome.out
    assert not list(tmp_path.iterdir())


def test_a_sound_folder_passes_and_no_byte_changes(indexed, pantrybot):
    shutil.copy(FIRST / "data" / "state.sqlite3", indexed)
    before = files_in(indexed)
    outcome = pantrybot("doctor")
    assert not failures(outcome) and "SQLite is sound" in outcome.out and "indexed" in outcome.out
    assert files_in(indexed) == before


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("PANTRYBOT_TELEGRAM_TOKN=1:hush", "Rename it to PANTRYBOT_TELEGRAM_TOKEN"),
        ("export pantrybot_redis_uri=hush", "Rename it to PANTRYBOT_REDIS_URL"),
        ("PANTRY_BOT_DISCORD_TOKEN=hush", "Rename it to PANTRYBOT_DISCORD_TOKEN"),
        ("\ufeffDISCORD_TOKEN=hush\r", "Rename it to PANTRYBOT_DISCORD_TOKEN"),
        ("PANTRYBOT_TELEGRAM_TOKEN1:hush", "Rename it to PANTRYBOT_TELEGRAM_TOKEN"),
        ("PANTRYBOT_PUBLIC", "Write it as PANTRYBOT_PUBLIC=value"),
        ("PANTRYBOT_COLOUR=hush", "Remove it"),
    ],
)
def test_a_misspelt_setting_is_named_without_its_value(line, advice, pantrybot):
    Path(".env").write_text(f"{line}\n")
    printed = pantrybot("doctor").out
    assert advice in printed and "hush" not in printed


def test_unreachable_services_fail_one_by_one_and_no_secret_is_printed(pantrybot):
    Path(".env").write_text(
        "PANTRYBOT_TELEGRAM_TOKEN=1:hush\nPANTRYBOT_DISCORD_TOKEN=hush.too\n"
        f"PANTRYBOT_REDIS_URL=redis://:hush3@127.0.0.1:{free_port()}\n"
    )
    Path(".env").chmod(0o644)
    outcome = pantrybot("doctor")
    assert "3 checks failed" in outcome.failure and "chmod 600" in outcome.out
    assert all(name in failures(outcome) for name in ("Telegram:", "Discord:", "Store:"))
    assert "hush" not in outcome.out.lower()


@pytest.mark.parametrize(
    ("pattern", "fix"),
    [
        ("state.sqlite3", "pantrybot restore"),
        ("recipes/manifest.json", "recipes rebuild"),
        ("recipes/*/rows.npy", "recipes rebuild"),
        ("recipes/*/recipes.zst", "recipes remove"),
    ],
)
def test_a_damaged_file_gets_the_fix_for_its_kind(pattern, fix, indexed, pantrybot):
    shutil.copy(FIRST / "data" / "state.sqlite3", indexed)
    [path] = indexed.glob(pattern)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert fix in failures(pantrybot("doctor"))


def test_sqlite_tables_of_a_newer_version_call_for_an_upgrade(indexed, pantrybot):
    with closing(sqlite3.connect(indexed / "state.sqlite3")) as db:
        db.execute("PRAGMA user_version = 1")
    assert "newer pantrybot" in failures(pantrybot("doctor"))


def test_faults_of_the_folder_are_all_listed(data, pantrybot):
    data.mkdir()
    (data / "foods.toml").write_text("[broken")
    restore_mark(data).touch()
    found = failures(pantrybot("doctor"))
    assert "foods.toml" in found and "restore has not finished" in found


def test_a_data_folder_that_cannot_be_made_fails(data, pantrybot):
    data.touch()
    assert "PANTRYBOT_DATA_DIR" in failures(pantrybot("doctor"))


def test_a_newer_document_is_reported(place, pantrybot):
    using(place, lambda store: store.swap(kitchen_key("user:local:u"), None, NEWER_DOCUMENT))
    assert "newer pantrybot" in failures(pantrybot("doctor"))


@pytest.mark.parametrize(("megabytes", "level"), [(10, "FAIL"), (200, "warn"), (900, "ok")])
def test_free_space_is_judged_by_how_little_is_left(megabytes, level, data):
    assert folder.room(megabytes * 10**6, data).level == level


@pytest.fixture
def configure(redis_url, monkeypatch):
    """Sets the real server up as the compose file does, but for the changes."""
    monkeypatch.setenv("PANTRYBOT_REDIS_URL", redis_url)
    sound = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    with redis.Redis.from_url(redis_url) as client:
        before = client.config_get(*sound, "maxmemory")

        def apply(settings):
            client.config_set(*(word for pair in settings.items() for word in pair))

        yield lambda changes: apply(sound | changes)
        apply(before)


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({}, "ok    Store: Redis has each change on disk"),
        ({"appendonly": "no"}, "FAIL  Store: Redis has no append-only file"),
        ({"appendfsync": "everysec"}, "warn  Store: Redis has appendfsync everysec"),
        ({"maxmemory-policy": "allkeys-lru"}, "warn  Store: Redis deletes pantries"),
        ({"maxmemory-policy": "allkeys-lru", "maxmemory": "1gb"}, "FAIL  Store: Redis deletes"),
        ({"maxmemory-policy": "volatile-lru", "maxmemory": "1gb"}, "ok    Store: Redis never"),
        ({"maxmemory": "1000"}, "FAIL  Store: Redis uses"),
    ],
)
def test_redis_is_judged_by_what_it_could_lose(changes, line, configure, pantrybot):
    configure(changes)
    outcome = pantrybot("doctor")
    assert line in outcome.out and bool(failures(outcome)) == line.startswith("FAIL")


@pytest.fixture
async def api(monkeypatch):
    async with bot_api() as api:
        api.me, api.hook = dict(ME), {"url": "", "pending_update_count": 0}

        async def get_me(_call):
            return api.me

        async def get_webhook_info(_call):
            return api.hook | {"has_custom_certificate": False}

        api._on_getMe, api._on_getWebhookInfo = get_me, get_webhook_info
        monkeypatch.setenv("PANTRYBOT_TELEGRAM_API_URL", api.url())
        monkeypatch.setenv("PANTRYBOT_TELEGRAM_TOKEN", TOKEN)
        yield api


async def test_telegram_is_only_asked_and_privacy_mode_is_reported(api):
    assert "Privacy mode is on" in said(await telegram.check(Settings()), Level.OK)
    api.me["can_read_all_group_messages"] = True
    assert "/setprivacy" in said(await telegram.check(Settings()), Level.WARN)
    assert {call.method for call in api.calls} == {"getMe", "getWebhookInfo"}


async def test_a_rejected_token_is_told_from_an_outage(api):
    for token in ("1:wrong", "no colon"):
        found = said(await telegram.check(Settings(telegram_token=token)), Level.FAIL)
        assert "@BotFather" in found and token not in found
    api.fail("getMe", Refused(502, "Bad Gateway"))
    assert "cannot be reached" in said(await telegram.check(Settings()), Level.FAIL)


async def test_another_programs_webhook_is_a_conflict_and_its_path_stays_secret(api):
    api.hook["url"] = "https://other.example.org/hush"
    found = said(await telegram.check(Settings()), Level.FAIL)
    assert "other.example.org" in found and "hush" not in found


async def test_our_own_webhook_must_be_registered_and_reachable(api):
    ours = Settings(telegram_webhook_url=HOOK, telegram_webhook_secret="hush")
    assert "not registered" in said(await telegram.check(ours), Level.WARN)
    api.hook["url"] = HOOK
    assert "bot.example.org" in said(await telegram.check(ours), Level.OK)
    api.hook |= {"last_error_date": int(time.time()), "last_error_message": "Connection refused"}
    api.hook["pending_update_count"] = 3
    assert "Connection refused" in said(await telegram.check(ours), Level.FAIL)


async def test_discords_token_endpoint_and_allowance_are_checked():
    application, allowance = {}, {"remaining": 1000}
    resources = {
        "/api/users/@me": {"username": "pantry"},
        "/api/oauth2/applications/@me": application,
        "/api/gateway/bot": {"session_start_limit": allowance},
    }

    async def answer(request):
        is_allowed = request.headers["Authorization"] == f"Bot {DISCORD_TOKEN}"
        return web.json_response(resources[request.path], status=200 if is_allowed else 401)

    async with RawTestServer(answer) as server:

        def check(token=DISCORD_TOKEN):
            settings = Settings(discord_token=token, discord_api_url=str(server.make_url("/api")))
            return asyncio.to_thread(discord.check, settings)

        assert [finding.level for finding in await check()] == [Level.OK]
        for token in ("wrong", "“pasted”"):
            assert "Reset Token" in said(await check(token), Level.FAIL)
        application["interactions_endpoint_url"], allowance["remaining"] = HOOK, 12
        findings = await check()
    assert "Interactions Endpoint URL" in said(findings, Level.FAIL)
    assert "only 12 more" in said(findings, Level.WARN)


async def test_the_containers_health_check_follows_healthz(store):
    address = Address("127.0.0.1", free_port())
    async with monitoring.serving(address, store):
        assert await asyncio.to_thread(health.problem, address) is None
    assert "No answer" in health.problem(address)
    assert health.problem(None) is None
