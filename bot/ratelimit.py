"""A limit on how fast one sender is served, per process."""

_MOST_SENDERS = 50_000


class RateLimit:
    """Allows a burst of a minute's messages, then the steady rate."""

    def __init__(self, per_minute: int) -> None:
        self._cost = 60 / per_minute if per_minute else 0
        # By sender, when their allowance will be whole again; the least recent first.
        self._rested: dict[str, float] = {}

    def allows(self, sender: str, now: float) -> bool:
        if not self._cost:
            return True
        # A clock that was set back must not lock anyone out.
        rested = min(max(self._rested.pop(sender, now), now), now + 60)
        is_allowed = rested + self._cost - now <= 60 + 1e-3
        self._rested[sender] = rested + self._cost * is_allowed
        if len(self._rested) > _MOST_SENDERS:
            del self._rested[next(iter(self._rested))]
        return is_allowed
