"""What stops a backup or a restore, and the mark that an interrupted restore leaves."""

import os
from pathlib import Path


class BackupError(Exception):
    """The message is one line that names the fix."""


def restore_mark(data_dir: Path) -> Path:
    """Exists from a restore's first change to its last."""
    return data_dir / "restore.unfinished"


def require_no_unfinished_restore(data_dir: Path) -> None:
    """Serving or backing up half of the pantries would pass them off as all."""
    mark = restore_mark(data_dir)
    # Unlike Path.exists, this leaves an unreadable folder for the command itself to explain.
    if os.path.lexists(mark):
        raise BackupError(
            "A restore has not finished. If it was interrupted, run `pantrybot restore` again on "
            f"the same file. To go on with only a part of it, delete {mark}."
        )
