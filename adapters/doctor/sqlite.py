"""Reads the SQLite file, without creating it or any file beside it."""

import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

from adapters.backup.state import is_newer
from adapters.doctor.finding import NEWER_DATA, Finding, failure, fine, warning
from adapters.settings import Settings
from adapters.storage.sqlite import STATE_FILE, has_newer_tables


def check(settings: Settings) -> list[Finding]:
    path = settings.data_dir / STATE_FILE
    if not os.path.lexists(path):
        return [fine(f"SQLite. The first start will create {path}.")]
    if not os.access(path, os.R_OK | os.W_OK):
        fix = "Give it to the user that the bot runs as, with chown."
        return [failure(f"This user cannot write to {path}.", fix)]
    try:
        findings = [_contents(path)]
    except sqlite3.OperationalError as error:
        findings = [failure(f"{path} cannot be read ({error}).", "Check its permissions and disk.")]
    except sqlite3.DatabaseError as error:
        findings = [_damaged(path, str(error))]
    if path.stat().st_mode & stat.S_IROTH and path.parent.stat().st_mode & stat.S_IXOTH:
        findings.append(warning("Other users can read the pantries.", f"chmod 700 {path.parent}"))
    return findings


def _contents(path: Path) -> Finding:
    # With no log there is no writer, and even a read-only connection would leave one behind.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
        [verdict] = db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            return _damaged(path, verdict)
        if has_newer_tables(db):
            return NEWER_DATA
        count = 0
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'documents'").fetchone():
            for (raw,) in db.execute("SELECT value FROM documents"):
                if is_newer(raw):
                    return NEWER_DATA
                count += 1
    return fine(f"SQLite is sound, with {count:,} document{'s' * (count != 1)} in {path}.")


def _damaged(path: Path, cause: str) -> Finding:
    return failure(
        f"{path} is damaged ({cause}).",
        f"Stop the bot, move {path.name}* aside, and run `pantrybot restore --only state FILE`.",
    )
