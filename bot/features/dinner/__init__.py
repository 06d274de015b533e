"""/dinner: a group settles what to eat, in one live message."""

from bot.features.dinner.flow import (
    cancel_timer,
    command,
    fire,
    recheck,
    redraw,
    refresh_in,
)

__all__ = ["cancel_timer", "command", "fire", "recheck", "redraw", "refresh_in"]
