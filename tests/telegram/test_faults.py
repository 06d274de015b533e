"""Flood waits, outages and bad tokens."""

import asyncio
import logging
from dataclasses import replace

import pytest

from adapters.errors import StartError
from adapters.telegram.api import TOKEN_REJECTED
from adapters.telegram.dispatch import STORE_AWAITED
from adapters.telegram.runner import serve
from adapters.telegram.timing import Rate, Timing
from bot.messages import Reply, Span, User
from bot.store import StoreError
from tests.doubles.bot_api import TOKEN, Refused, bot_api, flood
from tests.doubles.tapped import stored
from tests.doubles.telegram import QUICK, simulated_telegram, until

pytestmark = pytest.mark.filterwarnings("ignore:.*attribute `retry_after`")

BAD_GATEWAY = Refused(502, "Bad Gateway")


def line(words, **fields):
    return Reply((Span(words),), **fields)


async def test_a_flood_wait_is_waited_out_and_keeps_the_order(telegram, api, ann):
    api.fail("sendMessage", flood(0.2))
    telegram.bot.will_answer(line("first"), line("second"))
    assert (await ann.says("hello")).text == "first\nsecond"
    refused, repeated, _ = api.called("sendMessage")
    assert repeated.at - refused.at >= 0.19


async def test_a_flood_wait_holds_up_neither_another_chat_nor_a_stop(start_bot, caplog):
    async with simulated_telegram(start_bot, replace(QUICK, drain=0.05)) as telegram:
        ann, bob = telegram.person("ann"), telegram.person("bob")
        telegram.api.fail("sendMessage", flood(3600), chat_id=ann.dms.id)
        ann.send("hello")
        await until(lambda: telegram.api.called("sendMessage"))
        bob.send("hello")
        await until(bob.sees)
    assert not ann.sees()
    assert "replies unsent" in caplog.text


async def test_a_group_gets_no_more_than_its_rate_however_much_is_said(start_bot):
    timing = replace(QUICK, per_group=Rate(3, 3600), drain=0.05)
    async with simulated_telegram(start_bot, timing) as telegram:
        ann = telegram.person("ann")
        telegram.bot.will_answer(*(line(f"line {n}") for n in range(5)))
        ann.send("/help", telegram.kitchen)
        await until(lambda: len(ann.sees(telegram.kitchen)) >= 3)
        ann.send("hello")
        await until(ann.sees)
    assert len(ann.sees(telegram.kitchen)) == 3


def test_live_edits_alone_never_fill_a_groups_rate():
    timing = Timing()
    assert timing.per_group.seconds / timing.between_live_edits < timing.per_group.messages <= 20


async def test_refused_edits_are_made_again_until_the_ballot_is_current(telegram, api, ann):
    kitchen, others = telegram.kitchen, [telegram.person(f"p{n}") for n in range(8)]
    press = (await ann.runs("/dinner", kitchen)).button("I'm in")
    api.fail("editMessageText", flood(0.01), times=2)
    api.fail("editMessageText", BAD_GATEWAY)
    for person in others:
        person.tap(*press)
    await telegram.settle()
    [ballot] = ann.sees(kitchen)
    assert "In (8)" in ballot.text
    assert all(api.answers.values())


async def test_server_errors_lose_no_answer(telegram, api, ann):
    for method in ("getMe", "setMyCommands", "getUpdates", "sendMessage"):
        api.fail(method, BAD_GATEWAY, times=2)
    api.fail("getUpdates", flood(0.01))
    await telegram.restart()
    assert len(await ann.runs("/help")) == 1


async def test_a_reminder_is_not_repeated_after_a_server_error(telegram, api, ann):
    await ann.runs("/start")
    api.fail("sendMessage", BAD_GATEWAY, takes_effect=True)
    telegram.bot.timers.append(line("Due soon", to=User("telegram", ann.id)))
    await until(lambda: "Due soon" in ann.sees().text)
    await telegram.settle()
    assert ann.sees().text.count("Due soon") == 1


async def test_a_send_that_timed_out_is_not_repeated(start_bot):
    async with simulated_telegram(start_bot, replace(QUICK, request=1)) as telegram:
        telegram.api.hang("sendMessage", takes_effect=True)
        telegram.bot.will_answer(line("first"), line("second"))
        ann = telegram.person("ann")
        await ann.says("hello")
        await until(lambda: "second" in ann.sees().text)
    assert ann.sees().text == "first\nsecond"


async def test_an_update_is_confirmed_only_after_the_write(start_bot):
    async with simulated_telegram(start_bot, replace(QUICK, drain=0.05)) as telegram:
        api, ann, bob = telegram.api, telegram.person("ann"), telegram.person("bob")
        telegram.bot.delays = [asyncio.Event().wait]
        ann.send("I have saffron")
        bob.send("I have 2 leeks")
        await until(bob.sees)
        polls = len(api.called("getUpdates"))
        await until(lambda: len(api.called("getUpdates")) > polls + 1)
        await telegram.stop()
        assert api.waiting == api.updates

        await telegram.start()
        await telegram.settle()
        assert "saffron" in (await ann.runs("/pantry")).text
        assert "2 leeks" in (await bob.runs("/pantry")).text


async def test_a_request_that_changed_nothing_is_not_repeated_after_what_came_next(start_bot):
    async with simulated_telegram(start_bot, replace(QUICK, drain=0.05)) as telegram:
        ann, bob = telegram.person("ann"), telegram.person("bob")
        # So that nothing after it can be confirmed.
        telegram.bot.delays = [asyncio.Event().wait]
        bob.send("hello")
        ann.send("/undo")
        ann.send("I have saffron")
        await until(lambda: "saffron" in ann.sees().text)
        await telegram.restart()
        await telegram.settle()
        assert "saffron" in (await ann.runs("/pantry")).text


async def test_a_slow_chat_hides_no_later_update_and_outlives_a_restart(start_bot, store):
    async with simulated_telegram(start_bot, replace(QUICK, drain=0.05)) as telegram:
        api, ann, bob = telegram.api, telegram.person("ann"), telegram.person("bob")
        telegram.bot.delays = [asyncio.Event().wait]
        ann.send("I have saffron, leeks")
        ann.send("/remove leeks")
        for _ in range(100):
            api.push("message", telegram.message(telegram.kitchen, bob.user, text="chatter"))
        bob.send("hello")
        await until(lambda: bob.sees() and not api.waiting)
        assert not ann.sees()
        await telegram.restart()
        pantry = (await ann.runs("/pantry"))[-1].text
        assert "saffron" in pantry and "leek" not in pantry
    assert b"/remove" not in b"".join((await stored(store)).values())


async def test_an_update_to_a_file_is_sent_anew_without_a_refused_edit(telegram, api, ann):
    [file] = await ann.runs("/export")
    telegram.bot.will_answer(line("new", kind="update"))
    assert (await ann.presses_on(file, "any")).text == "new"
    assert not api.rejected


async def test_a_reminder_waits_out_many_refusals(telegram, api, ann):
    await ann.runs("/start")
    api.fail("sendMessage", flood(0.001), times=15)
    telegram.bot.timers.append(line("Due soon", to=User("telegram", ann.id)))
    await until(lambda: "Due soon" in ann.sees().text)
    assert ann.sees().text.count("Due soon") == 1


async def test_a_store_that_is_down_is_said_to_be_and_waited_for(telegram, ann, expected_errors):
    async def fail():
        raise StoreError("The store is unreachable.")

    expected_errors.append("unreachable")
    telegram.bot.delays = [fail] * 3
    excuse, answer = await ann.says("I have rice")
    assert excuse.text == STORE_AWAITED.plain_text
    assert "rice" in answer.text


async def test_a_slow_press_is_acknowledged_before_its_answer(start_bot):
    async with simulated_telegram(start_bot, replace(QUICK, answer_within=0)) as telegram:
        ann = telegram.person("ann")
        await ann.says("I have rice")
        telegram.bot.delays = [lambda: until(lambda: "" in telegram.api.answers.values())]
        assert "Cooked it" in (await ann.presses("1")).buttons
    assert len(telegram.api.called("answerCallbackQuery")) == 1


async def test_a_second_poller_is_named_in_the_log(telegram, api, ann, caplog, expected_errors):
    expected_errors.append("409")
    api.fail("getUpdates", Refused(409, "Conflict: terminated by other getUpdates request"))
    assert await ann.says("hello")
    assert "another program is polling" in caplog.text


@pytest.mark.parametrize("token", ["4242:wrong", "no token", "4242:wrong/../x", "4242:é"])
async def test_a_rejected_token_gives_one_line_that_does_not_quote_it(token, caplog, start_bot):
    async with bot_api() as api:
        with pytest.raises(StartError) as raised:
            await serve(await start_bot(), token, asyncio.Event(), pytest.fail, api.url())
    assert str(raised.value) == TOKEN_REJECTED
    assert raised.value.__cause__ is None
    assert not caplog.records


async def test_a_token_revoked_while_running_stops_the_bot_with_that_line(start_bot):
    with pytest.raises(StartError, match="@BotFather"):
        async with simulated_telegram(start_bot) as telegram:
            telegram.api.token = "4242:new"
            telegram.person("ann").send("hello")
            await until(lambda: any(c.status == 401 for c in telegram.api.called("getUpdates")))
            await until(lambda: not telegram.is_running)


async def test_no_token_and_no_message_text_is_logged(start_bot, caplog, expected_errors):
    async def crash():
        raise ValueError("SAFFRON".lower())

    async def crash_drawing(*_):
        await crash()

    expected_errors.append("Unexpected ValueError")
    caplog.set_level(logging.DEBUG)
    async with simulated_telegram(start_bot) as telegram:
        api, ann = telegram.api, telegram.person("ann")
        api.fail("getUpdates", Refused(502, f"No route to /bot{TOKEN}/getUpdates"))
        api.fail("sendMessage", Refused(400, f"Bad Request: /bot{TOKEN}"))
        await ann.says("I have saffron")
        await ann.runs("/dinner", telegram.kitchen)
        telegram.bot.redraw = crash_drawing
        await ann.presses("I'm in", telegram.kitchen)
        telegram.bot.delays = [crash]
        await ann.says("I have saffron")
    assert caplog.text.count("[token]") == caplog.text.count("Unexpected ValueError") == 2
    assert TOKEN.partition(":")[2].lower() not in caplog.text.lower()
    assert "saffron" not in caplog.text
