"""Logging to standard error, with no secret in it."""

import logging
import re
from collections.abc import Sequence
from urllib.parse import quote

_HIDDEN = "[hidden]"
# Discord puts an interaction's own token in these addresses.
_INTERACTION_TOKEN = re.compile(r"(/(?:webhooks|interactions)/\d+/)[\w.-]+")
# Below this level they log request addresses, which hold tokens, or whole messages.
_QUIET = ("httpx", "httpcore", "telegram", "discord", "aiohttp", "redis")
# These only drown the rest.
_NOISY = ("numba", "filelock", "asyncio")


def redact(text: str, secrets: Sequence[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, _HIDDEN).replace(quote(secret), _HIDDEN)
    return _INTERACTION_TOKEN.sub(rf"\1{_HIDDEN}", text)


class _Redacting(logging.Formatter):
    """Works on the finished text, so tracebacks are covered too."""

    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._secrets)


def configure(level: str, secrets: Sequence[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(secrets))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in (*_QUIET, *_NOISY):
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
