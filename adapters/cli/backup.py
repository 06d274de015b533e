"""`pantrybot backup` and `pantrybot restore`."""

import asyncio
import os
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO

from adapters.backup import archive, recipes, state
from adapters.backup.errors import BackupError, restore_mark
from adapters.cli.cookbook import library_of
from adapters.cli.wiring import open_store
from adapters.settings import Settings
from adapters.storage.sqlite import STATE_FILE
from bot.store import Store
from search.index.manifest import sync

_STANDARD_STREAM = "-"
_UNPACKED = ".restore-"


def backup(settings: Settings, arguments: Namespace) -> None:
    folder = settings.data_dir
    # Or a wrong setting would replace a good backup with an empty one.
    if not (settings.redis_url or {STATE_FILE, archive.RECIPES} & _names_in(folder)):
        raise BackupError(f"{folder} holds nothing to back up. Check PANTRYBOT_DATA_DIR.")
    documents = recipe_count = 0
    with _output(arguments.file, folder) as file, archive.writing(file) as writer:
        if arguments.only != "recipes" and (settings.redis_url or STATE_FILE in _names_in(folder)):
            documents = asyncio.run(_save_state(settings, writer))
        if arguments.only != "state":
            recipe_count = recipes.save(folder, writer)
    report = sys.stderr if arguments.file == _STANDARD_STREAM else sys.stdout
    print(f"Backed up {_tally(documents, recipe_count)}.", file=report)


def restore(settings: Settings, arguments: Namespace) -> None:
    folder = settings.data_dir
    with _input(arguments.file) as file, _failing_as(f"Cannot restore into {folder}"):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # In the data folder, as /tmp may be small and the recipes are then moved, not copied.
        with TemporaryDirectory(prefix=_UNPACKED, dir=folder) as unpacked:
            archive.unpack(file, Path(unpacked))
            tally = asyncio.run(_restore(settings, Path(unpacked), arguments.only))
        for left_by_a_kill in folder.glob(f"{_UNPACKED}*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
    print(f"Restored {tally}.", flush=True)
    if arguments.only != "state":
        # Now, since a replica that may only read the folder cannot build the index.
        library_of(settings).open()


async def _save_state(settings: Settings, writer: archive.Writer) -> int:
    async with _store(settings) as store:
        return await state.save(store, writer)


async def _restore(settings: Settings, unpacked: Path, only: str | None) -> str:
    folder, mark = settings.data_dir, restore_mark(settings.data_dir)
    documents = state.SavedState(unpacked) if only != "recipes" else None
    cookbook = recipes.SavedRecipes(unpacked) if only != "state" else None
    async with _store(settings) as store:
        if documents:
            await documents.require_room(store, is_resuming=mark.exists())
        if cookbook:
            cookbook.require_room(folder)
        # Recipes alone must not pass for the end of a restore that had documents too.
        ends_mark = documents or not mark.exists()
        mark.touch()
        sync(folder)
        if cookbook:
            cookbook.restore(folder)
        if documents:
            await documents.restore(store, time.time())
    sync(folder)
    if ends_mark:
        mark.unlink()
    return _tally(documents.count if documents else 0, cookbook.count if cookbook else 0)


def _tally(documents: int, recipe_count: int) -> str:
    counts = {"document": documents, "recipe": recipe_count}
    return " and ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())


@asynccontextmanager
async def _store(settings: Settings) -> AsyncIterator[Store]:
    store = await open_store(settings)
    try:
        yield store
    finally:
        await store.close()


def _names_in(folder: Path) -> set[str]:
    with _failing_as(f"Cannot read {folder}"):
        return {path.name for path in folder.iterdir()} if folder.exists() else set()


@contextmanager
def _failing_as(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BackupError(
            f"{doing}: {error.strerror or error}. Check the path, its permissions and free space."
        ) from error


@contextmanager
def _input(name: str) -> Iterator[IO[bytes]]:
    if name == _STANDARD_STREAM:
        if sys.stdin.isatty():
            raise BackupError("Give the backup on standard input: `pantrybot restore - < FILE`.")
        yield sys.stdin.buffer
    else:
        with _failing_as(f"Cannot read {name}"), Path(name).expanduser().open("rb") as file:
            yield file


@contextmanager
def _output(name: str, data_dir: Path) -> Iterator[IO[bytes]]:
    path = Path(name).expanduser()
    with _failing_as(f"Cannot back up to {name}"):
        if name == _STANDARD_STREAM:
            if sys.stdout.isatty():
                raise BackupError(
                    "A terminal would damage the backup. Use `pantrybot backup - > FILE`; in a "
                    "container, `docker exec` without -t, or `docker compose exec -T`."
                )
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
        else:
            _require_not_data(path.resolve(), data_dir.resolve())
            with _replacing(path.resolve()) as draft:
                yield draft


def _require_not_data(path: Path, data_dir: Path) -> None:
    if path.is_relative_to(data_dir) and path != data_dir:
        top = path.relative_to(data_dir).parts[0]
        if top in (archive.RECIPES, *archive.OWN_FILES) or top.startswith(STATE_FILE):
            raise BackupError(f"{path} is among the bot's own files. Choose another name.")


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and an earlier backup gives way only to a whole one."""
    with NamedTemporaryFile(dir=path.parent, prefix=".pantrybot-", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    sync(path.parent)
