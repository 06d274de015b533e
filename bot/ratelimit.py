"""A limit on how fast one sender is served, per process."""

import math

_MOST_SENDERS = 50_000
_WARNING_SECONDS = 5


class RateLimit:
    """Allows a burst of a minute's messages, then the steady rate."""

    def __init__(self, per_minute: int) -> None:
        self._cost = 60 / per_minute if per_minute else 0
        # By sender, when their allowance will be whole again; the least recent first.
        self._rested: dict[str, float] = {}
        self._warned: dict[str, float] = {}

    def must_warn(self, sender: str, now: float) -> bool:
        """A flood gets one refusal every few seconds, not one for each message."""
        if 0 <= now - self._warned.get(sender, -math.inf) < _WARNING_SECONDS:
            return False
        _put_last(self._warned, sender, now)
        return True

    def allows(self, sender: str, now: float) -> bool:
        if not self._cost:
            return True
        # A clock that was set back must not lock anyone out.
        rested = min(max(self._rested.get(sender, now), now), now + 60)
        is_allowed = rested + self._cost - now <= 60 + 1e-3
        _put_last(self._rested, sender, rested + self._cost * is_allowed)
        return is_allowed


def _put_last(times: dict[str, float], sender: str, time: float) -> None:
    times.pop(sender, None)
    times[sender] = time
    if len(times) > _MOST_SENDERS:
        del times[next(iter(times))]
