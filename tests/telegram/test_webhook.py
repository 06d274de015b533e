"""Updates by webhook, and what replicas share."""

import asyncio
import logging
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

import aiohttp
import pytest

from adapters.errors import StartError
from adapters.telegram.dispatch import STORE_AWAITED
from adapters.telegram.timing import Rate
from adapters.telegram.webhook import SECRET_HEADER
from bot.messages import Reply, Span
from bot.store import StoreError
from tests.doubles.bot_api import bot_api
from tests.doubles.telegram import QUICK, Telegram, replica_of, until


@pytest.fixture
async def telegram():
    async with bot_api() as api:
        yield Telegram(api)


@pytest.fixture
def replica(api, start_bot):
    @asynccontextmanager
    async def running(timing=QUICK, port=None):
        async with replica_of(api, await start_bot(), timing, port) as bot:
            yield bot

    return running


async def post(api, body, secret=None):
    headers = {SECRET_HEADER: api.webhook["secret_token"] if secret is None else secret}
    option = {"json" if isinstance(body, dict) else "data": body}
    async with aiohttp.request("POST", api.replicas[0], headers=headers, **option) as response:
        return response.status


async def test_what_was_sent_before_the_start_is_answered_and_a_stop_keeps_the_webhook(
    replica, api, ann
):
    ann.send("I have saffron")
    async with replica():
        await until(lambda: "saffron" in ann.sees().text)
    assert api.webhook
    assert not api.called("getUpdates", "deleteWebhook")


async def test_a_wrong_secret_and_a_bad_body_are_refused_unlogged(replica, api, ann, caplog):
    caplog.set_level(logging.DEBUG, "adapters")
    async with replica() as bot:
        ann.send("I have saffron")
        await until(ann.sees)
        forged = api.updates[0] | {"update_id": 7}
        for secret in ("", "wrong", "é", api.webhook["secret_token"][:-1]):
            assert await post(api, forged, secret) == 403
        for body in (b"", b"saffron", b"[]", b"\xff", b"[" * 10**5, {"update_id": "saffron"}):
            assert await post(api, body) == 400
        assert await post(api, {"update_id": 8, "padding": " " * 2**20}) == 413
        assert await post(api, {"update_id": 9, "a_future_kind": {}}) == 200
    assert len(bot.events) == 1
    assert "saffron" not in caplog.text


async def test_200_waits_for_the_write_and_a_repeat_meanwhile_is_handled_once(
    replica, telegram, api, ann
):
    async with replica() as bot:
        released, bob = asyncio.Event(), telegram.person("bob")
        bot.delays = [released.wait]
        ann.send("I have saffron")
        await until(lambda: bot.events)
        repeat = asyncio.create_task(post(api, api.updates[0]))
        bob.send("hello")
        await until(lambda: bob.sees() and api.webhook_answers)
        assert api.waiting == api.updates[:1] and not repeat.done()
        released.set()
        assert await repeat == 200
    assert len(bot.events) == 2


async def test_an_outage_of_the_store_is_told_once_and_keeps_the_order(
    replica, api, ann, expected_errors
):
    async def fail():
        raise StoreError("The store is unreachable.")

    expected_errors.append("unreachable")
    async with replica() as bot:
        bot.delays = [fail] * 3
        for words in ("I have saffron, leeks", "/remove saffron", "/pantry"):
            ann.send(words)
        await until(lambda: len(ann.sees()) == 4)
    excuse, *_, pantry = ann.sees()
    assert [status for _, status in api.webhook_answers] == [503] * 3 + [200] * 3
    assert excuse.text == STORE_AWAITED.plain_text
    assert "leek" in pantry.text and "saffron" not in pantry.text


async def test_an_update_in_hand_at_a_stop_is_left_for_another_replica(replica, api, ann):
    async with replica(replace(QUICK, drain=0.05)) as bot:
        bot.delays = [asyncio.Event().wait]
        ann.send("I have saffron")
        await until(lambda: bot.events)
    assert api.waiting
    async with replica():
        await until(lambda: "saffron" in ann.sees().text)


async def test_replicas_keep_to_one_rate_for_a_group(replica, telegram, api, ann):
    timing = replace(QUICK, per_group=Rate(3, 3600), drain=0.2)
    async with AsyncExitStack() as stack:
        bots = [await stack.enter_async_context(replica(timing)) for _ in range(2)]
        for bot in bots:
            bot.will_answer(*[Reply((Span("line"),))] * 3)
            ann.send("/help", telegram.kitchen)
        await until(lambda: not api.waiting and len(ann.sees(telegram.kitchen)) >= 3)
    assert all(bot.events for bot in bots)
    assert len(ann.sees(telegram.kitchen)) == 3


async def test_a_webhook_that_was_removed_is_set_again(replica, api, ann):
    async with replica(replace(QUICK, between_webhook_checks=0.02)):
        await api.stop_sending()
        ann.send("hello")
        await until(ann.sees)
    assert len(api.called("setWebhook")) == 2


async def test_a_port_in_use_is_named_before_the_webhook_is_set(replica, api):
    with pytest.raises(StartError, match="PANTRYBOT_TELEGRAM_WEBHOOK_ADDRESS"):
        async with replica(port=int(api.address.rpartition(":")[2])):
            pass
    assert not api.webhook
