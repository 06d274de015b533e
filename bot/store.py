"""The few things that the bot needs from a database. All logic sits above them."""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple, Protocol


class StoreError(Exception):
    """The store cannot be reached or written. The message names the fix and holds no secret."""


class Key(NamedTuple):
    # A user, a group or a platform. One owner's keys share a Redis hash tag.
    owner: str
    name: str


class Store(Protocol):
    async def read(self, keys: Sequence[Key]) -> list[bytes | None]: ...

    async def swap(
        self, key: Key, old: bytes | None, new: bytes | None, seconds: float | None = None
    ) -> bool:
        """Durably writes `new`, if and only if the key holds `old`. None is no value.

        With `seconds`, the value expires after that long.
        """

    def keys(self) -> AsyncIterator[Key]:
        """Every key that has a value."""

    async def set_timer(self, queue: str, name: str, due: float | None) -> None:
        """Sets or moves a timer, in seconds since the epoch. None removes it."""

    async def claim_timers(self, queue: str, now: float, until: float, limit: int) -> list[str]:
        """Atomically moves timers that are due to `until`, so one caller has them till then."""

    async def end_timer(self, queue: str, name: str, until: float) -> None:
        """Removes a claimed timer, unless it has been moved since."""

    async def close(self) -> None: ...
