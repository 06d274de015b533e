"""What the terminal and the bridge share: one platform, whose events come with no ids."""

from collections.abc import Iterator
from itertools import count
from secrets import token_hex

PLATFORM = "local"


def event_ids() -> Iterator[str]:
    """Unlike those of any other process, past or present."""
    process = token_hex(6)
    return (f"{process}-{number}" for number in count())
