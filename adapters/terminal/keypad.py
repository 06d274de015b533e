"""Buttons as numbers to type."""

from collections.abc import Sequence
from itertools import count

from bot.messages import Button

# 1 to 5 are kept for the recipes of the latest list, even while one of them is open.
_FIRST_FREE = 6


class Keypad:
    def __init__(self) -> None:
        self._recipes: dict[str, Button] = {}
        self._others: dict[str, Button] = {}
        self._is_new_answer = True

    def begin_answer(self) -> None:
        """The next buttons replace the earlier ones; further ones in the answer add to them."""
        self._is_new_answer = True

    def chosen(self, line: str) -> Button | None:
        key = line.strip("[]. ")
        return self._others.get(key) or self._recipes.get(key)

    def clear(self) -> None:
        self._recipes, self._others = {}, {}

    def offer(self, rows: Sequence[Sequence[Button]]) -> list[list[str]]:
        """Takes on the buttons, and returns how to show each."""
        buttons = [button for row in rows for button in row]
        if not buttons:
            return []
        numbered = {button.label: button for button in buttons if button.label.isdecimal()}
        self._recipes = numbered or self._recipes
        kept, self._is_new_answer = {} if self._is_new_answer else self._others, False
        free = (key for key in map(str, count(_FIRST_FREE)) if key not in numbered | kept)
        named = [button for button in buttons if numbered.get(button.label) != button]
        self._others = kept | dict(zip(free, named, strict=False))
        shown = {button: f"[{key}: {button.label}]" for key, button in self._others.items()}
        return [[shown.get(button, f"[{button.label}]") for button in row] for row in rows]
