import json
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.terminal.bridge import Bridge, Clock
from adapters.terminal.text import LONGEST_LINE
from bot.messages import Button, File, Group, Pressed, Reply, Span, User
from bot.store import StoreError

HAVE = {"user": "u1", "text": "I have rice, chicken, lemon"}


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def send(scripted, clock):
    bridge = Bridge(scripted, clock)

    async def answer(**line):
        return json.loads(msgspec.json.encode(await bridge.answer(json.dumps(line))))

    return answer


def texts(answer):
    return " ".join(reply["text"] for reply in answer["replies"])


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_a_pantry_gives_dishes_survives_a_restart_and_is_private(
    pantrybot, data_dir, kind, request, monkeypatch
):
    if kind == "redis":
        monkeypatch.setenv("PANTRYBOT_REDIS_URL", request.getfixturevalue("redis_url"))
    [answer] = pantrybot("chat", "--jsonl", lines=[HAVE]).objects
    [offer] = [reply for reply in answer["replies"] if "recipes" in reply]
    assert [list(dish) for dish in offer["recipes"]] == [["id", "title", "uses", "missing"]] * 5

    lines = [{"user": user, "text": "/pantry"} for user in ("u1", "u2")]
    lines.append({"user": "u1", "press": offer["buttons"][0]["id"]})
    mine, theirs, card = pantrybot("chat", "--jsonl", lines=lines).objects
    assert "lemon" in texts(mine).lower()
    assert texts(theirs) != texts(mine) and "empty" in texts(theirs)
    assert offer["recipes"][0]["title"] in texts(card)
    assert (data_dir / "state.sqlite3").exists() == (kind == "sqlite")


def test_each_bad_line_gets_one_error_and_the_bridge_goes_on(pantrybot, data_dir):
    bad = [
        "",
        "rice",
        "[]",
        "[" * 50_000,
        b'{"user": "u1", "text": "cr\xe8me"}',
        {"user": "u1", "text": "a" * 3 * LONGEST_LINE},
        {"user": "u1", "text": "\ud83d"},
        {"text": "rice"},
        {"user": "u1"},
        {"user": "", "text": "rice"},
        {"user": "u1", "text": 5},
        {"user": "u1", "text": "rice", "press": "x"},
        {"tick": "2027-03-01T18:00:00"},
        {"tick": "0001-01-01T00:00:00+01:00"},
    ]
    *errors, last = pantrybot("chat", "--jsonl", lines=[*bad, HAVE]).objects
    assert [list(error) for error in errors] == [["error"]] * len(bad)
    assert "rice" in texts(last)


def test_a_retried_event_is_applied_once(pantrybot, data_dir):
    said = [("/add leeks", "1"), ("/remove leeks", "2"), ("/add leeks", "1"), ("/pantry", "3")]
    lines = [{"user": "u1", "text": text, "event": event} for text, event in said]
    assert "leek" not in texts(pantrybot("chat", "--jsonl", lines=lines).objects[-1])


async def test_only_the_same_event_from_the_same_place_shares_an_id(send, scripted):
    for line in ({"event": 1}, {"event": "1"}, {"event": 1, "chat": "home"}, {}, {}):
        await send(**HAVE | line)
    await send(**HAVE | {"user": "u2", "event": 1})
    await Bridge(scripted, Clock()).answer(json.dumps(HAVE))
    first, retry, *others = [incoming.event_id for incoming in scripted.heard]
    assert first == retry
    assert len({first, *others}) == 6


async def test_a_line_names_its_sender_and_group(send, scripted):
    await send(user=7, name="Ann", chat="home", press="b")
    [heard] = scripted.heard
    assert (heard.sender, heard.body) == (User("local", "7", "Ann"), Pressed("b"))
    assert heard.group.owner == "group:local:home"


async def test_a_reply_has_only_the_fields_that_apply(send, scripted):
    scripted.will_say("a", buttons=((Button("1", "x"),), (Button("More", "y"),)))
    scripted.will_say(recipes=(), pairings=("basil",), to=Group("local", "home"))
    scripted.will_say(to=User("local", "u1"), file=File("a.json", b"{}"))
    scripted.will_say(live="ballot", file=File("a.bin", b"\xff"))
    scripted.will_say(live="ballot", kind="update")
    blank = {"text": "", "buttons": []}
    assert (await send(**HAVE, chat="home"))["replies"] == [
        {"text": "a", "buttons": [{"label": "1", "id": "x"}, {"label": "More", "id": "y"}]},
        blank | {"recipes": [], "pairings": ["basil"]},
        blank | {"to": {"user": "u1"}, "file": {"name": "a.json", "text": "{}"}},
        blank | {"id": "ballot", "file": {"name": "a.bin", "base64": "/w=="}},
        blank | {"id": "ballot", "replaces": "ballot"},
    ]


async def test_a_tick_moves_the_clock_which_runs_on_and_fires_timers(send, scripted, clock):
    scripted.timers = [Reply((Span("Dinner?"),), to=Group("local", "home"))]
    answer = await send(tick="2040-03-01T19:00:00+01:00")
    assert answer == {"replies": [{"text": "Dinner?", "buttons": [], "to": {"chat": "home"}}]}
    assert 0 < clock() - datetime(2040, 3, 1, 18, tzinfo=UTC).timestamp() < 600


async def test_nothing_is_confirmed_while_the_store_is_down(send, scripted):
    scripted.failure = StoreError("Cannot use Redis.")
    assert await send(**HAVE) == {"error": "Cannot use Redis."}


NAMES = st.sampled_from(["user", "name", "chat", "text", "press", "event", "tick"])
VALUES = st.none() | st.integers() | st.text() | st.datetimes().map(lambda d: f"{d.isoformat()}Z")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(NAMES, VALUES, max_size=3))
async def test_any_object_gets_replies_or_an_error(send, line):
    assert list(await send(**line)) in (["replies"], ["error"])
