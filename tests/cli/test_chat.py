import asyncio
import socket

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from adapters.terminal.conversation import GREETING, ME, Conversation
from adapters.terminal.prompt import interact
from bot.core import STORE_DOWN
from bot.messages import Button, File, Pressed, Reply, Said, Span
from bot.store import StoreError


@pytest.fixture
def conversation(scripted, tmp_path):
    return Conversation(scripted, tmp_path / "exports")


def row(*labels):
    return tuple(Button(label, f"id of {label}") for label in labels)


def test_piped_chat_offers_dishes_opens_one_and_has_no_rate_limit(pantrybot, data_dir, monkeypatch):
    monkeypatch.setenv("PANTRYBOT_MESSAGES_PER_MINUTE", "1")
    lines = ["\ufeffI have rice, chicken, lemon\r", "", b"cr\xe8me", "2", "/export"]
    status, out, err = pantrybot("chat", lines=lines)
    greeting, dishes, card, export = out.split("\n> ")
    assert (status, err, greeting) == (0, "", GREETING)
    assert "[1] [2] [3] [4] [5]" in dishes and "not UTF-8" in dishes
    assert card.splitlines()[1] in dishes
    [saved] = (data_dir / "exports").iterdir()
    assert str(saved) in export and "lemon" in saved.read_text()


async def test_one_to_five_always_mean_the_recipes_of_the_latest_list(
    conversation, scripted, capsys
):
    scripted.will_say("Dishes", buttons=(row("1", "2"), row("More")))
    await conversation.say("rice")
    scripted.will_say("A card", buttons=(row("Save", "2 servings"),))
    for line in ("1", "2", "3", " 7 ", "[6]"):
        await conversation.say(line)
    assert capsys.readouterr().out == (
        "Dishes\n\n[1] [2]\n[6: More]\n\nA card\n\n[6: Save] [7: 2 servings]\n\n"
    )
    assert [incoming.body for incoming in scripted.heard[1:]] == [
        Pressed("id of 1"),
        Pressed("id of 2"),
        Said("3"),
        Pressed("id of 2 servings"),
        Pressed("id of Save"),
    ]


async def test_a_number_after_a_question_is_the_answer(conversation, scripted):
    scripted.will_say("Dishes", buttons=(row("1", "2"),))
    scripted.will_say("For how many?", asks=True)
    await conversation.say("rice")
    await conversation.say("2")
    assert scripted.heard[-1].body == Said("2")


async def test_control_characters_never_reach_the_terminal(conversation, scripted, capsys):
    scripted.will_say("a\x1b]0;b\x07\rc\x9b\u202e", buttons=(row("\x1b[2Jd"),))
    await conversation.say("rice")
    assert capsys.readouterr().out == "a]0;bc\n\n[6: [2Jd]\n\n"


async def test_a_file_stays_in_its_folder_and_replaces_none(conversation, scripted, tmp_path):
    scripted.will_say(file=File("../a.json", b"1"))
    scripted.will_say(file=File("a.json", b"2"))
    await conversation.say("/export")
    saved = {path.name: path.read_text() for path in (tmp_path / "exports").iterdir()}
    assert saved == {"a.json": "1", "a-2.json": "2"}


async def test_the_chat_says_when_the_store_is_down(conversation, scripted, capsys):
    scripted.failure = StoreError()
    await conversation.say("rice")
    assert STORE_DOWN.plain_text in capsys.readouterr().out


async def test_the_prompt_edits_lines_and_shows_timers_while_it_waits(conversation, scripted):
    scripted.timers = [Reply((Span("Dinner?"),), buttons=(row("Yes"),), to=ME)]
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        chatting = asyncio.create_task(interact(conversation))
        while scripted.timers:  # noqa: ASYNC110 - nothing announces it
            await asyncio.sleep(0.01)
        left, ctrl_d = "\x1b[D", "\x04"
        keys.send_text(f"rie{left}c\r6\r{ctrl_d}")
        await asyncio.wait_for(chatting, 20)
    assert [incoming.body for incoming in scripted.heard] == [Said("rice"), Pressed("id of Yes")]


@pytest.mark.parametrize("command", [["chat"], ["recipes", "list"]])
def test_an_unwritable_data_folder_names_the_setting(pantrybot, tmp_path, command):
    (tmp_path / "data").write_text("a file")
    assert "PANTRYBOT_DATA_DIR" in pantrybot(*command).failure


def test_an_unreachable_redis_stops_the_start_with_no_fallback(pantrybot, monkeypatch, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PANTRYBOT_REDIS_URL", f"redis://127.0.0.1:{unheard.getsockname()[1]}")
        assert "PANTRYBOT_REDIS_URL" in pantrybot("chat").failure
    assert not (tmp_path / "data").exists()


def test_parse_answers_each_line_and_needs_no_index_or_store(pantrybot, tmp_path):
    lines = ["I have rice, zorblax", "", b"\xff", "rice " * 1000]
    have, blank, undecodable, long = pantrybot("parse", lines=lines).objects
    assert (have["have"], have["unknown"], blank["intent"]) == (["rice"], ["zorblax"], None)
    assert list(undecodable) == list(long) == ["error"]
    assert not (tmp_path / "data").exists()


def test_parse_takes_a_message_of_several_lines_as_json(pantrybot):
    message, bad = pantrybot("parse", "--jsonl", lines=[{"text": "rice\nlemon"}, "rice"]).objects
    assert (message["have"], list(bad)) == (["rice", "lemon"], ["error"])


def test_two_replies_in_one_answer_share_no_number(pantrybot, data_dir):
    shown = pantrybot("chat", lines=["milk till 3/4"]).out
    assert shown.count("[6: ") == 1 and "[8: " in shown
