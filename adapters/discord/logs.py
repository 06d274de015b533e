"""Failures in one line, with no token and no message text."""

import logging

import aiohttp
import discord

from bot.faults import log_fault

log = logging.getLogger(__name__)

# What a call to Discord raises once discord.py has stopped retrying it.
CALL_FAILED = (discord.HTTPException, aiohttp.ClientError, OSError)


def cause(error: BaseException) -> str:
    """Never its own words: they can quote an address, and an interaction's holds a token."""
    if isinstance(error, discord.HTTPException):
        return f"HTTP {error.status}, code {error.code}"
    if isinstance(error, discord.ConnectionClosed):
        return f"gateway closed with code {error.code}"
    return type(error).__name__


def log_failure(error: Exception) -> None:
    if isinstance(error, CALL_FAILED):
        log.warning("A call to Discord failed (%s)", cause(error))
    else:
        log_fault(error)


def quieten_library() -> None:
    # Below this level discord.py logs whole events, and addresses with tokens in them.
    logging.getLogger("discord").setLevel(logging.WARNING)
    logging.getLogger("discord.shard").addFilter(_without_traceback)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and (error := record.exc_info[1]):
        record.msg, record.exc_info = f"{record.msg} ({cause(error)})", None
    return True
