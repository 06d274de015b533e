"""Attached recipes, through the real library of each platform."""

import json

import pytest

from tests.doubles.discord import simulated_discord
from tests.doubles.tapped import warm_bot
from tests.doubles.telegram import simulated_telegram

TITLE = "Leek <b>& @everyone</b> *pie*"
STEPS = [f"Step {number} {'stir gently ' * 20}end{number}." for number in range(30)]
RECIPE = {"title": TITLE, "ingredients": ["3 leeks", "100 g cheddar"], "directions": STEPS}
FILE = ("family.jsonl", json.dumps(RECIPE).encode())


@pytest.mark.parametrize("simulated", [simulated_telegram, simulated_discord])
async def test_an_attached_recipe_of_7000_characters_arrives_whole(simulated, store, library):
    async with simulated(lambda: warm_bot(store, library)) as platform:
        ann, kitchen = platform.person("ann"), platform.kitchen
        await ann.runs("/import", kitchen)
        assert "Saved to the household cookbook" in (await ann.attaches(*FILE, kitchen)).text
        card = (await ann.presses("Open", kitchen)).text
        assert all(f"end{number}." in card for number in range(30))


async def test_discords_import_command_takes_a_file(store, library):
    async with simulated_discord(lambda: warm_bot(store, library)) as guild:
        ann = guild.person("ann")
        await ann.member.slash(guild.kitchen, "import", file=FILE)
        assert "Saved to the household cookbook" in ann.sees(guild.kitchen).text
