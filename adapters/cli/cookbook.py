"""The operator's library, with progress bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from adapters.settings import Settings
from adapters.terminal.text import printable
from search.index.library import Library

# Work that ends sooner than this shows no bar.
_BAR_DELAY_SECONDS = 0.5


def library_of(settings: Settings) -> Library:
    return Library(settings.data_dir, progress)


@contextmanager
def progress(doing: str, total: int, unit: str = " recipes") -> Iterator[Callable[[int], object]]:
    """Shown only on a terminal."""
    with tqdm(
        desc=printable(doing),
        total=total,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=_BAR_DELAY_SECONDS,
        disable=None,
    ) as bar:
        yield bar.update
