"""`pantrybot doctor`."""

import asyncio
import logging
from argparse import Namespace
from collections.abc import Awaitable, Callable

from adapters.cli.logs import redact
from adapters.doctor import discord, folder, redis, sqlite, telegram, variables
from adapters.doctor.finding import Finding, Level, failure
from adapters.errors import StartError
from adapters.settings import Settings
from adapters.terminal.text import printable

log = logging.getLogger(__name__)

Check = Callable[[Settings], list[Finding] | Awaitable[list[Finding]]]


def doctor(settings: Settings, _arguments: Namespace) -> None:
    checks: dict[str, Check] = {
        "Settings": variables.check,
        "Telegram": telegram.check,
        "Discord": discord.check,
        "Store": redis.check if settings.redis_url else sqlite.check,
        "Recipes": folder.check_recipes,
        "Disk": folder.check_disk,
    }
    failures = 0
    for subject, check in checks.items():
        for finding in _findings(check, settings):
            failures += finding.level is Level.FAIL
            print(f"{finding.level:4}  {subject}: {_safe(finding.fact, settings)}", flush=True)
            if finding.fix:
                print(f"      Fix: {_safe(finding.fix, settings)}", flush=True)
    if failures:
        raise StartError(f"{failures} check{'s' * (failures != 1)} failed.")


def _findings(check: Check, settings: Settings) -> list[Finding]:
    """One check that breaks must not hide the others."""

    async def awaited(findings: Awaitable[list[Finding]]) -> list[Finding]:
        return await findings

    try:
        found = check(settings)
        return found if isinstance(found, list) else asyncio.run(awaited(found))
    except Exception as error:
        log.debug("A check broke", exc_info=True)
        fix = "Run again with PANTRYBOT_LOG_LEVEL=DEBUG for the details."
        return [failure(f"It could not be checked ({type(error).__name__}: {error}).", fix)]


def _safe(words: str, settings: Settings) -> str:
    return printable(" ".join(redact(words, settings.secrets).split()))
