"""The data folder: its recipes, their index, and room to grow."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

from adapters.backup.archive import OWN_FILES
from adapters.backup.errors import BackupError, require_no_unfinished_restore
from adapters.backup.recipes import DAMAGE, manifest_in, verify_shelf
from adapters.doctor.finding import Finding, explained, failure, fine, warning
from adapters.settings import Settings
from search.foods.entries import LexiconError
from search.index.library import Library
from search.index.manifest import LibraryError, Manifest, Source
from search.index.segment import map_arrays
from search.labels.model import Model

_MB = 1_000_000
_LEAST_FREE, _AMPLE_FREE = 50 * _MB, 500 * _MB


def check_recipes(settings: Settings) -> list[Finding]:
    findings, manifest = [], manifest_in(settings.data_dir)
    try:
        if any(os.path.lexists(settings.data_dir / name) for name in OWN_FILES):
            Library(settings.data_dir).unfitted  # noqa: B018 - reads them
    except LexiconError as error:
        findings.append(failure(str(error), "Correct that file, or move it away."))
    try:
        sources = manifest.read()
    except LibraryError as error:
        return [*findings, explained(error)]
    except OSError as error:
        fix = "Check its permissions."
        return [*findings, failure(f"{manifest.folder} cannot be read ({error.strerror}).", fix)]
    if sources is None:
        return [*findings, _unbuilt("The starter cookbook", manifest)]
    if not sources:
        fix = "Run `pantrybot recipes add PATH` or `pantrybot recipes starter`."
        return [*findings, warning("There are none.", fix)]
    return [*findings, *(_of_source(source, manifest) for source in sources)]


def _of_source(source: Source, manifest: Manifest) -> Finding:
    try:
        if source.shelf:
            verify_shelf(manifest, source)
    except DAMAGE as error:
        remove = f"Run `pantrybot recipes remove` on {source.name!r}"
        again = "`pantrybot recipes starter`" if source.starter_version else "add its file again"
        return failure(f"{source.name!r} is damaged ({error}).", f"{remove}, then {again}.")
    if not source.stamp:
        return _unbuilt(repr(source.name), manifest)
    try:
        is_sound = len(map_arrays(manifest.folder / source.derived)["rows"]) == source.count
        if source.model:
            Model.load(manifest.folder / source.model)
    except (*DAMAGE, KeyError, BadZipFile):
        is_sound = False
    if not is_sound:
        fix = "Run `pantrybot recipes rebuild`."
        return failure(f"The index of {source.name!r} is damaged.", fix)
    return fine(f"{source.name!r} has {source.count:,}, indexed.")


def _unbuilt(name: str, manifest: Manifest) -> Finding:
    if _is_writable(manifest.folder):
        return fine(f"{name} will be indexed at the next start.")
    fix = "Run `pantrybot recipes rebuild` where the folder can be written."
    return failure(f"{name} has no index, and {manifest.folder} is read-only.", fix)


def check_disk(settings: Settings) -> list[Finding]:
    findings, folder = [], settings.data_dir
    try:
        require_no_unfinished_restore(folder)
    except BackupError as error:
        fact, _, fix = str(error).partition(". ")
        findings.append(failure(f"{fact}.", fix))
    if not _is_writable(folder):
        if settings.redis_url and _nearest(folder) == folder and folder.is_dir():
            return [*findings, fine(f"{folder} is read-only, which suits a replica.")]
        fix = "Make it a writable folder, or set PANTRYBOT_DATA_DIR to one."
        return [*findings, failure(f"This user cannot write to {folder}.", fix)]
    return [*findings, room(shutil.disk_usage(_nearest(folder)).free, folder)]


def room(free: int, folder: Path) -> Finding:
    fact = f"{free // _MB:,} MB are free for {folder}."
    # An upgrade builds the new index before it removes the old.
    needed = max(_AMPLE_FREE, _size(manifest_in(folder).folder))
    if free >= needed:
        return fine(fact)
    report = failure if free < _LEAST_FREE else warning
    return report(fact, f"Make {needed // _MB:,} MB free, so that the index can be rebuilt.")


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size
    return total


def _nearest(path: Path) -> Path:
    """The path, or where it would be created."""
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def _is_writable(folder: Path) -> bool:
    return (nearest := _nearest(folder)).is_dir() and os.access(nearest, os.W_OK | os.X_OK)
