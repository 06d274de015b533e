"""/dinner: a group settles what to eat, in one live message."""

from bot.features.dinner.flow import TIMER, cancel_timer, command, fire, recheck, redraw, refresh_in

__all__ = ["TIMER", "cancel_timer", "command", "fire", "recheck", "redraw", "refresh_in"]
