"""How a bug is logged."""

import logging
import traceback

from bot.store import StoreError

log = logging.getLogger(__name__)


def log_fault(error: Exception) -> None:
    """Logs where it struck. The error's own words may quote a message, so they are left out."""
    if isinstance(error, StoreError):
        log.warning("%s", error)
    else:
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error("Unexpected %s:\n%s", type(error).__name__, where)
