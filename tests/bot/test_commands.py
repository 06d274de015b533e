import random
import re

import pytest

from bot import actions
from bot.commands import COMMANDS
from bot.messages import BUTTON_ID_BYTES, Button
from bot.turn import PRESS_HANDLERS, STALE

HOSTILE = ["<b>x</b> @everyone", "-1", "9" * 400, "|||", "remove", "\u202e\x00", "1/0 kg rice"]


def test_every_command_fits_both_platforms_menus():
    assert len({command.name for command in COMMANDS}) == len(COMMANDS)
    for command in COMMANDS:
        assert re.fullmatch("[a-z]{1,32}", command.name)
        assert 0 < len(command.summary) <= 100 and len(command.argument) <= 100


def test_every_kind_of_button_has_a_handler():
    assert set(actions.Action._by_name.values()) == set(PRESS_HANDLERS)


async def test_help_lists_every_command(ann):
    shown = (await ann.says("/help")).text
    assert all(f"/{command.name} " in shown for command in COMMANDS)


async def test_a_mistyped_command_gets_a_suggestion(ann):
    assert "Did you mean /pantry?" in (await ann.says("/pantyr")).text


@pytest.mark.parametrize("in_group", [False, True])
async def test_every_command_answers_whatever_its_argument(world, ann, in_group):
    person = ann.at(world.group()) if in_group else ann
    for command in COMMANDS:
        for argument in ["", *HOSTILE]:
            assert await person.says(f"/{command.name.upper()}@pantrybot {argument}")


@pytest.mark.parametrize("seed", range(2))
async def test_any_button_can_be_pressed_by_anyone_anywhere_at_any_time(world, seed):
    chance = random.Random(seed)
    people = [world.person(n, g) for n in ("Ann", "Bob") for g in (None, world.group())]
    buttons = {}
    for step in range(250):
        person = chance.choice(people)
        if step % 5 == 0:
            opener = chance.choice(["we have rice, 6 eggs", "I have chicken, leeks", "/list milk"])
            answer = await person.says(chance.choice([opener, f"/{chance.choice(COMMANDS).name}"]))
        elif buttons:
            answer = await person.presses(chance.choice(buttons[chance.choice(sorted(buttons))]))
        assert answer
        for button in answer.buttons:
            assert len(button.id.encode()) <= BUTTON_ID_BYTES
            buttons.setdefault(button.id.split("|")[0], []).append(button)
        await world.wait(hours=1)


async def test_a_forged_button_changes_nothing(world, ann):
    real = (await ann.says("I have rice")).button("Undo").id
    before = await world.stored()
    for payload in ("", "Undo", real[:-1], real.replace("|0|", "|1|"), real * 9, "Forget||00000"):
        assert (await ann.presses(Button("", payload))).text == STALE
    assert (await ann.presses(actions.Forget("").button("x"))).text == STALE
    assert await world.stored() == before


async def test_completion_offers_foods_for_the_last_item(world, ann):
    assert "rice, lemon" in await world.bot.suggest(ann.user, None, "add", "rice, lem")
