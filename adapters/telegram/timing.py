"""Every rate and wait of the Telegram adapter. Times are in seconds."""

from collections.abc import Iterator
from dataclasses import dataclass

from telegram.constants import FloodLimit

from adapters.waiting import doubling


@dataclass(frozen=True, slots=True)
class Rate:
    messages: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Timing:
    # Telegram's limits over slightly longer periods, as requests do not arrive evenly spaced.
    overall: Rate = Rate(FloodLimit.MESSAGES_PER_SECOND, 1.1)
    per_group: Rate = Rate(FloodLimit.MESSAGES_PER_MINUTE_PER_GROUP, 62)
    # One a second on average. Telegram allows short bursts.
    per_person: Rate = Rate(60, 62)
    # 15 edits a minute leave a group 5 other messages.
    between_live_edits: float = 4
    between_timer_checks: float = 3
    long_poll: int = 30
    # How long an update that is still in hand holds up the next poll.
    between_busy_polls: float = 0.25
    between_webhook_checks: float = 60
    # When a webhook asks for an update again, as while the store is down.
    redeliver_after: int = 3
    # A pressed button shows a spinner until it is answered.
    answer_within: float = 5
    request: float = 20
    first_retry: float = 0.5
    longest_retry: float = 30
    # For handling, then for sending, on the way out: Docker kills 10 seconds after SIGTERM.
    drain: float = 4

    def back_off(self) -> Iterator[float]:
        return doubling(self.first_retry, self.longest_retry)
