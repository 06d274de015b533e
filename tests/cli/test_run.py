import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from adapters.cli.run import Platform, serve_all
from adapters.errors import StartError
from tests.doubles.telegram import until


async def healthy(_bot, token, stop, announce, _api_url):
    announce(f"Serving {token}")
    await stop.wait()
    announce("Finished")


def failing(error):
    """Once. After that it serves."""
    errors = [error]

    async def serve(*arguments):
        if errors:
            raise errors.pop()
        await healthy(*arguments)

    return Platform("failing", serve, "b")


def test_running_with_no_token_names_both_settings(pantrybot):
    assert "PANTRYBOT_TELEGRAM_TOKEN or PANTRYBOT_DISCORD_TOKEN" in pantrybot("run").failure


async def test_a_rejected_token_is_logged_and_the_other_platform_serves_on(caplog, capsys):
    stop, platforms = asyncio.Event(), [failing(StartError("Bad")), Platform("a", healthy, "a")]
    serving = asyncio.create_task(serve_all(None, platforms, stop))
    await until(lambda: "Going on without Failing. Bad" in caplog.text)
    assert not serving.done()
    stop.set()
    await serving
    assert capsys.readouterr().out == "Serving a\nFinished\n"


async def test_a_platform_that_hits_a_bug_is_started_again(caplog, capsys):
    stop = asyncio.Event()
    serving = asyncio.create_task(serve_all(None, [failing(KeyError("saffron"))], stop))
    await until(lambda: "Serving b" in capsys.readouterr().out)
    stop.set()
    await serving
    assert "KeyError" in caplog.text and "saffron" not in caplog.text


@pytest.fixture
async def idle_telegram(monkeypatch):
    """Accepts one token, and never has an update."""
    me = {"id": 1, "is_bot": True, "first_name": "Pantry", "username": "pantry_bot"}

    async def answer(request):
        _, token, method = request.path.split("/")
        if token != "bot1:right":
            return web.json_response({"ok": False, "description": "Unauthorized"}, status=401)
        await asyncio.sleep(0.05 * (method == "getUpdates"))
        result = {"getMe": me, "getUpdates": []}.get(method, True)
        return web.json_response({"ok": True, "result": result})

    async with RawTestServer(answer) as server:
        monkeypatch.setenv("PANTRYBOT_TELEGRAM_API_URL", str(server.make_url("/")))
        yield


@pytest.fixture
async def launch(idle_telegram, data_dir, request):
    processes = []

    async def with_token(token):
        variables = {"PYTHONPATH": str(request.config.rootpath), "PANTRYBOT_TELEGRAM_TOKEN": token}
        variables |= {"PANTRYBOT_METRICS_ADDRESS": "off"}
        command = [sys.executable, "-m", "adapters.cli", "run"]
        processes.append(
            await asyncio.create_subprocess_exec(
                *command, env=os.environ | variables, stdout=PIPE, stderr=PIPE
            )
        )
        return processes[-1]

    yield with_token
    for process in processes:
        if process.returncode is None:
            process.kill()
            await process.wait()


async def test_the_process_prints_its_claim_link_and_stops_cleanly_on_sigterm(launch):
    process = await launch("1:right")
    assert b"pantry_bot?start=" in await asyncio.wait_for(process.stdout.readline(), 120)
    process.send_signal(signal.SIGTERM)
    _, log = await asyncio.wait_for(process.communicate(), 60)
    assert (process.returncode, len(log.splitlines())) == (0, 1)


async def test_a_rejected_token_is_one_line_that_does_not_quote_it(launch):
    process = await launch("1:wrong")
    _, log = await asyncio.wait_for(process.communicate(), 120)
    [line] = log.decode().splitlines()
    assert process.returncode == 1
    assert "PANTRYBOT_TELEGRAM_TOKEN" in line and "wrong" not in line
