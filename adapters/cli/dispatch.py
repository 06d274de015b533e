"""Runs one command, and turns any failure into one line."""

import logging
import os
import sys
from argparse import Namespace
from pkgutil import resolve_name

from adapters.backup.errors import BackupError, require_no_unfinished_restore
from adapters.cli import logs
from adapters.errors import StartError
from adapters.settings import Settings
from adapters.terminal.text import printable, use_utf8
from bot.store import StoreError
from search.foods.entries import LexiconError
from search.index.manifest import LibraryError
from search.sources.rows import SourceError

log = logging.getLogger(__name__)

# Their messages name the fix.
_EXPLAINED = (StartError, StoreError, LexiconError, LibraryError, SourceError, BackupError)
_WORK_ON_HALF_RESTORED_DATA = ("backup:restore", "doctor:doctor")


def dispatch(arguments: Namespace) -> int:
    use_utf8()
    secrets: list[str] = []
    try:
        settings = Settings.load()
        secrets = settings.secrets
        logs.configure(settings.log_level, secrets)
        if arguments.handler not in _WORK_ON_HALF_RESTORED_DATA:
            require_no_unfinished_restore(settings.data_dir)
        # Imported only now, so that no command loads another's libraries.
        resolve_name(f"adapters.cli.{arguments.handler}")(settings, arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all it wants. Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        log.debug("The command failed", exc_info=True)
        line = " ".join(logs.redact(explain(error), secrets).split())
        print(f"pantrybot: {printable(line)}", file=sys.stderr)
        return 1
    return 0


def explain(error: Exception) -> str:
    if isinstance(error, _EXPLAINED):
        return str(error)
    return (
        f"{type(error).__name__}: {error}. "
        "Run again with PANTRYBOT_LOG_LEVEL=DEBUG for the details."
    )
