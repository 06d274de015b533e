"""What a check reports. No check writes a file, a key or a setting of a platform."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    OK = "ok"
    WARN = "warn"
    # The bot will not work, or will lose data.
    FAIL = "FAIL"


class Finding(NamedTuple):
    level: Level
    fact: str
    fix: str = ""


def fine(fact: str) -> Finding:
    return Finding(Level.OK, fact)


def warning(fact: str, fix: str) -> Finding:
    return Finding(Level.WARN, fact, fix)


def failure(fact: str, fix: str) -> Finding:
    return Finding(Level.FAIL, fact, fix)


def explained(error: Exception) -> Finding:
    """The product's own errors say what is wrong, and then what to do."""
    fact, stop, fix = str(error).rpartition(". ")
    return failure(f"{fact}.", fix) if stop else failure(fix, "Correct that.")


NEWER_DATA = failure(
    "A newer pantrybot wrote to it, and this one leaves such data alone.",
    "Upgrade this one, or restore an older backup into an empty store.",
)
